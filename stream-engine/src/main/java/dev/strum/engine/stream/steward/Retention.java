package dev.strum.engine.stream.steward;

import com.google.common.primitives.Longs;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.concurrent.TimeUnit;

/**
 * Frees rows that are older than the stream keeps them, in two steps. Once they <i>expire</i>, new
 * readers begin after them. A while later they are freed, so one that has just begun can go on.
 */
@SuppressWarnings("FutureReturnValueIgnored") // If the term ends first, the next steward trims.
final class Retention {
  private static final Duration GRACE = Duration.ofSeconds(10);
  private static final long MIN_SLACK_MICROS = TimeUnit.MILLISECONDS.toMicros(100);
  private static final long MAX_SLACK_MICROS = TimeUnit.MINUTES.toMicros(10);

  private enum Step {
    EXPIRE,
    FREE
  }

  private final Ledger ledger;
  private final Alarms alarms;

  Retention(Ledger ledger, Alarms alarms) {
    this.ledger = ledger;
    this.alarms = alarms;
  }

  /** How much longer than its retention a row may stay, so that rows expire together. */
  static long slackMicros(long retentionMicros) {
    return Longs.constrainToRange(retentionMicros / 8, MIN_SLACK_MICROS, MAX_SLACK_MICROS);
  }

  /** Takes the steps that are due, and plans the next. It is cheap when none is. */
  void review() {
    ledger.options().retentionMicros().ifPresent(this::expire);
    long oldest = ledger.segments.oldest().getOffset();
    if (oldest > ledger.kept() && ledger.needed() > ledger.kept()) {
      alarms.setIfAbsent(Step.FREE, GRACE, () -> free(oldest));
    }
  }

  /** Follows a change of the stream's retention. */
  void replan() {
    alarms.cancel(Step.EXPIRE);
    review();
  }

  private void expire(long retentionMicros) {
    long beforeMicros = ledger.nowMicros() - retentionMicros;
    if (ledger
        .segments
        .first()
        .filter(first -> first.getLastArrived() < beforeMicros)
        .isPresent()) {
      ledger.segments.expire(beforeMicros, ledger.needed());
    }
    // A segment that is overdue waits for a pin or a settlement, whose request reviews it.
    ledger
        .segments
        .first()
        .map(first -> first.getLastArrived() - beforeMicros)
        .filter(leftMicros -> leftMicros >= 0)
        .map(leftMicros -> Duration.of(leftMicros + MIN_SLACK_MICROS, ChronoUnit.MICROS))
        .ifPresent(left -> alarms.setIfAbsent(Step.EXPIRE, left, this::review));
  }

  private void free(long expired) {
    long start = Math.min(expired, ledger.needed());
    if (start > ledger.kept()) {
      ledger.keepFrom(start);
      ledger.log.awaitDurable(ledger.log.end()).thenRun(() -> ledger.log.trim(start));
    }
    review();
  }
}
