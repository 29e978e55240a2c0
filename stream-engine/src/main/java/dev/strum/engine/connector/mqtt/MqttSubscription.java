package dev.strum.engine.connector.mqtt;

import com.hivemq.client.mqtt.datatypes.MqttQos;
import com.hivemq.client.mqtt.datatypes.MqttTopicFilter;
import com.hivemq.client.mqtt.mqtt5.Mqtt5BlockingClient.Mqtt5Publishes;
import com.hivemq.client.mqtt.mqtt5.message.publish.Mqtt5Publish;
import com.hivemq.client.mqtt.mqtt5.message.subscribe.Mqtt5RetainHandling;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.LiveTime;
import dev.strum.engine.connector.message.MessageReader;
import dev.strum.engine.connector.message.MessageSource;
import dev.strum.engine.plan.Plan;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/**
 * Takes the messages of a session. A lasting query acknowledges each only once a checkpoint covers
 * it, so the broker sends the rest again to whichever node takes up the session.
 *
 * <p>A bookmark is a number that names the session, and how many messages have been taken.
 */
final class MqttSubscription implements MessageSource.Subscription {
  private static final Duration TURN = Duration.ofMillis(200);

  private record Message(Mqtt5Publish publish, long number, Instant arrived) {}

  private final MqttTable table;
  private final InstantSource clock;
  private final boolean isLasting;
  private final long session;
  private final MessageReader<Message> reader;
  private final Link link;
  private final Mqtt5Publishes publishes;
  private final Queue<Message> unsettled = new ConcurrentLinkedQueue<>();
  private long taken;
  private long newestTime = Watermarks.NONE;

  /** Since when it has been connected, and has had no message. */
  private Instant silentSince;

  MqttSubscription(
      MqttTable table,
      Plan.Scan scan,
      List<Long> bookmark,
      boolean isLasting,
      InstantSource clock) {
    this.table = table;
    this.clock = clock;
    this.isLasting = isLasting;
    session = bookmark.get(0);
    taken = bookmark.get(1);
    reader = new MessageReader<>(table.envelope, scan, new Anatomy());
    link = linkTo(table, session);
    publishes = subscribe(table, link, isLasting);
    silentSince = clock.instant();
  }

  static List<Long> newBookmark() {
    return List.of(ThreadLocalRandom.current().nextLong(), 0L);
  }

  /** Leaves the broker with a session that gathers messages from now on. */
  static List<Long> begin(MqttTable table) {
    List<Long> bookmark = newBookmark();
    Link link = linkTo(table, bookmark.get(0));
    subscribe(table, link, true);
    link.close(true);
    return bookmark;
  }

  private static Link linkTo(MqttTable table, long session) {
    return new Link(
        table,
        table.options.text("client-id").orElse("strum" + HexFormat.of().toHexDigits(session)));
  }

  private static Mqtt5Publishes subscribe(MqttTable table, Link link, boolean acknowledgesLater) {
    table.options.required(MqttTable.TOPIC);
    Mqtt5Publishes publishes = link.messages(acknowledgesLater);
    try {
      link.connect();
      for (MqttTopicFilter filter : table.filters) {
        link.await(
            link.client
                .subscribeWith()
                .topicFilter(filter)
                .qos(MqttQos.fromCode(table.qos))
                .retainHandling(Mqtt5RetainHandling.SEND_IF_SUBSCRIPTION_DOES_NOT_EXIST)
                .send());
      }
      return publishes;
    } catch (UserException | IllegalArgumentException e) {
      link.close(true);
      throw e instanceof UserException known ? known : table.failure(e);
    }
  }

  @Override
  public MessageSource.Parcel next() throws InterruptedException {
    List<Message> messages = new ArrayList<>();
    Optional<Mqtt5Publish> next;
    do {
      next = publishes.receive(TURN.toMillis(), TimeUnit.MILLISECONDS);
    } while (next.isEmpty() && !isIdle());
    Instant now = clock.instant();
    for (;
        next.isPresent();
        next = messages.size() < Batch.TARGET_ROWS ? publishes.receiveNow() : Optional.empty()) {
      messages.add(new Message(next.get(), taken++, now));
      silentSince = now;
    }
    if (isLasting) {
      unsettled.addAll(messages);
    }
    MessageReader.Read read = reader.read(messages);
    return new MessageSource.Parcel(
        read, watermark(read, messages.isEmpty(), now), List.of(session, taken));
  }

  @Override
  public void settle(List<Long> bookmark) {
    for (Message first = unsettled.peek();
        first != null && first.number < bookmark.get(1);
        first = unsettled.peek()) {
      unsettled.remove().publish.acknowledge();
    }
  }

  @Override
  public void close() {
    link.close(isLasting || table.options.text("client-id").isPresent());
  }

  private boolean isIdle() {
    Instant now = clock.instant();
    if (!link.client.getState().isConnected()) {
      silentSince = now;
    }
    return table.idleTimeout.filter(timeout -> now.isAfter(silentSince.plus(timeout))).isPresent();
  }

  private long watermark(MessageReader.Read read, boolean isIdle, Instant now) {
    if (table.table.eventTime().isEmpty()) {
      return Watermarks.NONE;
    }
    long nowMicros = ChronoUnit.MICROS.between(Instant.EPOCH, now);
    newestTime =
        Math.max(
            newestTime,
            isIdle ? nowMicros : LiveTime.newest(read.times(), 0, read.rows().size(), nowMicros));
    return LiveTime.watermark(newestTime, table.table.eventTime().get().delayMicros(), nowMicros);
  }

  private static final class Anatomy implements MessageReader.Anatomy<Message> {
    @Override
    public byte @Nullable [] key(Message message) {
      return null;
    }

    @Override
    public byte[] value(Message message) {
      return message.publish.getPayloadAsBytes();
    }

    @Override
    public Object metadata(Message message, String key) {
      return switch (key) {
        case MqttTable.TOPIC -> message.publish.getTopic().toString();
        case "qos" -> message.publish.getQos().getCode();
        case "retained" -> message.publish.isRetain();
        case "timestamp" -> message.arrived;
        default -> throw new IllegalArgumentException(key);
      };
    }

    @Override
    public String name(Message message) {
      return "message on " + message.publish.getTopic();
    }

    @Override
    public long position(Message message) {
      return message.number;
    }
  }
}
