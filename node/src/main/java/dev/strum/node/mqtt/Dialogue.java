package dev.strum.node.mqtt;

import static dev.strum.node.mqtt.Violation.require;
import static io.netty.handler.codec.mqtt.MqttProperties.REASON_STRING;
import static io.netty.handler.codec.mqtt.MqttProperties.SESSION_EXPIRY_INTERVAL;

import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Conditions;
import dev.strum.node.door.Failures;
import dev.strum.pubsub.session.Greeting;
import dev.strum.pubsub.session.Request;
import dev.strum.pubsub.session.Session;
import dev.strum.ring.Outcomes;
import io.netty.handler.codec.mqtt.MqttMessage;
import io.netty.handler.codec.mqtt.MqttPubReplyMessageVariableHeader;
import io.netty.handler.codec.mqtt.MqttPublishMessage;
import io.netty.handler.codec.mqtt.MqttReasonCodeAndPropertiesVariableHeader;
import io.netty.handler.codec.mqtt.MqttReasonCodes.SubAck;
import io.netty.handler.codec.mqtt.MqttSubscribeMessage;
import io.netty.handler.codec.mqtt.MqttUnsubscribeMessage;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** Turns the packets that follow a CONNECT into calls of its session. */
final class Dialogue {
  private static final CompletableFuture<Void> DONE = CompletableFuture.completedFuture(null);

  private final Session session;
  private final Greeting greeting;
  private final Rights rights;
  private final Outlet outlet;
  private final Executor loop;
  private final Executor parsers;
  private final Publications publications;
  private boolean hasSaidGoodbye;
  private boolean keepsWill = true;
  private int expirySeconds;

  Dialogue(
      Session session,
      Greeting greeting,
      Rights rights,
      Outlet outlet,
      Executor loop,
      Services services) {
    this.session = session;
    this.greeting = greeting;
    this.rights = rights;
    this.outlet = outlet;
    this.loop = loop;
    parsers = services.parsers();
    publications = new Publications(greeting.clientId(), rights, services.nowMicros());
    expirySeconds = greeting.expirySeconds();
  }

  /** Gives what the next packet must wait for, or throws a {@link Violation}. */
  CompletableFuture<?> handle(MqttMessage packet) {
    switch (packet.fixedHeader().messageType()) {
      case PUBLISH -> {
        var publish = (MqttPublishMessage) packet;
        return session.publish(publications.eventOf(publish), publish.variableHeader().packetId());
      }
      case SUBSCRIBE -> {
        return subscribe((MqttSubscribeMessage) packet);
      }
      case UNSUBSCRIBE -> {
        return unsubscribe((MqttUnsubscribeMessage) packet);
      }
      case PUBACK -> session.onPuback(replyIn(packet).messageId());
      case PUBREC ->
          session.onPubrec(replyIn(packet).messageId(), replyIn(packet).reasonCode() >= 0);
      case PUBREL -> session.onPubrel(replyIn(packet).messageId());
      case PUBCOMP -> session.onPubcomp(replyIn(packet).messageId());
      case PINGREQ -> outlet.pong();
      case DISCONNECT -> onDisconnect(packet);
      default ->
          throw new Violation(
              Reason.PROTOCOL_ERROR,
              "a " + packet.fixedHeader().messageType() + " is out of place");
    }
    return DONE;
  }

  boolean hasSaidGoodbye() {
    return hasSaidGoodbye;
  }

  void onRoom() {
    session.resumeSending();
  }

  void close() {
    session.close(keepsWill, expirySeconds);
  }

  private CompletableFuture<?> subscribe(MqttSubscribeMessage packet) {
    int packetId = packet.variableHeader().messageId();
    Subscribing wanted = Subscribing.of(packet, greeting.clientId());
    CompletableFuture<Void> answered = new CompletableFuture<>();
    if (wanted.where().isEmpty()) {
      subscribe(packetId, wanted.requests(), answered);
      return answered;
    }
    Outcomes.on(
        loop,
        CompletableFuture.supplyAsync(() -> Conditions.parse(wanted.where().get()), parsers),
        condition -> subscribe(packetId, wanted.requests(condition), answered),
        failure -> {
          outlet.suback(
              packetId,
              Collections.nCopies(wanted.requests().size(), SubAck.IMPLEMENTATION_SPECIFIC_ERROR),
              Optional.of(Failures.describe(failure).getMessage()));
          answered.complete(null);
        });
    return answered;
  }

  private void subscribe(int packetId, List<Request> requests, CompletableFuture<Void> answered) {
    session.subscribe(
        requests.stream().filter(this::isAllowed).toList(),
        refusals -> {
          Iterator<Optional<String>> next = refusals.iterator();
          List<SubAck> codes = new ArrayList<>();
          for (Request request : requests) {
            codes.add(isAllowed(request) ? codeOf(request, next.next()) : SubAck.NOT_AUTHORIZED);
          }
          outlet.suback(packetId, codes, refusals.stream().flatMap(Optional::stream).findFirst());
          answered.complete(null);
        });
  }

  private boolean isAllowed(Request request) {
    return rights.allows(
        Grant.Action.SUBSCRIBE, Grant.Kind.TOPIC, request.interest().filter().toString());
  }

  private CompletableFuture<?> unsubscribe(MqttUnsubscribeMessage packet) {
    Properties.check(packet.idAndPropertiesVariableHeader().properties(), Set.of());
    CompletableFuture<Void> answered = new CompletableFuture<>();
    session.unsubscribe(
        packet.payload().topics(),
        existed -> {
          outlet.unsuback(packet.variableHeader().messageId(), existed);
          answered.complete(null);
        });
    return answered;
  }

  private void onDisconnect(MqttMessage packet) {
    requireLengthBefore5(packet, 0);
    var header = (MqttReasonCodeAndPropertiesVariableHeader) packet.variableHeader();
    int expiry =
        new Properties(header.properties(), Set.of(SESSION_EXPIRY_INTERVAL, REASON_STRING))
            .number(SESSION_EXPIRY_INTERVAL)
            .orElse(expirySeconds);
    require(
        expiry == 0 || expirySeconds != 0,
        Reason.PROTOCOL_ERROR,
        "a session that was to end with its connection cannot be prolonged");
    expirySeconds = expiry;
    keepsWill = header.reasonCode() != 0;
    hasSaidGoodbye = true;
  }

  private MqttPubReplyMessageVariableHeader replyIn(MqttMessage packet) {
    requireLengthBefore5(packet, Short.BYTES);
    return (MqttPubReplyMessageVariableHeader) packet.variableHeader();
  }

  /** Netty reads the fields of version 5 in any version. */
  private void requireLengthBefore5(MqttMessage packet, int bytes) {
    require(
        outlet.isVersion5() || packet.fixedHeader().remainingLength() == bytes,
        Reason.MALFORMED_PACKET,
        "a packet is longer than its fields");
  }

  private static SubAck codeOf(Request request, Optional<String> refusal) {
    return refusal.isPresent()
        ? SubAck.QUOTA_EXCEEDED
        : SubAck.valueOf((byte) request.options().getMaxQos());
  }
}
