package dev.strum.node.topic;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.topic.ResultTopics;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import io.vertx.core.Context;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.LongSupplier;

/**
 * A node's broker, for clients who may ask for anything, and have a right to some. Any thread may
 * call.
 */
public final class Switchboard {
  /** A message is acknowledged unless its publisher says otherwise. */
  public static final int DEFAULT_QOS = 1;

  public static final int MAX_BATCH_MESSAGES = 100_000;

  final Broker broker;
  final Executor parsers;
  final LongSupplier nowMicros;
  final Allowances allowances;
  private final NamedSubscriptions named;

  /**
   * Takes a broker as it is.
   *
   * @param parsers read conditions, which network threads must not
   * @param queueBytes for the queues of all slow subscribers together
   */
  public Switchboard(Broker broker, Executor parsers, LongSupplier nowMicros, long queueBytes) {
    this.broker = broker;
    this.parsers = parsers;
    this.nowMicros = nowMicros;
    allowances = new Allowances(queueBytes);
    named = new NamedSubscriptions(broker.mailboxes(), parsers);
  }

  /**
   * A client's message.
   *
   * @throws UserException if it may not be published
   */
  public static Event event(String topic, ByteString payload, long qos, boolean retain) {
    if (qos != 0 && qos != 1) {
      throw new UserException(
          UserException.Category.BAD_VALUE,
          "the QoS is 0 or 1, not %d; only MQTT has a QoS of 2".formatted(qos));
    }
    if (ResultTopics.includes(topic)) {
      throw new UserException(UserException.Category.BAD_VALUE, ResultTopics.REFUSAL);
    }
    try {
      return new Event(topic, payload, (int) qos, retain, Event.NEVER, Event.NO_PROPERTIES, "");
    } catch (IllegalArgumentException refusal) {
      throw new UserException(
          payload.size() > Event.MAX_BYTES
              ? UserException.Category.LIMIT_EXCEEDED
              : UserException.Category.BAD_VALUE,
          String.valueOf(refusal.getMessage()));
    }
  }

  /** Throws a {@link UserException} if one request may not have so many messages. */
  public static void checkBatch(int messages) {
    if (messages > MAX_BATCH_MESSAGES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "a batch has %d messages at most; send it in parts".formatted(MAX_BATCH_MESSAGES));
    }
  }

  /**
   * Takes what {@link #event} made, and completes as {@link Broker#publish} does. It publishes none
   * unless the client may publish all.
   */
  public CompletableFuture<Void> publish(Rights rights, List<Event> events) {
    for (Event event : events) {
      if (!rights.mayPublish(event.topic())) {
        throw rights.refusal(new Grant(Grant.Action.PUBLISH, Grant.Kind.TOPIC, event.topic()));
      }
    }
    return broker.publish(events);
  }

  /** Begins to push messages to a client, which is called on the context, and not yet. */
  public Push subscribe(Rights rights, Context context, Push.Terms terms, Push.Client client) {
    Push push = new Push(this, rights, context, terms, client);
    context.runOnContext(unused -> push.start());
    return push;
  }

  public NamedSubscriptions.Shelf named(Rights rights) {
    return named.new Shelf(rights);
  }
}
