package dev.strum.node.door;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.function.IntConsumer;
import java.util.zip.GZIPInputStream;

/** Inflates what a client sent, which may grow a thousand times. */
public final class Gzip {
  private static final int PIECE_BYTES = 256 << 10;

  private Gzip() {}

  /**
   * Stops once it has more than the limit, so the caller must check the size.
   *
   * @param onGrowth hears the size of each piece, and may throw
   * @throws IOException if the bytes are not whole gzip
   */
  public static ByteString inflate(byte[] sent, int limitBytes, IntConsumer onGrowth)
      throws IOException {
    ByteString inflated = ByteString.EMPTY;
    try (InputStream inflating = new GZIPInputStream(new ByteArrayInputStream(sent))) {
      byte[] piece;
      do {
        piece = inflating.readNBytes(PIECE_BYTES);
        onGrowth.accept(piece.length);
        inflated = inflated.concat(UnsafeByteOperations.unsafeWrap(piece));
      } while (piece.length == PIECE_BYTES && inflated.size() <= limitBytes);
    }
    return inflated;
  }
}
