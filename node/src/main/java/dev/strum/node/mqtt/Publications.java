package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.TOPIC_ALIAS;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.topic.ResultTopics;
import dev.strum.proto.EventProperties;
import dev.strum.pubsub.Event;
import dev.strum.ring.Async;
import io.netty.buffer.ByteBufUtil;
import io.netty.handler.codec.mqtt.MqttFixedHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.LongSupplier;

/** Makes events of one connection's PUBLISH packets, and keeps its topic aliases. */
final class Publications {
  static final int MAX_TOPIC_ALIAS = 256;

  private static final int MAX_ALIASED_CHARACTERS = 32 << 10;
  private static final Set<Integer> ALLOWED = Properties.ofMessageAnd(TOPIC_ALIAS);

  private final String clientId;
  private final Rights rights;
  private final LongSupplier nowMicros;
  private final Map<Integer, String> aliases = new HashMap<>();
  private int aliasedCharacters;

  Publications(String clientId, Rights rights, LongSupplier nowMicros) {
    this.rights = rights;
    this.clientId = clientId;
    this.nowMicros = nowMicros;
  }

  /** Throws a {@link Violation} unless the client may publish there. */
  static void check(Rights rights, String topic) {
    require(!ResultTopics.includes(topic), Reason.NOT_AUTHORIZED, ResultTopics.REFUSAL);
    if (!rights.mayPublish(topic)) {
      Grant needed = new Grant(Grant.Action.PUBLISH, Grant.Kind.TOPIC, topic);
      throw new Violation(Reason.NOT_AUTHORIZED, Async.describe(rights.refusal(needed)));
    }
  }

  Event eventOf(MqttPublishMessage packet) {
    MqttFixedHeader header = packet.fixedHeader();
    int qos = header.qosLevel().value();
    require(qos > 0 || !header.isDup(), Reason.MALFORMED_PACKET, "DUP must be 0 at QoS 0");
    String topic = packet.variableHeader().topicName();
    EventProperties passed = Event.NO_PROPERTIES;
    long expiresMicros = Event.NEVER;
    if (!packet.variableHeader().properties().isEmpty()) {
      Properties properties = new Properties(packet.variableHeader().properties(), ALLOWED);
      topic = resolve(topic, properties.number(TOPIC_ALIAS));
      passed = properties.ofEvent();
      expiresMicros = properties.expirySeconds().map(this::after).orElse(Event.NEVER);
    }
    require(!topic.isEmpty(), Reason.PROTOCOL_ERROR, "a PUBLISH needs a topic, or a known alias");
    check(rights, topic);
    ByteString payload = UnsafeByteOperations.unsafeWrap(ByteBufUtil.getBytes(packet.payload()));
    try {
      return new Event(topic, payload, qos, header.isRetain(), expiresMicros, passed, clientId);
    } catch (IllegalArgumentException wrong) {
      throw new Violation(Reason.TOPIC_NAME_INVALID, String.valueOf(wrong.getMessage()));
    }
  }

  private String resolve(String topic, Optional<Integer> given) {
    if (given.isEmpty()) {
      return topic;
    }
    int alias = given.get();
    require(
        alias >= 1 && alias <= MAX_TOPIC_ALIAS,
        Reason.TOPIC_ALIAS_INVALID,
        "a topic alias is from 1 to " + MAX_TOPIC_ALIAS);
    if (!topic.isEmpty()) {
      aliasedCharacters += topic.length() - aliases.getOrDefault(alias, "").length();
      require(
          aliasedCharacters <= MAX_ALIASED_CHARACTERS,
          Reason.QUOTA_EXCEEDED,
          "the topics of a client's aliases have "
              + MAX_ALIASED_CHARACTERS
              + " characters at most");
      aliases.put(alias, topic);
    }
    return aliases.getOrDefault(alias, "");
  }

  private long after(int unsignedSeconds) {
    return nowMicros.getAsLong()
        + TimeUnit.SECONDS.toMicros(Integer.toUnsignedLong(unsignedSeconds));
  }
}
