package dev.strum.engine.connector.kafka;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.collect.Lists;
import com.google.common.collect.Maps;
import com.google.common.hash.Hashing;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;
import org.apache.kafka.common.TopicPartition;

/**
 * The partitions that one source reads, and where it is in each. Which source has a partition
 * follows from its topic and number alone, so a new one needs no agreement.
 */
final class Share {
  /** The offset in a partition that was added later, and is yet to be read. */
  static final long BEGINNING = -1;

  static final long NO_END = Long.MAX_VALUE;

  private static final int HEAD = 2;
  private static final int PER_PLACE = 6;

  /** A bookmark has only numbers, so it knows a topic by a fingerprint of its name. */
  private record Key(long topic, long partition) {
    static Key of(TopicPartition partition) {
      return new Key(
          Hashing.farmHashFingerprint64().hashString(partition.topic(), UTF_8).asLong(),
          partition.partition());
    }
  }

  /** How far one partition has been read. */
  static final class Place {
    long offset = BEGINNING;
    long end = NO_END;
    long watermark = Watermarks.NONE;
    long topicId = TopicIds.UNKNOWN;

    boolean hasEnded() {
      return offset >= end;
    }
  }

  private final long index;
  private final long count;
  private final Map<Key, Place> places = new LinkedHashMap<>();

  Share(long index, long count) {
    this.index = index;
    this.count = count;
  }

  static Share from(List<Long> bookmark) {
    Share share = new Share(bookmark.get(0), bookmark.get(1));
    for (List<Long> saved : Lists.partition(bookmark.subList(HEAD, bookmark.size()), PER_PLACE)) {
      Place place = new Place();
      place.offset = saved.get(2);
      place.end = saved.get(3);
      place.watermark = saved.get(4);
      place.topicId = saved.get(5);
      share.places.put(new Key(saved.get(0), saved.get(1)), place);
    }
    return share;
  }

  List<Long> bookmark() {
    List<Long> bookmark = new ArrayList<>(List.of(index, count));
    places.forEach(
        (key, place) ->
            Collections.addAll(
                bookmark,
                key.topic,
                key.partition,
                place.offset,
                place.end,
                place.watermark,
                place.topicId));
    return bookmark;
  }

  boolean owns(TopicPartition partition) {
    Key key = Key.of(partition);
    return (Math.floorMod(key.topic, count) + key.partition) % count == index;
  }

  Optional<Place> find(TopicPartition partition) {
    return Optional.ofNullable(places.get(Key.of(partition)));
  }

  /** Adds it if need be. */
  Place placeIn(TopicPartition partition) {
    return places.computeIfAbsent(Key.of(partition), any -> new Place());
  }

  /** Forgets all other partitions, and tells whether any of those had yet to end. */
  boolean keepOnly(Set<TopicPartition> partitions) {
    Set<Key> kept = partitions.stream().map(Key::of).collect(Collectors.toSet());
    Map<Key, Place> others = Maps.filterKeys(places, key -> !kept.contains(key));
    boolean wasUnfinished = !others.values().stream().allMatch(Place::hasEnded);
    others.clear();
    return wasUnfinished;
  }

  boolean hasEnded() {
    return places.values().stream().allMatch(Place::hasEnded);
  }
}
