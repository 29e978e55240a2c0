package dev.strum.node.mqtt;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.pubsub.session.Client.Step;
import dev.strum.pubsub.session.Delivery;
import dev.strum.pubsub.session.Greeting;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.socket.DuplexChannel;
import io.netty.handler.codec.mqtt.MqttConnectReturnCode;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttMessageBuilders;
import io.netty.handler.codec.mqtt.MqttMessageIdAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.IntegerProperty;
import io.netty.handler.codec.mqtt.MqttProperties.StringProperty;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttQoS;
import io.netty.handler.codec.mqtt.MqttReasonCodes;
import io.netty.handler.codec.mqtt.MqttSubAckMessage;
import io.netty.handler.codec.mqtt.MqttSubAckPayload;
import io.netty.handler.codec.mqtt.MqttVersion;
import io.netty.handler.stream.ChunkedStream;
import io.netty.util.AttributeKey;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * A connection's outgoing packets. All that one turn of the event loop makes share a buffer and a
 * system call, since a write costs as much as routing ten messages.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A write that fails ends the connection.
final class Outlet {
  /** A buffer is written once it has so much. A larger part goes in pieces, as there is room. */
  private static final int PIECE_BYTES = 32 << 10;

  /** For a client to read why it is disconnected. To close at once could reset the connection. */
  private static final Duration LINGER = Duration.ofSeconds(2);

  /** Answers pile up for a client that sends on and reads nothing. */
  private static final int MAX_UNREAD_BYTES = 4 << 20;

  /** About what a write takes in memory beside its bytes. */
  private static final int WRITE_BYTES = 384;

  /** What a packet counts for that the encoder makes, whose size is not known. Few are larger. */
  private static final int ENCODED_BYTES = 2 << 10;

  private static final int MAX_CAUSE_LENGTH = 500;

  /** More than any packet with a reason string has beside that and its reason codes. */
  private static final int FRAMING_BYTES = 16;

  /** Netty's decoder sets it, unless the CONNECT is refused before it gets there. */
  private static final AttributeKey<MqttVersion> ENCODERS_VERSION =
      AttributeKey.valueOf("NETTY_CODEC_MQTT_VERSION");

  private final ChannelHandlerContext context;
  private final Runnable flush = this::flush;
  private boolean isVersion5;
  private long maxPacketBytes = Long.MAX_VALUE;
  private boolean wantsCauses;
  private @Nullable ByteBuf pending;
  private boolean isFlushDue;
  private int largeWrites;

  /** Of what has been written since the client last had room. */
  private long unreadBytes;

  Outlet(ChannelHandlerContext context) {
    this.context = context;
  }

  boolean isVersion5() {
    return isVersion5;
  }

  void setVersion5(boolean isVersion5) {
    this.isVersion5 = isVersion5;
    if (isVersion5) {
      context.channel().attr(ENCODERS_VERSION).set(MqttVersion.MQTT_5);
    }
  }

  void limitTo(long packetBytes) {
    maxPacketBytes = packetBytes;
  }

  void accept(Terms terms, boolean isResumed) {
    Greeting greeting = terms.greeting();
    wantsCauses = terms.wantsCauses();
    MqttProperties properties = new MqttProperties();
    properties.add(
        new IntegerProperty(MqttProperties.MAXIMUM_PACKET_SIZE, Framer.MAX_PACKET_BYTES));
    properties.add(
        new IntegerProperty(MqttProperties.TOPIC_ALIAS_MAXIMUM, Publications.MAX_TOPIC_ALIAS));
    if (greeting.isIdAssigned()) {
      properties.add(
          new StringProperty(MqttProperties.ASSIGNED_CLIENT_IDENTIFIER, greeting.clientId()));
    }
    connack(MqttConnectReturnCode.CONNECTION_ACCEPTED, isResumed, properties);
  }

  void reject(Reason reason, String cause) {
    reason.refusal(isVersion5).ifPresent(code -> connack(code, false, explaining(cause, 0)));
  }

  /** Before version 5, a server just closes the connection. */
  void disconnect(Reason reason, String cause) {
    if (isVersion5) {
      write(
          MqttMessageBuilders.disconnect()
              .reasonCode(reason.disconnectCode)
              .properties(explaining(cause, 0))
              .build());
    }
  }

  /** Gives false, and sends nothing, if the client takes no packet so large. */
  boolean publish(Delivery delivery, long nowMicros) {
    ByteString properties =
        isVersion5 ? PublishWriter.propertiesOf(delivery, nowMicros) : ByteString.EMPTY;
    if (!PublishWriter.writeHead(
        buffer(), delivery, isVersion5, properties.size(), maxPacketBytes)) {
      return false;
    }
    if (!properties.isEmpty()) {
      append(properties);
    }
    append(delivery.event().payload());
    return true;
  }

  /** Whether the client has left too many answers unread. */
  boolean isOverwhelmed() {
    return unreadBytes > MAX_UNREAD_BYTES;
  }

  /** Whether it is keeping a large message in memory until the client has read it. */
  boolean holdsLargeMessage() {
    return largeWrites > 0;
  }

