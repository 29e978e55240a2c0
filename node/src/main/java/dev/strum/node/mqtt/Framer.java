package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;

import com.google.common.collect.Lists;
import dev.strum.node.door.Arrival;
import dev.strum.node.door.BusyException;
import dev.strum.node.door.Capacity;
import dev.strum.node.door.Quota;
import dev.strum.pubsub.Event;
import dev.strum.ring.Async;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttTopicSubscription;
import java.util.List;

/**
 * Hands Netty's decoder one whole packet at a time, and checks what that does not. Left to itself
 * it would read the next packet as the rest of a short one, and pass over reserved bits.
 */
final class Framer extends ByteToMessageDecoder {
  static final int MAX_PACKET_BYTES = Event.MAX_BYTES;
  static final int MAX_CONNECT_BYTES = 256 << 10;

  static final int MAX_LENGTH_BYTES = 4;

  private static final String FULL =
      "this node has reached its limit of %d MQTT connections; use another node"
          .formatted(Capacity.MQTT_CONNECTIONS);

  private static final int RESERVED_OPTIONS = 0xC0;
  private static final int RESERVED_OPTIONS_BEFORE_5 = 0xFC;

  private final Quota receiving;
  private final boolean isWelcome;
  private final Preview preview = new Preview();
  private final Runnable onPacket;

  @SuppressWarnings("NullAway.Init")
  private Arrival arrival;

  /** Of the packet that is coming in, once its length is known. */
  private int expectedBytes;

  private boolean isFirst = true;
  private boolean isShut;

  private boolean isDecoderBusy;

  /** A copy of the SUBSCRIBE that is with the decoder, if one is. */
  private byte[] subscribeBytes = {};

  /** A client that is not welcome is told so, once its CONNECT shows how. */
  Framer(Quota receiving, boolean isWelcome, Runnable onPacket) {
    this.receiving = receiving;
    this.isWelcome = isWelcome;
    this.onPacket = onPacket;
  }

  @Override
  public void handlerAdded(ChannelHandlerContext context) {
    Runnable onLate =
        () -> context.fireExceptionCaught(new Violation(Reason.SILENT, Arrival.TOO_SLOW));
    arrival = new Arrival(receiving, context.executor(), onLate);
  }

  /** As far as the client has shown. */
  boolean isVersion5() {
    return preview.isVersion5();
  }

  /** Must be given each message that comes from the decoder. */
  void onDecoded(MqttMessage message) {
    isDecoderBusy = false;
    if (message instanceof MqttSubscribeMessage subscribe) {
      byte[] packet = subscribeBytes;
      subscribeBytes = new byte[0];
      int end = packet.length;
      for (MqttTopicSubscription entry : Lists.reverse(subscribe.payload().topicSubscriptions())) {
        int reserved = isVersion5() ? RESERVED_OPTIONS : RESERVED_OPTIONS_BEFORE_5;
        require(
            (packet[end - 1] & reserved) == 0,
            Reason.MALFORMED_PACKET,
            "a subscription's options have a reserved bit set");
        end -= Short.BYTES + ByteBufUtil.utf8Bytes(entry.topicFilter()) + 1;
      }
    }
  }

  /** Drops all that comes from now on. */
  void shut() {
    isShut = true;
    arrival.close();
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object bytes) throws Exception {
    super.channelRead(context, bytes);
    requireDecoded();
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf input, List<Object> frames) {
    requireDecoded();
    if (isShut) {
      input.skipBytes(input.readableBytes());
      return;
    }
    if (isFirst && begins(input, MqttMessageType.CONNECT)) {
      preview.readVersion(input.slice());
    }
    int bytes = packetBytes(input);
    if (bytes <= input.readableBytes()) {
      arrival.finish(expectedBytes);
      expectedBytes = 0;
      require(isWelcome, Reason.BUSY, FULL);
      preview.check(input.slice(input.readerIndex(), bytes));
      onPacket.run();
      isFirst = false;
      isDecoderBusy = true;
      if (begins(input, MqttMessageType.SUBSCRIBE)) {
        subscribeBytes = ByteBufUtil.getBytes(input, input.readerIndex(), bytes);
      }
      frames.add(input.readRetainedSlice(bytes));
    } else if (expectedBytes == 0 && bytes <= MAX_PACKET_BYTES) {
      expect(bytes);
    }
  }

  @Override
  protected void decodeLast(ChannelHandlerContext context, ByteBuf input, List<Object> frames) {
    arrival.close();
  }

  /** Gives more than the limit while the length is incomplete. */
  private int packetBytes(ByteBuf input) {
    int start = input.readerIndex();
    require(
        !isFirst || begins(input, MqttMessageType.CONNECT),
        Reason.PROTOCOL_ERROR,
        "the first packet must be a CONNECT");
    int length = 0;
    for (int digits = 1; digits < input.readableBytes(); digits++) {
      byte digit = input.getByte(start + digits);
      length |= (digit & 0x7F) << (7 * (digits - 1));
      if (digit >= 0) {
        require(digit > 0 || digits == 1, Reason.MALFORMED_PACKET, "a length has needless bytes");
        return checkSize(1 + digits + length);
      }
      require(digits < MAX_LENGTH_BYTES, Reason.MALFORMED_PACKET, "a length has over four bytes");
    }
    return Integer.MAX_VALUE;
  }

  private static boolean begins(ByteBuf input, MqttMessageType type) {
    return input.getUnsignedByte(input.readerIndex()) >> 4 == type.value();
  }

  private int checkSize(int bytes) {
    int limit = isFirst ? MAX_CONNECT_BYTES : MAX_PACKET_BYTES;
    if (bytes > limit) {
      throw new Violation(
          Reason.PACKET_TOO_LARGE,
          "this packet may have %d bytes, and has %d".formatted(limit, bytes));
    }
    return bytes;
  }

  private void requireDecoded() {
    require(
        isShut || !isDecoderBusy, Reason.MALFORMED_PACKET, "a packet ends in the midst of a field");
  }

  private void expect(int bytes) {
    try {
      arrival.grow(bytes, isFirst);
      expectedBytes = bytes;
    } catch (BusyException refusal) {
      throw new Violation(Reason.BUSY, Async.describe(refusal));
    }
  }
}
