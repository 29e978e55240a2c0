package dev.strum.log.replication;

import com.google.common.primitives.Ints;
import com.google.protobuf.ByteString;
import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import dev.strum.proto.Messages;
import java.util.List;

/** A small message and the bulk that follows it, joined and parted without copying the bulk. */
record Frame<H>(H header, ByteString bulk) {
  static ByteString join(MessageLite header, List<ByteString> bulk) {
    return ByteString.copyFrom(Ints.toByteArray(header.getSerializedSize()))
        .concat(header.toByteString())
        .concat(ByteString.copyFrom(bulk));
  }

  static <H> Frame<H> part(Parser<H> parser, ByteString bytes) {
    int end = Integer.BYTES + Ints.fromByteArray(bytes.substring(0, Integer.BYTES).toByteArray());
    return new Frame<>(
        Messages.parse(parser, bytes.substring(Integer.BYTES, end)), bytes.substring(end));
  }
}
