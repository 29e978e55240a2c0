package dev.strum.client;

/**
 * What became of rows that are now durable.
 *
 * @param accepted rows stored in the stream, late ones included
 * @param late rows that were behind the stream's watermark
 * @param rejected rows stored in the stream's rejects instead
 */
public record Receipt(long accepted, long late, long rejected) {
  public static final Receipt NONE = new Receipt(0, 0, 0);

  public Receipt plus(Receipt other) {
    return new Receipt(accepted + other.accepted, late + other.late, rejected + other.rejected);
  }
}
