package dev.strum.node.grpc;

import com.google.protobuf.ByteString;
import com.google.protobuf.CodedInputStream;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DiscardUnknownFieldsParser;
import com.google.protobuf.Message;
import com.google.protobuf.UnsafeByteOperations;
import com.google.protobuf.WireFormat;
import dev.strum.node.door.Arrival;
import dev.strum.node.door.Gzip;
import dev.strum.node.door.Intake;
import io.vertx.core.buffer.Buffer;
import io.vertx.grpc.common.GrpcStatus;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.function.Consumer;

/**
 * Cuts a call's bytes into messages, within the node's limits. Vert.x would do it outside any
 * budget, and keep each call's last message for as long as the call lasts.
 */
final class Deframer<Q extends Message> {
  /** Counting those of nested messages and each value of a list. Two bytes can make an object. */
  private static final int MAX_FIELDS = 1_000_000;

  /** Whether the message is compressed, and then its length. */
  private static final int PREFIX_BYTES = 1 + Integer.BYTES;

  /** A message that ends its call. */
  static final class Refusal extends RuntimeException {
    final GrpcStatus status;

    private Refusal(GrpcStatus status, String message) {
      super(message);
      this.status = status;
    }
  }

  private final Q example;
  private final Arrival arrival;
  private final byte[] prefix = new byte[PREFIX_BYTES];

  /** The prefix, or the message that follows it. */
  private byte[] part = prefix;

  private int filledBytes;
  private boolean isClosed;

  Deframer(Q example, Arrival arrival) {
    this.example = example;
    this.arrival = arrival;
  }

  /** Hands on each message that these bytes complete. */
  void read(Buffer bytes, Consumer<Q> reader) {
    for (int next = 0; !isClosed && (next < bytes.length() || part.length == 0); ) {
      int count = Math.min(bytes.length() - next, part.length - filledBytes);
      bytes.getBytes(next, next + count, part, filledBytes);
      next += count;
      filledBytes += count;
      if (filledBytes == part.length) {
        onFilled(reader);
      }
    }
  }

  /** The client will send no more. */
  void checkWhole() {
    if (isInMessage() || filledBytes > 0) {
      throw new Refusal(GrpcStatus.INVALID_ARGUMENT, "the last message was cut short");
    }
  }

  /** Frees what it holds. */
  void close() {
    isClosed = true;
    part = prefix;
    arrival.close();
  }

  private boolean isInMessage() {
    return part != prefix;
  }

  private void onFilled(Consumer<Q> reader) {
    filledBytes = 0;
    if (isInMessage()) {
      byte[] sent = part;
      part = prefix;
      arrival.finish(sent.length);
      reader.accept(decode(sent));
    } else {
      int length = checkSize(Integer.toUnsignedLong(ByteBuffer.wrap(prefix).getInt(1)));
      arrival.grow(length);
      part = new byte[length];
    }
  }

  @SuppressWarnings("unchecked") // A message's parser gives messages of its type.
  private Q decode(byte[] sent) {
    try {
      ByteString bytes =
          prefix[0] == 0
              ? UnsafeByteOperations.unsafeWrap(sent)
              : Gzip.inflate(sent, Intake.MAX_REQUEST_BYTES, more -> {});
      checkSize(bytes.size());
      if (bytes.size() > MAX_FIELDS
          && countFields(bytes.newCodedInput(), example.getDescriptorForType()) > MAX_FIELDS) {
        throw new Refusal(
            GrpcStatus.RESOURCE_EXHAUSTED,
            "a message is over the limit of %d fields".formatted(MAX_FIELDS));
      }
      return (Q) DiscardUnknownFieldsParser.wrap(example.getParserForType()).parseFrom(bytes);
    } catch (IOException malformed) {
      throw new Refusal(
          GrpcStatus.INVALID_ARGUMENT, "a message is not of the type that its method takes");
    }
  }

  /** A packed list counts by its bytes, and so does a group, which no message of Strum's has. */
  private static long countFields(CodedInputStream input, Descriptor type) throws IOException {
    long count = 0;
    for (int tag = input.readTag(); tag != 0 && count <= MAX_FIELDS; tag = input.readTag()) {
      FieldDescriptor field = type.findFieldByNumber(WireFormat.getTagFieldNumber(tag));
      int wireType = WireFormat.getTagWireType(tag);
      boolean hasParts = field != null && wireType == WireFormat.WIRETYPE_LENGTH_DELIMITED;
      if (field != null && hasParts && field.getType() == FieldDescriptor.Type.MESSAGE) {
        int outerLimit = input.pushLimit(input.readRawVarint32());
        count += 1 + countFields(input, field.getMessageType());
        input.popLimit(outerLimit);
      } else {
        int start = input.getTotalBytesRead();
        input.skipField(tag);
        boolean isList =
            wireType == WireFormat.WIRETYPE_START_GROUP
                || (field != null && hasParts && field.isPackable());
        count += isList ? input.getTotalBytesRead() - start : 1;
      }
    }
    return count;
  }

  private static int checkSize(long bytes) {
    if (bytes > Intake.MAX_REQUEST_BYTES) {
      throw new Refusal(
          GrpcStatus.RESOURCE_EXHAUSTED,
          "a message is over the limit of %d MiB".formatted(Intake.MAX_REQUEST_BYTES >> 20));
    }
    return (int) bytes;
  }
}
