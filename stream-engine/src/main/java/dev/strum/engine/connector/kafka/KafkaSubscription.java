package dev.strum.engine.connector.kafka;

import static java.util.stream.Collectors.toSet;

import com.google.common.collect.Comparators;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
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
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.kafka.clients.consumer.CloseOptions;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.ConsumerRecords;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.consumer.OffsetOutOfRangeException;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.errors.InterruptException;
import org.apache.kafka.common.errors.RetriableException;
import org.apache.kafka.common.errors.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * Reads one share of a table's partitions. Each has a watermark of its own, and the least of them
 * is the source's, so no row is late for having been fetched after another partition's.
 */
final class KafkaSubscription implements MessageSource.Subscription {
  /** The longest that it waits for the broker, while it has other things to see to. */
  private static final Duration TURN = Duration.ofMillis(200);

  private static final Duration BETWEEN_IDLE_CHECKS = Duration.ofSeconds(1);

  /** A partition that is being read. */
  private static final class Lane {
    final Share.Place place;
    long newestTime = Watermarks.NONE;
    Instant heard;

    Lane(Share.Place place, Instant heard) {
      this.place = place;
      this.heard = heard;
    }
  }

  /** The messages of one lane among those of a poll end at an index. */
  private record Stretch(Lane lane, int end) {}

  private final KafkaTable table;
  private final Consumer<byte[], byte[]> consumer;
  private final TopicIds topicIds;
  private final MessageReader<ConsumerRecord<byte[], byte[]>> reader;
  private final Share share;
  private final InstantSource clock;
  private final Map<TopicPartition, Lane> lanes = new HashMap<>();

  /** Keeps the time as an empty partition would, while no topic gives this source one. */
  private final Lane vacancy;

  private final AtomicReference<@Nullable List<Long>> settled = new AtomicReference<>();
  private List<Long> given = List.of();
  private List<Long> committed = List.of();
  private Instant discoveryDue = Instant.MIN;
  private Instant idleCheckDue = Instant.MIN;

  private KafkaSubscription(
      KafkaTable table, Plan.Scan scan, List<Long> bookmark, InstantSource clock) {
    this.table = table;
    this.clock = clock;
    share = Share.from(bookmark);
    vacancy = new Lane(new Share.Place(), clock.instant());
    reader = new MessageReader<>(table.envelope, scan, new RecordAnatomy());
    boolean looksAgain = !table.discoveryInterval.isZero();
    consumer =
        Clients.consumer(
            table,
            looksAgain
                ? Map.of("metadata.max.age.ms", Long.toString(table.discoveryInterval.toMillis()))
                : Map.of());
    topicIds = new TopicIds(table);
  }

  static MessageSource.Subscription open(
      KafkaTable table, Plan.Scan scan, List<Long> bookmark, InstantSource clock) {
    try {
      return new KafkaSubscription(table, scan, bookmark, clock);
    } catch (KafkaException e) {
      throw table.failure(e);
    }
  }

  @Override
  public MessageSource.Parcel next() throws InterruptedException {
    try {
      long before = watermark();
      while (true) {
        discover();
        commitSettled();
        MessageReader.Read read = poll();
        followClockWhereIdle();
        List<Long> bookmark = share.bookmark();
        if (!bookmark.equals(given) || watermark() > before) {
          given = bookmark;
          return new MessageSource.Parcel(read, watermark(), bookmark);
        }
      }
    } catch (InterruptException e) {
      throw new InterruptedException();
    } catch (OffsetOutOfRangeException e) {
      throw table.options.error(
          "Kafka does not have the offsets %s, perhaps for its retention. To go on without those messages, set '%sauto.offset.reset'"
              .formatted(e.offsetOutOfRangePartitions(), ClientProperties.PREFIX));
    } catch (KafkaException e) {
      throw table.failure(e);
    }
  }

  @Override
  public void settle(List<Long> bookmark) {
    settled.set(bookmark);
  }

  @Override
  public void close() {
    boolean unused = Thread.interrupted();
    try (topicIds) {
      consumer.close(CloseOptions.timeout(TURN));
    }
  }

