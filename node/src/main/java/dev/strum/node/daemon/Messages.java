package dev.strum.node.daemon;

import com.google.protobuf.ByteString;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.UncheckedIOException;

final class Messages {
  private Messages() {}

  /** For use in the stages of a future, where no checked exception may be thrown. */
  static <T> T parse(Parser<T> parser, ByteString bytes) {
    try {
      return parser.parseFrom(bytes);
    } catch (InvalidProtocolBufferException garbled) {
      throw new UncheckedIOException(garbled);
    }
  }
}