  void step(Step step, int packetId) {
    MqttMessageType type =
        switch (step) {
          case PUBACK -> MqttMessageType.PUBACK;
          case PUBREC -> MqttMessageType.PUBREC;
          case PUBREL -> MqttMessageType.PUBREL;
          case PUBCOMP, PUBCOMP_OF_UNKNOWN_ID -> MqttMessageType.PUBCOMP;
        };
    if (step == Step.PUBCOMP_OF_UNKNOWN_ID) {
      byte code = MqttReasonCodes.PubComp.PACKET_IDENTIFIER_NOT_FOUND.byteValue();
      reply(type, packetId, code, MqttProperties.NO_PROPERTIES);
    } else {
      int flags = step == Step.PUBREL ? 2 : 0;
      buffer().writeByte((type.value() << 4) | flags).writeByte(Short.BYTES).writeShort(packetId);
    }
  }

  /** Only version 5 can. */
  void refuse(int qos, int packetId, String cause) {
    reply(
        qos == 1 ? MqttMessageType.PUBACK : MqttMessageType.PUBREC,
        packetId,
        MqttReasonCodes.PubAck.QUOTA_EXCEEDED.byteValue(),
        wantsCauses ? explaining(cause, 1) : MqttProperties.NO_PROPERTIES);
  }

  /** The encoder gives a client before version 5 its one code for every failure. */
  void suback(int packetId, List<MqttReasonCodes.SubAck> codes, Optional<String> cause) {
    MqttProperties properties =
        cause
            .filter(text -> wantsCauses)
            .map(text -> explaining(text, codes.size()))
            .orElse(MqttProperties.NO_PROPERTIES);
    write(
        new MqttSubAckMessage(
            header(MqttMessageType.SUBACK),
            new MqttMessageIdAndPropertiesVariableHeader(packetId, properties),
            new MqttSubAckPayload(codes.toArray(MqttReasonCodes.SubAck[]::new))));
  }

  void unsuback(int packetId, List<Boolean> existed) {
    var packet = MqttMessageBuilders.unsubAck().packetId(packetId);
    for (boolean did : existed) {
      var code =
          did ? MqttReasonCodes.UnsubAck.SUCCESS : MqttReasonCodes.UnsubAck.NO_SUBSCRIPTION_EXISTED;
      packet.addReasonCode(code.byteValue());
    }
    write(packet.build());
  }

  void pong() {
    buffer().writeByte(MqttMessageType.PINGRESP.value() << 4).writeByte(0);
  }

  /** It happens by itself at the end of the loop's turn. */
  void flush() {
    if (isFlushDue) {
      isFlushDue = false;
      handOver();
      context.flush();
    }
  }

  /** Ends the output, and waits a moment for the client to close. */
  void close() {
    handOver();
    DuplexChannel channel = (DuplexChannel) context.channel();
    context.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(done -> channel.shutdownOutput());
    var limit =
        context.executor().schedule(() -> channel.close(), LINGER.toNanos(), TimeUnit.NANOSECONDS);
    channel.closeFuture().addListener(closed -> limit.cancel(false));
  }

  private void connack(MqttConnectReturnCode code, boolean isResumed, MqttProperties properties) {
    write(
        MqttMessageBuilders.connAck()
            .returnCode(code)
            .sessionPresent(isResumed)
            .properties(properties)
            .build());
  }

  private void reply(MqttMessageType type, int packetId, byte code, MqttProperties properties) {
    write(
        new MqttMessage(
            header(type), new MqttPubReplyMessageVariableHeader(packetId, code, properties)));
  }

  /** Leaves out a cause that would make the packet too large for the client. */
  private MqttProperties explaining(String cause, int codes) {
    String text = Ascii.truncate(cause, MAX_CAUSE_LENGTH, "...");
    MqttProperties properties = new MqttProperties();
    if (FRAMING_BYTES + codes + ByteBufUtil.utf8Bytes(text) <= maxPacketBytes) {
      properties.add(new StringProperty(MqttProperties.REASON_STRING, text));
    }
    return properties;
  }

  private ByteBuf buffer() {
    if (pending == null) {
      pending = context.alloc().ioBuffer();
      flushSoon();
    }
    return pending;
  }

  private void append(ByteString bytes) {
    if (bytes.size() > PIECE_BYTES) {
      handOver();
      largeWrites++;
      context
          .writeAndFlush(new ChunkedStream(bytes.newInput(), PIECE_BYTES))
          .addListener(done -> largeWrites--);
    } else if (buffer().writeBytes(bytes.asReadOnlyByteBuffer()).readableBytes() >= PIECE_BYTES) {
      handOver();
      context.flush();
    }
  }

  private void write(MqttMessage packet) {
    handOver();
    count(ENCODED_BYTES);
    context.write(packet, context.voidPromise());
    flushSoon();
  }

  private void handOver() {
    ByteBuf full = pending;
    pending = null;
    if (full != null) {
      count(WRITE_BYTES + full.readableBytes());
      context.write(full, context.voidPromise());
    }
  }

  private void count(int bytes) {
    unreadBytes = context.channel().isWritable() ? 0 : unreadBytes + bytes;
  }

  private void flushSoon() {
    if (!isFlushDue) {
      isFlushDue = true;
      context.executor().execute(flush);
    }
  }

  private static MqttFixedHeader header(MqttMessageType type) {
    return new MqttFixedHeader(type, false, MqttQoS.AT_MOST_ONCE, false, 0);
  }
}
