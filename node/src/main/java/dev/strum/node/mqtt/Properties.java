package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.CONTENT_TYPE;
import static io.netty.handler.codec.mqtt.MqttProperties.CORRELATION_DATA;
import static io.netty.handler.codec.mqtt.MqttProperties.PAYLOAD_FORMAT_INDICATOR;
import static io.netty.handler.codec.mqtt.MqttProperties.PUBLICATION_EXPIRY_INTERVAL;
import static io.netty.handler.codec.mqtt.MqttProperties.RESPONSE_TOPIC;
import static io.netty.handler.codec.mqtt.MqttProperties.USER_PROPERTY;

import com.google.common.collect.ImmutableSet;
import com.google.protobuf.ByteString;
import dev.strum.proto.EventProperties;
import io.netty.handler.codec.mqtt.MqttProperties;
import io.netty.handler.codec.mqtt.MqttProperties.MqttProperty;
import io.netty.handler.codec.mqtt.MqttProperties.StringPair;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * The properties of a client's packet. A method that finds one wrong throws a {@link Violation}.
 */
final class Properties {
  private final MqttProperties properties;

  Properties(MqttProperties properties, Set<Integer> allowed) {
    check(properties, allowed);
    this.properties = properties;
  }

  /** User properties are allowed everywhere. */
  static void check(MqttProperties properties, Set<Integer> allowed) {
    for (MqttProperty<?> property : properties.listAll()) {
      int id = property.propertyId();
      if (id != USER_PROPERTY && !allowed.contains(id)) {
        throw new Violation(Reason.MALFORMED_PACKET, "this packet may not have the property " + id);
      }
    }
  }

  /** Those of any message, and one more. */
  static Set<Integer> ofMessageAnd(int id) {
    return ImmutableSet.of(
        PAYLOAD_FORMAT_INDICATOR,
        PUBLICATION_EXPIRY_INTERVAL,
        CONTENT_TYPE,
        RESPONSE_TOPIC,
        CORRELATION_DATA,
        id);
  }

  boolean has(int id) {
    return properties.getProperty(id) != null;
  }

  /** One of four bytes is unsigned. */
  Optional<Integer> number(int id) {
    return value(id, Integer.class);
  }

  Optional<Integer> positive(int id) {
    Optional<Integer> number = number(id);
    require(number.orElse(1) != 0, Reason.PROTOCOL_ERROR, "the property " + id + " may not be 0");
    return number;
  }

  Optional<Boolean> flag(int id) {
    Optional<Integer> number = number(id);
    require(number.orElse(0) <= 1, Reason.PROTOCOL_ERROR, "the property " + id + " must be 0 or 1");
    return number.map(value -> value == 1);
  }

  List<StringPair> userProperties() {
    return properties.getProperties(USER_PROPERTY).stream()
        .map(property -> (StringPair) property.value())
        .toList();
  }

  /** A message of no lifetime gets a second, in which to reach those who are waiting for it. */
  Optional<Integer> expirySeconds() {
    return number(PUBLICATION_EXPIRY_INTERVAL).map(seconds -> seconds == 0 ? 1 : seconds);
  }

  /** What subscribers get of them. */
  EventProperties ofEvent() {
    EventProperties.Builder passed = EventProperties.newBuilder();
    flag(PAYLOAD_FORMAT_INDICATOR).ifPresent(passed::setIsText);
    value(CONTENT_TYPE, String.class).ifPresent(passed::setContentType);
    value(RESPONSE_TOPIC, String.class).ifPresent(passed::setResponseTopic);
    value(CORRELATION_DATA, byte[].class)
        .map(ByteString::copyFrom)
        .ifPresent(passed::setCorrelationData);
    for (StringPair pair : userProperties()) {
      passed.addUserPropertiesBuilder().setName(pair.key).setValue(pair.value);
    }
    if (passed.hasResponseTopic()) {
      Violation.requireTopic(
          passed.getResponseTopic(), Reason.PROTOCOL_ERROR, "as a response topic");
    }
    return passed.build();
  }

  private <T> Optional<T> value(int id, Class<T> type) {
    MqttProperty<?> property = properties.getProperty(id);
    return property == null ? Optional.empty() : Optional.of(type.cast(property.value()));
  }
}
