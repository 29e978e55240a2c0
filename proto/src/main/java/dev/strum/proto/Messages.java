package dev.strum.proto;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Parser;
import java.io.UncheckedIOException;

/** Reads messages where no checked exception may be thrown, as in the stages of a future. */
public final class Messages {
  private Messages() {}

  public static <T> T parse(Parser<T> parser, ByteString bytes) {
    return parse(parser, bytes.newCodedInput());
  }

  /** Fields of bytes go on sharing the message's, so their size costs nothing. */
  public static <T> T parseSharing(Parser<T> parser, ByteString bytes) {
    CodedInputStream input = bytes.newCodedInput();
    input.enableAliasing(true);
    return parse(parser, input);
  }

  private static <T> T parse(Parser<T> parser, CodedInputStream input) {
    try {
      return parser.parseFrom(input);
    } catch (InvalidProtocolBufferException garbled) {
      throw new UncheckedIOException(garbled);
    }
  }
}
