package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.PAYLOAD_FORMAT_INDICATOR;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_PROBLEM_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_RESPONSE_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.SERVER_REFERENCE;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;
import static io.netty.handler.codec.mqtt.MqttProperties.WILL_DELAY_INTERVAL;

import dev.strum.pubsub.session.Session;
import io.netty.buffer.ByteBuf;
import io.netty.handler.codec.mqtt.MqttMessageType;
import io.netty.handler.codec.mqtt.MqttVersion;

/**
 * Looks through a connection's packets before they are decoded. Netty's decoder would keep the last
 * value of a property that is repeated, and make objects of any number of properties and filters.
 */
final class Preview {
  private static final int MAX_USER_PROPERTIES = 256;

  private static final int WILL_FLAG = 0x04;
  private static final int QOS_BITS = 0x06;

  private boolean isVersion5;

  /** As far as the CONNECT has shown. */
  boolean isVersion5() {
    return isVersion5;
  }

  /** Takes the start of a CONNECT, and learns the version if that has come. */
  void readVersion(ByteBuf start) {
    try {
      start.skipBytes(1);
      readNumber(start);
      skipText(start);
      isVersion5 = start.readByte() == MqttVersion.MQTT_5.protocolLevel();
    } catch (IndexOutOfBoundsException notYet) {
      isVersion5 = false;
    }
  }

  /** Reads a whole packet, and throws a {@link Violation} if it is unfit. */
  void check(ByteBuf packet) {
    try {
      int first = packet.readUnsignedByte();
      readNumber(packet);
      switch (MqttMessageType.valueOf(first >> 4)) {
        case CONNECT -> checkConnect(packet);
        case PUBLISH -> {
          skipText(packet);
          checkProperties(packet.skipBytes((first & QOS_BITS) == 0 ? 0 : Short.BYTES));
        }
        case SUBSCRIBE -> checkFilters(packet, 1);
        case UNSUBSCRIBE -> checkFilters(packet, 0);
        case PUBACK, PUBREC, PUBREL, PUBCOMP -> checkAfterReason(packet.skipBytes(Short.BYTES));
        case DISCONNECT, AUTH -> checkAfterReason(packet);
        case PINGREQ -> {}
        default -> throw new Violation(Reason.PROTOCOL_ERROR, "only a server sends this packet");
      }
    } catch (IndexOutOfBoundsException cutShort) {
      throw new Violation(Reason.MALFORMED_PACKET, "a packet ends in the midst of a field");
    } catch (IllegalArgumentException unknown) {
      throw new Violation(Reason.MALFORMED_PACKET, "a packet is of no known type");
    }
  }

  private void checkConnect(ByteBuf packet) {
    if (!isVersion5) {
      return;
    }
    skipText(packet);
    int flags = packet.skipBytes(1).readByte();
    checkProperties(packet.skipBytes(Short.BYTES));
    if ((flags & WILL_FLAG) != 0) {
      skipText(packet);
      checkProperties(packet);
    }
  }

  /** The reason code and the properties may be left out. */
  private void checkAfterReason(ByteBuf packet) {
    if (packet.readableBytes() > 1) {
      checkProperties(packet.skipBytes(1));
    }
  }

  private void checkFilters(ByteBuf packet, int optionBytes) {
    checkProperties(packet.skipBytes(Short.BYTES));
    require(packet.isReadable(), Reason.PROTOCOL_ERROR, "this packet needs a filter");
    for (int count = 1; packet.isReadable(); count++) {
      require(
          count <= Session.MAX_SUBSCRIPTIONS,
          Reason.QUOTA_EXCEEDED,
          "a packet has " + Session.MAX_SUBSCRIPTIONS + " filters at most");
      skipText(packet);
      packet.skipBytes(optionBytes);
    }
  }

  private void checkProperties(ByteBuf packet) {
    if (!isVersion5) {
      return;
    }
    int length = readNumber(packet);
    int end = packet.readerIndex() + length;
    long seenIds = 0;
    int userProperties = 0;
    while (packet.readerIndex() < end) {
      int id = readNumber(packet);
      skipValue(packet, id);
      if (id == USER_PROPERTY) {
        require(
            ++userProperties <= MAX_USER_PROPERTIES,
            Reason.QUOTA_EXCEEDED,
            "a packet has " + MAX_USER_PROPERTIES + " user properties at most");
      } else if ((seenIds & (1L << id)) != 0) {
        throw new Violation(Reason.PROTOCOL_ERROR, "the property " + id + " is repeated");
      }
      seenIds |= 1L << id;
    }
    require(
        packet.readerIndex() == end, Reason.MALFORMED_PACKET, "properties overrun their length");
  }

  private static void skipValue(ByteBuf packet, int id) {
    switch (id) {
      case PAYLOAD_FORMAT_INDICATOR, REQUEST_PROBLEM_INFORMATION, REQUEST_RESPONSE_INFORMATION ->
          packet.skipBytes(1);
      case RECEIVE_MAXIMUM, TOPIC_ALIAS_MAXIMUM, TOPIC_ALIAS -> packet.skipBytes(Short.BYTES);
      case PUBLICATION_EXPIRY_INTERVAL,
          SESSION_EXPIRY_INTERVAL,
          WILL_DELAY_INTERVAL,
          MAXIMUM_PACKET_SIZE ->
          packet.skipBytes(Integer.BYTES);
      case SUBSCRIPTION_IDENTIFIER -> readNumber(packet);
      case CONTENT_TYPE,
          RESPONSE_TOPIC,
          CORRELATION_DATA,
          AUTHENTICATION_METHOD,
          AUTHENTICATION_DATA,
          SERVER_REFERENCE,
          REASON_STRING ->
          skipText(packet);
      case USER_PROPERTY -> {
        skipText(packet);
        skipText(packet);
      }
      default ->
          throw new Violation(Reason.MALFORMED_PACKET, "a client may not send the property " + id);
    }
  }

  private static void skipText(ByteBuf packet) {
    packet.skipBytes(packet.readUnsignedShort());
  }

  /** Seven bits a byte, the lowest first. */
  private static int readNumber(ByteBuf packet) {
    int number = 0;
    for (int digits = 0; digits < Framer.MAX_LENGTH_BYTES; digits++) {
      byte digit = packet.readByte();
      number |= (digit & 0x7F) << (7 * digits);
      if (digit >= 0) {
        return number;
      }
    }
    throw new Violation(Reason.MALFORMED_PACKET, "a length has over four bytes");
  }
}
