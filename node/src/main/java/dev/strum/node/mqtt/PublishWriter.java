package dev.strum.node.mqtt;

import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.PAYLOAD_FORMAT_INDICATOR;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.math.LongMath;
import com.google.common.primitives.Shorts;
import com.google.protobuf.ByteString;
import com.google.protobuf.CodedOutputStream;
import dev.strum.proto.EventProperties;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.session.Delivery;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.handler.codec.mqtt.MqttMessageType;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;

/**
 * Makes a PUBLISH up to its payload. Netty's encoder cannot tell a packet's size beforehand, and
 * would copy each message whole for each subscriber, however slowly that reads.
 */
final class PublishWriter {
  private static final long MICROS_IN_SECOND = TimeUnit.SECONDS.toMicros(1);

  private PublishWriter() {}

  /**
   * Writes all that comes before the properties. Gives false, and writes nothing, if the whole
   * packet would be larger than the limit.
   */
  static boolean writeHead(
      ByteBuf out, Delivery delivery, boolean isVersion5, int propertyBytes, long maxPacketBytes) {
    Event event = delivery.event();
    byte[] topic = event.topic().getBytes(UTF_8);
    int length =
        Short.BYTES
            + topic.length
            + (delivery.qos() > 0 ? Short.BYTES : 0)
            + (isVersion5 ? withLength(propertyBytes) : 0)
            + event.payload().size();
    if (1 + withLength(length) > maxPacketBytes) {
      return false;
    }
    out.writeByte(
        (MqttMessageType.PUBLISH.value() << 4)
            | (delivery.isRepeat() ? 8 : 0)
            | (delivery.qos() << 1)
            | (delivery.retain() ? 1 : 0));
    writeVariable(out, length);
    out.writeShort(topic.length).writeBytes(topic);
    if (delivery.qos() > 0) {
      out.writeShort(delivery.packetId());
    }
    if (isVersion5) {
      writeVariable(out, propertyBytes);
    }
    return true;
  }

  /** Their long fields are the event's own bytes, and no copies. */
  static ByteString propertiesOf(Delivery delivery, long nowMicros) {
    Event event = delivery.event();
    EventProperties passed = event.properties();
    if (passed.getSerializedSize() == 0
        && event.expiresMicros() == Event.NEVER
        && delivery.identifiers().isEmpty()) {
      return ByteString.EMPTY;
    }
    ByteBuf out = Unpooled.buffer();
    if (passed.hasIsText()) {
      out.writeByte(PAYLOAD_FORMAT_INDICATOR).writeBoolean(passed.getIsText());
    }
    if (event.expiresMicros() != Event.NEVER) {
      long leftMicros = Math.max(0, event.expiresMicros() - nowMicros);
      out.writeByte(PUBLICATION_EXPIRY_INTERVAL)
          .writeInt((int) LongMath.divide(leftMicros, MICROS_IN_SECOND, RoundingMode.CEILING));
    }
    for (int identifier : delivery.identifiers()) {
      writeVariable(out.writeByte(SUBSCRIPTION_IDENTIFIER), identifier);
    }
    List<ByteString> parts = new ArrayList<>(List.of(ByteString.copyFrom(out.nioBuffer())));
    if (passed.hasContentType()) {
      addProperty(parts, CONTENT_TYPE, passed.getContentTypeBytes());
    }
    if (passed.hasResponseTopic()) {
      addProperty(parts, RESPONSE_TOPIC, passed.getResponseTopicBytes());
    }
    if (passed.hasCorrelationData()) {
      addProperty(parts, CORRELATION_DATA, passed.getCorrelationData());
    }
    for (EventProperties.UserProperty pair : passed.getUserPropertiesList()) {
      addProperty(parts, USER_PROPERTY, pair.getNameBytes(), pair.getValueBytes());
    }
    // Despite its name, this joins long parts without copying them.
    return ByteString.copyFrom(parts);
  }

  private static void addProperty(List<ByteString> parts, int id, ByteString... fields) {
    parts.add(ByteString.copyFrom(new byte[] {(byte) id}));
    for (ByteString field : fields) {
      parts.add(ByteString.copyFrom(Shorts.toByteArray((short) field.size())));
      parts.add(field);
    }
  }

  /** MQTT's integers of variable length are Protobuf's. */
  private static int withLength(int bytes) {
    return CodedOutputStream.computeUInt32SizeNoTag(bytes) + bytes;
  }

  private static void writeVariable(ByteBuf out, int number) {
    int rest = number;
    for (; rest >= 0x80; rest >>>= 7) {
      out.writeByte(rest | 0x80);
    }
    out.writeByte(rest);
  }
}
