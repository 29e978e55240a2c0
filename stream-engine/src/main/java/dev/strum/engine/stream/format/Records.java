package dev.strum.engine.stream.format;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.UserException;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.proto.Messages;
import dev.strum.proto.stream.Entry;
import dev.strum.proto.stream.Place;
import java.util.List;

/** Turns records and their columns into bytes and back. */
public final class Records {
  public static final int FORMAT = 1;

  /** The epoch that a writer is released with, which no other follows. */
  public static final long RELEASED_EPOCH = Long.MAX_VALUE;

  /** A position is a record's offset with a part's number in these low bits. */
  private static final int PART_BITS = 10;

  public static final int MAX_PARTS = 1 << PART_BITS;

  private Records() {}

  public static long position(long offset, int part) {
    return (offset << PART_BITS) + part;
  }

  /** The offset of the record that a position lies in. */
  public static long offset(long position) {
    return position >> PART_BITS;
  }

  public static Place place(long offset, long watermark) {
    return Place.newBuilder().setOffset(offset).setWatermark(watermark).build();
  }

  /**
   * Parses a record.
   *
   * @throws UserException if a newer version of Strum wrote it
   */
  public static Entry entry(ByteString bytes) {
    Entry entry = Messages.parseSharing(Entry.parser(), bytes);
    if (entry.getFormat() > FORMAT) {
      throw new UserException(
          UserException.Category.UNSUPPORTED,
          "this stream has format version %d, and this Strum reads up to %d: upgrade Strum"
              .formatted(entry.getFormat(), FORMAT));
    }
    return entry;
  }

  public static List<ByteString> encode(Batch rows) {
    return rows.columns().stream()
        .map(column -> BatchCodec.encode(new Batch(List.of(column), rows.size())))
        .map(UnsafeByteOperations::unsafeWrap)
        .toList();
  }

  public static Column decode(ByteString column) {
    return BatchCodec.decode(column.asReadOnlyByteBuffer()).column(0);
  }
}