  private MessageReader.Read poll() throws InterruptedException {
    if (lanes.isEmpty() || hasEnded()) {
      Thread.sleep(hasEnded() ? 0 : TURN.toMillis());
      return reader.read(List.of());
    }
    ConsumerRecords<byte[], byte[]> records = consumer.poll(TURN);
    List<ConsumerRecord<byte[], byte[]>> messages = new ArrayList<>(records.count());
    List<Stretch> stretches = new ArrayList<>();
    records
        .nextOffsets()
        .forEach(
            (partition, next) -> {
              Lane lane = Objects.requireNonNull(lanes.get(partition));
              List<ConsumerRecord<byte[], byte[]>> some = records.records(partition);
              lane.place.offset = Math.min(next.offset(), lane.place.end);
              if (lane.place.hasEnded()) {
                consumer.pause(List.of(partition));
                some = some.stream().filter(record -> record.offset() < lane.place.end).toList();
              }
              messages.addAll(some);
              stretches.add(new Stretch(lane, messages.size()));
            });
    MessageReader.Read read = reader.read(messages);
    table.table.eventTime().ifPresent(time -> advance(stretches, read, time.delayMicros()));
    return read;
  }

  private void advance(List<Stretch> stretches, MessageReader.Read read, long delayMicros) {
    Instant now = clock.instant();
    int row = 0;
    for (Stretch stretch : stretches) {
      int from = row;
      while (row < read.messages().length && read.messages()[row] < stretch.end) {
        row++;
      }
      Lane lane = stretch.lane;
      if (row > from) {
        lane.heard = now;
        lane.newestTime =
            Math.max(lane.newestTime, LiveTime.newest(read.times(), from, row, micros(now)));
        raise(lane, LiveTime.watermark(lane.newestTime, delayMicros, micros(now)));
      }
    }
  }

  /** Only the broker can tell a silent partition from one that is out of reach, or far behind. */
  private void followClockWhereIdle() {
    Instant now = clock.instant();
    if (table.idleTimeout.isEmpty()
        || table.table.eventTime().isEmpty()
        || now.isBefore(idleCheckDue)) {
      return;
    }
    idleCheckDue = now.plus(Comparators.min(BETWEEN_IDLE_CHECKS, table.idleTimeout.get()));
    Instant silentSince = now.minus(table.idleTimeout.get());
    Map<TopicPartition, Lane> silent =
        Maps.filterValues(lanes, lane -> lane.heard.isBefore(silentSince));
    try {
      Map<TopicPartition, Long> ends =
          consumer.endOffsets(Set.copyOf(silent.keySet()), BETWEEN_IDLE_CHECKS);
      silent.forEach(
          (partition, lane) -> {
            if (consumer.position(partition, TURN) >= ends.getOrDefault(partition, Share.NO_END)) {
              followClock(lane, now);
            }
          });
    } catch (TimeoutException away) {
      // Time stands still until the broker is back.
    }
  }

  /** Takes a time at which the broker had no partitions but the lanes'. */
  private void followClockIfVacant(Instant listed) {
    if (!lanes.isEmpty()) {
      vacancy.heard = listed;
    } else if (table.idleTimeout.map(vacancy.heard::plus).filter(listed::isAfter).isPresent()) {
      followClock(vacancy, listed);
    }
  }

  private void followClock(Lane lane, Instant now) {
    table.table.eventTime().ifPresent(time -> raise(lane, micros(now) - time.delayMicros()));
  }

  private long watermark() {
    if (hasEnded()) {
      return Watermarks.END;
    }
    return lanes.values().stream()
        .filter(lane -> !lane.place.hasEnded())
        .mapToLong(lane -> lane.place.watermark)
        .min()
        .orElse(vacancy.place.watermark);
  }

  private boolean hasEnded() {
    return table.range.end.isPresent() && share.hasEnded();
  }

  private void discover() throws InterruptedException {
    Instant asked = clock.instant();
    if (asked.isBefore(discoveryDue)) {
      return;
    }
    boolean isFirst = discoveryDue.equals(Instant.MIN);
    try {
      Duration patience = isFirst ? Clients.PATIENCE : BETWEEN_IDLE_CHECKS;
      assign(ownPartitions(patience));
      refuseNamesakes(patience);
      followClockIfVacant(asked);
    } catch (TimeoutException away) {
      if (isFirst) {
        throw away;
      }
    }
    discoveryDue =
        table.discoveryInterval.isZero()
            ? Instant.MAX
            : clock.instant().plus(table.discoveryInterval);
  }

