package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.AUTHENTICATION_METHOD;
import static io.netty.handler.codec.mqtt.MqttProperties.MAXIMUM_PACKET_SIZE;
import static io.netty.handler.codec.mqtt.MqttProperties.RECEIVE_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_PROBLEM_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.REQUEST_RESPONSE_INFORMATION;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS_MAXIMUM;
import static io.netty.handler.codec.mqtt.MqttProperties.WILL_DELAY_INTERVAL;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Utf8;
import com.google.protobuf.ByteString;
import dev.strum.engine.rights.Rights;
import dev.strum.proto.mqtt.Will;
import dev.strum.pubsub.session.Greeting;
import io.netty.handler.codec.mqtt.MqttConnectMessage;
import io.netty.handler.codec.mqtt.MqttConnectVariableHeader;
import io.netty.handler.codec.mqtt.MqttVersion;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * What a CONNECT settles for its connection.
 *
 * @param keepAliveSeconds 0 for no limit
 * @param wantsCauses whether answers other than CONNACK and DISCONNECT may carry a reason string
 */
record Terms(Greeting greeting, int keepAliveSeconds, boolean wantsCauses) {
  private static final int MOST_PACKET_IDS = 65_535;
  private static final Set<Integer> OF_WILL = Properties.ofMessageAnd(WILL_DELAY_INTERVAL);
  private static final Set<Integer> OF_CONNECT =
      Set.of(
          SESSION_EXPIRY_INTERVAL,
          RECEIVE_MAXIMUM,
          MAXIMUM_PACKET_SIZE,
          TOPIC_ALIAS_MAXIMUM,
          REQUEST_RESPONSE_INFORMATION,
          REQUEST_PROBLEM_INFORMATION,
          AUTHENTICATION_METHOD,
          AUTHENTICATION_DATA);

  static boolean isVersion5(MqttConnectMessage connect) {
    return connect.variableHeader().version() == MqttVersion.MQTT_5.protocolLevel();
  }

  /** It holds even for the refusal of the rest. */
  static long maxPacketBytes(MqttConnectMessage connect) {
    return new Properties(connect.variableHeader().properties(), OF_CONNECT)
        .positive(MAXIMUM_PACKET_SIZE)
        .map(Integer::toUnsignedLong)
        .orElse(Long.MAX_VALUE);
  }

  /** Throws a {@link Violation} if the client cannot be accepted. */
  static Terms of(MqttConnectMessage connect) {
    MqttConnectVariableHeader header = connect.variableHeader();
    boolean isVersion5 = isVersion5(connect);
    Properties properties = new Properties(header.properties(), OF_CONNECT);
    require(
        isVersion5 || header.hasUserName() || !header.hasPassword(),
        Reason.MALFORMED_PACKET,
        "a password needs a user name");
    require(
        !properties.has(AUTHENTICATION_METHOD),
        Reason.BAD_AUTHENTICATION_METHOD,
        "give the token as the password");
    require(
        !properties.has(AUTHENTICATION_DATA),
        Reason.PROTOCOL_ERROR,
        "authentication data needs a method");
    var unused = properties.flag(REQUEST_RESPONSE_INFORMATION);

    String id = connect.payload().clientIdentifier();
    require(
        Utf8.encodedLength(id) <= Greeting.MAX_CLIENT_ID_BYTES,
        Reason.CLIENT_ID_INVALID,
        "a client id has " + Greeting.MAX_CLIENT_ID_BYTES + " bytes at most");
    require(
        isVersion5 || header.isCleanSession() || !id.isEmpty(),
        Reason.CLIENT_ID_INVALID,
        "a session that is not clean needs a client id");
    int defaultExpiry = isVersion5 || header.isCleanSession() ? 0 : Greeting.FOREVER;
    return new Terms(
        new Greeting(
            id.isEmpty() ? UUID.randomUUID().toString() : id,
            id.isEmpty(),
            header.isCleanSession(),
            properties.number(SESSION_EXPIRY_INTERVAL).orElse(defaultExpiry),
            willOf(connect),
            properties.positive(RECEIVE_MAXIMUM).orElse(MOST_PACKET_IDS)),
        header.keepAliveTimeSeconds(),
        properties.flag(REQUEST_PROBLEM_INFORMATION).orElse(true));
  }

  /** The token is the password, and the user name does not matter. */
  static Optional<String> tokenOf(MqttConnectMessage connect) {
    return Optional.ofNullable(connect.payload().passwordInBytes())
        .map(bytes -> new String(bytes, UTF_8));
  }

  /**
   * The greeting as the ring is to know it. Throws a {@link Violation} if its will is not allowed.
   */
  Greeting greetingOf(Rights rights) {
    greeting.will().ifPresent(will -> Publications.check(rights, will.getTopic()));
    return new Greeting(
        rights.prefix() + greeting.clientId(),
        greeting.isIdAssigned(),
        greeting.cleanStart(),
        greeting.expirySeconds(),
        greeting.will(),
        greeting.receiveMaximum());
  }

  private static Optional<Will> willOf(MqttConnectMessage connect) {
    MqttConnectVariableHeader header = connect.variableHeader();
    if (!header.isWillFlag()) {
      require(
          header.willQos() == 0 && !header.isWillRetain(),
          Reason.MALFORMED_PACKET,
          "a will's QoS and retain flag need a will");
      return Optional.empty();
    }
    require(header.willQos() <= 2, Reason.MALFORMED_PACKET, "a will's QoS is 0, 1 or 2");
    // Netty gives no topic for one of over 32 KiB.
    String topic = connect.payload().willTopic();
    require(topic != null, Reason.TOPIC_NAME_INVALID, "a will's topic has 32 KiB at most");
    Violation.requireTopic(topic, Reason.TOPIC_NAME_INVALID, "in the will");
    Properties properties = new Properties(connect.payload().willProperties(), OF_WILL);
    Will.Builder will =
        Will.newBuilder()
            .setTopic(topic)
            .setPayload(ByteString.copyFrom(connect.payload().willMessageInBytes()))
            .setQos(header.willQos())
            .setRetain(header.isWillRetain())
            .setProperties(properties.ofEvent())
            .setDelaySeconds(properties.number(WILL_DELAY_INTERVAL).orElse(0));
    properties.expirySeconds().ifPresent(will::setExpirySeconds);
    return Optional.of(will.build());
  }
}
