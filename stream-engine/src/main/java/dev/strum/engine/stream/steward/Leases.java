package dev.strum.engine.stream.steward;

import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.Timestamps;
import dev.strum.engine.stream.access.Refusals;
import dev.strum.proto.stream.Lease;
import dev.strum.proto.stream.Refusal;
import java.time.Duration;
import java.util.Optional;
import java.util.OptionalLong;

/** The holds of loads. Each lapses unless it is renewed, and a new term renews them all. */
final class Leases {
  static final Duration TERM = Duration.ofSeconds(20);
  private static final int MAX_LOADS = 1_000;

  private final Ledger ledger;
  private final Alarms alarms;
  private final Runnable onLapse;

  Leases(Ledger ledger, Alarms alarms, Runnable onLapse) {
    this.ledger = ledger;
    this.alarms = alarms;
    this.onLapse = onLapse;
    ledger.time.holders().forEach(this::renew);
  }

  Optional<Refusal> handle(Lease lease) {
    ByteString sender = lease.getHold().getSender();
    long watermark = lease.getHold().getWatermark();
    OptionalLong held = ledger.time.holdOf(sender);
    if (held.isEmpty() && !lease.getBegins()) {
      return Optional.empty();
    }
    Optional<Refusal> refusal = held.isEmpty() ? refuseToBegin(lease) : Optional.empty();
    if (refusal.isEmpty()) {
      if (held.isEmpty() || watermark > held.getAsLong()) {
        ledger.hold(sender, watermark);
      }
      renew(sender);
    }
    return refusal;
  }

  void renew(ByteString sender) {
    if (ledger.time.holdOf(sender).isEmpty()) {
      alarms.cancel(sender);
      return;
    }
    alarms.set(
        sender,
        TERM,
        () -> {
          ledger.hold(sender, Watermarks.END);
          onLapse.run();
        });
  }

  /** Refuses a load that has a row of this time, if that would be late. */
  Optional<Refusal> refuseBehind(long earliest) {
    long watermark = ledger.time.watermark();
    return earliest >= watermark
        ? Optional.empty()
        : Optional.of(
            Refusals.invalid(
                ("the load has rows from %s, behind the watermark of stream %s, which is at %s;"
                        + " to store them as late rows, backfill them (strum ingest --backfill)")
                    .formatted(text(earliest), ledger.stream().name(), text(watermark))));
  }

  Refusal ended() {
    return Refusals.invalid("stream %s has ended".formatted(ledger.stream().name()));
  }

  private Optional<Refusal> refuseToBegin(Lease lease) {
    if (ledger.time.isEnding()) {
      return Optional.of(ended());
    }
    if (ledger.time.holders().size() >= MAX_LOADS) {
      return Optional.of(
          Refusals.invalid(
              "stream %s has %d loads under way, which is the most"
                  .formatted(ledger.stream().name(), MAX_LOADS)));
    }
    long earliest = lease.getHold().getWatermark();
    return lease.getBackfill() || earliest == Watermarks.NONE
        ? Optional.empty()
        : refuseBehind(earliest);
  }

  private static String text(long micros) {
    return Timestamps.format(micros, micros % 1000 == 0 ? 3 : Type.MAX_TIMESTAMP_PRECISION);
  }
}
