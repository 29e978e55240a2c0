package dev.strum.ring.clock;

import dev.strum.proto.RingTime.Backing;
import dev.strum.ring.Host;
import dev.strum.ring.clock.ClockStatus.State;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLong;
import org.jspecify.annotations.Nullable;

/**
 * What readers see: the latest estimate, reached gradually and never going back. The host's thread
 * sets it, and any thread reads it without a lock.
 */
final class Dial {
  /** While it is being corrected, time runs fast or slow by this share. */
  private static final double SLEW_RATE = 0.05;

  /** A larger correction is made at once. */
  private static final long MAX_SLEW_MICROS = 1_000_000;

  /**
   * An estimate, and the way to it.
   *
   * @param leadMicros how far the dial was ahead of the estimate when this was set
   * @param trusted whether readers may see it
   */
  private record Setting(Estimate estimate, long atMicros, long leadMicros, boolean trusted) {
    long offsetAt(long elapsedMicros) {
      long slewedMicros = (long) (Math.max(0, elapsedMicros - atMicros) * SLEW_RATE);
      long leftMicros = Math.max(0, Math.abs(leadMicros) - slewedMicros);
      return estimate.line().offsetAt(elapsedMicros) + Long.signum(leadMicros) * leftMicros;
    }
  }

  private final Host host;
  private final AtomicLong latestReadMicros = new AtomicLong(Long.MIN_VALUE);
  private volatile @Nullable Setting setting;

  Dial(Host host) {
    this.host = host;
  }

  long elapsedMicros() {
    return Math.floorDiv(host.elapsedNanos(), 1000);
  }

  /** This node's system clock less its elapsed time. */
  long systemOffsetMicros() {
    return host.systemMicros() - elapsedMicros();
  }

  @Nullable Estimate estimate() {
    Setting current = setting;
    return current == null ? null : current.estimate;
  }

  boolean isTrusted() {
    Setting current = setting;
    return current != null && current.trusted;
  }

  /** A time with only one clock behind it is shown if this node has no reason to doubt it. */
  void set(Estimate estimate) {
    long elapsedMicros = elapsedMicros();
    long offsetMicros = estimate.line().offsetAt(elapsedMicros);
    Setting old = setting;
    long leadMicros =
        old != null && old.trusted ? old.offsetAt(elapsedMicros) - offsetMicros : Long.MAX_VALUE;
    boolean continues = Math.abs(leadMicros) <= MAX_SLEW_MICROS;
    boolean plausible =
        continues || estimate.stratum() == 0 || Estimate.agree(offsetMicros, systemOffsetMicros());
    boolean trusted =
        estimate.backing() == Backing.CONFIRMED
            || (estimate.backing() == Backing.ONE_CLOCK && plausible);
    setting = new Setting(estimate, elapsedMicros, continues ? leadMicros : 0, trusted);
  }

  OptionalLong read() {
    // Read first, so that a thread that stalls here does not mistake its time for a step back.
    long floorMicros = latestReadMicros.get();
    Setting current = setting;
    if (current == null || !current.trusted) {
      return OptionalLong.empty();
    }
    long elapsedMicros = elapsedMicros();
    long timeMicros = elapsedMicros + current.offsetAt(elapsedMicros);
    if (timeMicros > floorMicros) {
      return OptionalLong.of(latestReadMicros.accumulateAndGet(timeMicros, Math::max));
    }
    return isFarBehind(timeMicros, floorMicros)
        ? OptionalLong.empty()
        : OptionalLong.of(floorMicros);
  }

  ClockStatus status() {
    long floorMicros = latestReadMicros.get();
    Setting current = setting;
    if (current == null || current.estimate.backing() == Backing.NONE) {
      return new ClockStatus(State.SEARCHING, 0, 0, Optional.empty(), 0);
    }
    long elapsedMicros = elapsedMicros();
    long timeMicros = elapsedMicros + current.offsetAt(elapsedMicros);
    State state = State.DISPUTED;
    if (current.trusted && isFarBehind(timeMicros, floorMicros)) {
      state = State.AHEAD;
    } else if (current.trusted) {
      state = State.SYNCHRONISED;
      timeMicros = Math.max(timeMicros, floorMicros);
    }
    return new ClockStatus(
        state,
        timeMicros - host.systemMicros(),
        current.estimate.errorOf(timeMicros - elapsedMicros, elapsedMicros),
        Optional.of(current.estimate.server()),
        current.estimate.stratum());
  }

  /** A reader that is only a little ahead sees time stand still instead. */
  private static boolean isFarBehind(long timeMicros, long floorMicros) {
    return timeMicros + MAX_SLEW_MICROS < floorMicros;
  }
}
