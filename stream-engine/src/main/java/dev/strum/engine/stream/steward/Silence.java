package dev.strum.engine.stream.steward;

import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.LiveTime;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.format.EventTimes;
import dev.strum.proto.stream.Progress;
import dev.strum.proto.stream.Request;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/**
 * Moves the time of a partition that has no rows: after the other partitions if those have some,
 * and after the clock if none has and the stream has an idle timeout.
 *
 * <p>Each partition tells the others of its own rows' progress, until they have followed it. A
 * stream that is wholly silent thus sends nothing.
 */
@SuppressWarnings("FutureReturnValueIgnored") // What is not heard is told again.
final class Silence {
  private static final long QUIET_MICROS = TimeUnit.SECONDS.toMicros(1);
  private static final Duration TELLING_INTERVAL = Duration.ofMillis(500);

  /** How lately another partition must have had rows, by what it has told, to count as busy. */
  private static final long BUSY_MICROS = TimeUnit.SECONDS.toMicros(2);

  /** The time that rows which a failover held up are given to arrive. */
  private static final long FAILOVER_MICROS = TimeUnit.SECONDS.toMicros(3);

  private static final class Sibling {
    Progress heard = Progress.getDefaultInstance();
    long followed = Watermarks.NONE;
    long toldActiveMicros;
    boolean beingTold;
  }

  private final Ledger ledger;
  private final Alarms alarms;
  private final Partition self;
  private final Partitions partitions;
  private final Executor host;
  private final Map<Integer, Sibling> siblings = new TreeMap<>();
  private final long steadyMicros;
  private long activeMicros;

  Silence(Ledger ledger, Alarms alarms, Partition self, Partitions partitions, Executor host) {
    this.ledger = ledger;
    this.alarms = alarms;
    this.self = self;
    this.partitions = partitions;
    this.host = host;
    steadyMicros = ledger.nowMicros() + (ledger.log.end() > 0 ? FAILOVER_MICROS : 0);
    if (ledger.stream().eventTime().isPresent()) {
      IntStream.range(0, ledger.options().partitions())
          .filter(index -> index != self.index())
          .forEach(index -> siblings.put(index, new Sibling()));
    }
    planTelling();
  }

  void noteActivity() {
    activeMicros = ledger.nowMicros();
    planTelling();
  }

  /** Since when the whole stream has had no rows, as far as is known. A load is no silence. */
  long sinceMicros() {
    long since = ledger.time.holders().isEmpty() ? ownSinceMicros() : ledger.nowMicros();
    for (Sibling sibling : siblings.values()) {
      since = Math.max(since, sibling.heard.getActive());
    }
    return since;
  }

  /** The stream's idle timeout, if its time may follow the clock. */
  Optional<Long> timeoutMicros() {
    return ledger.options().idleTimeoutMicros().filter(micros -> keepsOwnTime());
  }

  void followClock() {
    long now = ledger.nowMicros();
    if (timeoutMicros().filter(micros -> now - sinceMicros() >= micros).isPresent()) {
      ledger.advance(EventTimes.idleWatermark(ledger.stream(), now));
    }
  }

  /** Follows the slowest of the busy partitions, or the teller if none is busy. */
  void hear(Progress progress) {
    Sibling teller = siblings.get(progress.getPartition());
    if (teller != null && progress.getActive() >= teller.heard.getActive()) {
      teller.heard = progress;
    }
    long now = ledger.nowMicros();
    boolean quiet =
        now - ownSinceMicros() >= QUIET_MICROS && ledger.log.durableEnd() == ledger.log.end();
    if (quiet && keepsOwnTime()) {
      ledger.advance(
          siblings.values().stream()
              .filter(sibling -> now - sibling.heard.getActive() < BUSY_MICROS)
              .mapToLong(sibling -> sibling.heard.getWatermark())
              .min()
              .orElse(progress.getWatermark()));
    }
  }

  /** What a teller need not tell again. */
  long followed() {
    return ledger.time.isEnding() ? Watermarks.END : ledger.time.wanted();
  }

  private boolean keepsOwnTime() {
    return ledger.stream().eventTime().isPresent() && ledger.options().owner().isEmpty();
  }

  private long ownSinceMicros() {
    return Math.max(steadyMicros, activeMicros);
  }

  /** The share of the watermark that comes from this partition's own rows. */
  private long ownWatermark() {
    Optional<Table.EventTime> declared = ledger.stream().eventTime().filter(time -> keepsOwnTime());
    return declared
        .map(
            time ->
                LiveTime.watermark(ledger.time.newest(), time.delayMicros(), ledger.nowMicros()))
        .map(watermark -> Math.min(watermark, ledger.time.wanted()))
        .orElse(Watermarks.NONE);
  }

  private boolean isBehind(Sibling sibling) {
    return sibling.followed < ownWatermark() || sibling.toldActiveMicros < activeMicros;
  }

  private void planTelling() {
    if (!siblings.isEmpty() && siblings.values().stream().anyMatch(this::isBehind)) {
      alarms.setIfAbsent(this, TELLING_INTERVAL, this::tell);
    }
  }

  private void tell() {
    Progress progress =
        Progress.newBuilder()
            .setPartition(self.index())
            .setWatermark(ownWatermark())
            .setActive(activeMicros)
            .build();
    siblings.forEach(
        (index, sibling) -> {
          if (!sibling.beingTold && isBehind(sibling)) {
            tell(index, sibling, progress);
          }
        });
    planTelling();
  }

  private void tell(int index, Sibling sibling, Progress progress) {
    sibling.beingTold = true;
    partitions
        .ask(self.sibling(index), Request.newBuilder().setProgress(progress).build())
        .whenCompleteAsync(
            (answer, failure) -> {
              sibling.beingTold = false;
              if (failure == null) {
                sibling.followed = answer.getFollowed();
                sibling.toldActiveMicros = progress.getActive();
              }
            },
            host);
  }
}
