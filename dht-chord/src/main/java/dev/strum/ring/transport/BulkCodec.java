package dev.strum.ring.transport;

import com.google.protobuf.MessageLite;
import com.google.protobuf.Parser;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.proto.Messages;
import io.netty.buffer.Unpooled;
import io.vertx.core.internal.buffer.BufferInternal;
import io.vertx.grpc.common.CodecException;
import io.vertx.grpc.common.GrpcMessage;
import io.vertx.grpc.common.GrpcMessageDecoder;
import io.vertx.grpc.common.GrpcMessageEncoder;
import io.vertx.grpc.common.WireFormat;
import java.io.UncheckedIOException;

/**
 * Protobuf for messages that are mostly bytes, which Vert.x's own codec copies once more each way.
 */
final class BulkCodec<T extends MessageLite>
    implements GrpcMessageEncoder<T>, GrpcMessageDecoder<T> {
  private final Parser<T> parser;

  BulkCodec(Parser<T> parser) {
    this.parser = parser;
  }

  @Override
  public GrpcMessage encode(T message, WireFormat format) {
    return GrpcMessage.message(
        "identity", BufferInternal.buffer(Unpooled.wrappedBuffer(message.toByteArray())));
  }

  @Override
  public T decode(GrpcMessage message) {
    try {
      return Messages.parseSharing(
          parser, UnsafeByteOperations.unsafeWrap(message.payload().getBytes()));
    } catch (UncheckedIOException garbled) {
      throw new CodecException(garbled);
    }
  }

  @Override
  public boolean accepts(WireFormat format) {
    return format == WireFormat.PROTOBUF;
  }
}
