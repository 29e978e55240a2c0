package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.SUBSCRIPTION_IDENTIFIER;

import com.google.common.base.CharMatcher;
import com.google.common.base.Splitter;
import dev.strum.proto.mqtt.DeliveryOptions;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.content.Condition;
import dev.strum.pubsub.session.Request;
import dev.strum.pubsub.topic.TopicFilter;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttSubscriptionOption;
import io.netty.handler.codec.mqtt.MqttTopicSubscription;
import java.util.List;
import java.util.Optional;
import java.util.Set;

/**
 * What a SUBSCRIBE asks for.
 *
 * @param where the text of a condition, which holds for all the requests but is not yet in them
 */
record Subscribing(List<Request> requests, Optional<String> where) {
  private static final String CONDITION_PROPERTY = "where";
  private static final String SHARE_PREFIX = "$share/";

  static Subscribing of(MqttSubscribeMessage packet, String clientId) {
    Properties properties =
        new Properties(
            packet.idAndPropertiesVariableHeader().properties(), Set.of(SUBSCRIPTION_IDENTIFIER));
    int identifier = properties.positive(SUBSCRIPTION_IDENTIFIER).orElse(0);
    List<String> conditions =
        properties.userProperties().stream()
            .filter(pair -> pair.key.equals(CONDITION_PROPERTY))
            .map(pair -> pair.value)
            .toList();
    require(
        conditions.size() <= 1,
        Reason.PROTOCOL_ERROR,
        "a SUBSCRIBE has one 'where' at most; join conditions with AND");
    List<MqttTopicSubscription> entries = packet.payload().topicSubscriptions();
    return new Subscribing(
        entries.stream().map(entry -> requestOf(entry, identifier, clientId)).toList(),
        conditions.stream().findAny());
  }

  List<Request> requests(Condition condition) {
    return requests.stream()
        .map(
            request ->
                new Request(
                    request.name(),
                    request.interest().where(condition),
                    request.options(),
                    request.retained()))
        .toList();
  }

  private static Request requestOf(MqttTopicSubscription entry, int identifier, String clientId) {
    MqttSubscriptionOption option = entry.option();
    Interest interest = interestOf(entry.topicFilter());
    require(
        !(option.isNoLocal() && interest.isShared()),
        Reason.PROTOCOL_ERROR,
        "a shared subscription cannot be no-local");
    return new Request(
        entry.topicFilter(),
        option.isNoLocal() ? interest.except(clientId) : interest,
        DeliveryOptions.newBuilder()
            .setMaxQos(option.qos().value())
            .setRetainAsPublished(option.isRetainAsPublished())
            .setIdentifier(identifier)
            .build(),
        switch (option.retainHandling()) {
          case SEND_AT_SUBSCRIBE -> Request.Retained.ALWAYS;
          case SEND_AT_SUBSCRIBE_IF_NOT_YET_EXISTS -> Request.Retained.IF_NEW;
          case DONT_SEND_AT_SUBSCRIBE -> Request.Retained.NEVER;
        });
  }

  private static Interest interestOf(String name) {
    if (!name.startsWith(SHARE_PREFIX)) {
      return Interest.in(filterOf(name));
    }
    List<String> parts = Splitter.on('/').limit(3).splitToList(name);
    require(
        parts.size() == 3
            && !parts.get(1).isEmpty()
            && CharMatcher.anyOf("+#").matchesNoneOf(parts.get(1)),
        Reason.TOPIC_FILTER_INVALID,
        "a shared subscription is $share/GROUP/FILTER, with no wildcard in GROUP");
    return Interest.in(filterOf(parts.get(2))).sharedBy(parts.get(1));
  }

  private static TopicFilter filterOf(String text) {
    try {
      return TopicFilter.parse(text);
    } catch (IllegalArgumentException wrong) {
      throw new Violation(Reason.TOPIC_FILTER_INVALID, String.valueOf(wrong.getMessage()));
    }
  }
}
