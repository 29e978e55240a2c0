package dev.strum.client;

import java.util.List;
import java.util.stream.Stream;

/**
 * What became of rows that are now durable.
 *
 * @param accepted rows stored in the stream, late ones included
 * @param late rows that were behind the stream's watermark
 * @param rejected rows stored in the stream's rejects instead
 * @param duplicates rows that the stream's {@code 'dedup'} left out
 * @param errors the place and the cause for the first {@link #MAX_ERRORS} of the rejected rows
 */
public record Receipt(
    long accepted, long late, long rejected, long duplicates, List<String> errors) {
  public static final int MAX_ERRORS = 10;
  public static final Receipt NONE = new Receipt(0, 0, 0, 0, List.of());

  public Receipt plus(Receipt other) {
    return new Receipt(
        accepted + other.accepted,
        late + other.late,
        rejected + other.rejected,
        duplicates + other.duplicates,
        Stream.concat(errors.stream(), other.errors.stream()).limit(MAX_ERRORS).toList());
  }
}