  private Set<TopicPartition> ownPartitions(Duration patience) {
    boolean takesNew = table.range.end.isEmpty() && !table.discoveryInterval.isZero();
    Set<TopicPartition> own = new LinkedHashSet<>(Clients.partitions(table, consumer, patience));
    own.removeIf(partition -> takesNew ? !share.owns(partition) : share.find(partition).isEmpty());
    for (TopicPartition partition : lanes.keySet()) {
      // A listing also leaves out a topic that is forbidden, or that its broker has yet to hear of.
      if (!own.contains(partition)
          && consumer.partitionsFor(partition.topic(), patience).size() > partition.partition()) {
        own.add(partition);
      }
    }
    return own;
  }

  /** An endless table with a pattern lets a deleted topic go, and reads its namesake afresh. */
  private void assign(Set<TopicPartition> found) {
    boolean hasLostUnfinished = share.keepOnly(found);
    if (hasLostUnfinished && (table.pattern.isEmpty() || table.range.end.isPresent())) {
      throw table.options.error(
          "Kafka no longer has all the partitions of %s that were being read"
              .formatted(table.pattern.map(Object::toString).orElseGet(table.topics::toString)));
    }
    if (found.equals(lanes.keySet())) {
      return;
    }
    lanes.keySet().retainAll(found);
    consumer.assign(found);
    for (TopicPartition partition : List.copyOf(Sets.difference(found, lanes.keySet()))) {
      Share.Place place = share.placeIn(partition);
      lanes.put(partition, new Lane(place, clock.instant()));
      if (place.offset == Share.BEGINNING) {
        consumer.seekToBeginning(List.of(partition));
      } else {
        consumer.seek(partition, place.offset);
      }
      if (place.hasEnded()) {
        consumer.pause(List.of(partition));
      }
    }
  }

  /** Some of a namesake may have been read by now, so to begin it afresh could repeat rows. */
  private void refuseNamesakes(Duration patience) throws InterruptedException {
    Map<TopicPartition, Lane> unfinished = Maps.filterValues(lanes, lane -> !lane.place.hasEnded());
    Map<String, Long> ids =
        topicIds.of(
            unfinished.keySet().stream().map(TopicPartition::topic).collect(toSet()), patience);
    unfinished.forEach(
        (partition, lane) -> {
          long id = ids.getOrDefault(partition.topic(), TopicIds.UNKNOWN);
          if (lane.place.topicId == TopicIds.UNKNOWN) {
            lane.place.topicId = id;
          } else if (id != TopicIds.UNKNOWN && id != lane.place.topicId) {
            throw table.options.error(
                "topic '%s' has been deleted and made again, so its offsets no longer hold"
                    .formatted(partition.topic()));
          }
        });
  }

  /**
   * A group's offsets are for those who watch its lag, and for later queries. Recovery needs none.
   */
  private void commitSettled() {
    List<Long> bookmark = settled.get();
    if (bookmark == null
        || bookmark.equals(committed)
        || !table.properties.containsKey("group.id")) {
      return;
    }
    committed = bookmark;
    Share saved = Share.from(bookmark);
    Map<TopicPartition, OffsetAndMetadata> offsets = new HashMap<>();
    for (TopicPartition partition : lanes.keySet()) {
      saved
          .find(partition)
          .filter(place -> place.offset != Share.BEGINNING)
          .ifPresent(place -> offsets.put(partition, new OffsetAndMetadata(place.offset)));
    }
    consumer.commitAsync(
        offsets,
        (done, failure) -> {
          if (failure instanceof RetriableException) {
            committed = List.of();
          }
        });
  }

  private static void raise(Lane lane, long watermark) {
    lane.place.watermark = Math.max(lane.place.watermark, watermark);
  }

  private static long micros(Instant time) {
    return ChronoUnit.MICROS.between(Instant.EPOCH, time);
  }
}
