package dev.strum.ring.clock;

import com.google.common.primitives.Doubles;
import dev.strum.proto.RingTime.Backing;
import dev.strum.ring.election.Leadership;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Keeps the ring's time for one epoch. It carries on from the time that the node had as a client,
 * and steers toward the median of the system clocks that vote, in which its own is just one.
 */
final class TimeServer {
  /** Twice what an oscillator may be out by, so that it can always be overcome. */
  static final double MAX_STEERING = 200e-6;

  /** The most that steering changes in a step. Clients' lines follow so gentle a bend closely. */
  private static final double MAX_STEERING_CHANGE = 1e-6;

  /** Steering aims to close the gap to the median in this long. */
  private static final double CORRECTION_MICROS = 200e6;

  /** So many votes outvote any one wild clock. */
  private static final int QUORUM = 3;

  private final Leadership term;
  private Line line;
  private Backing backing;

  /**
   * Takes office.
   *
   * @param inherited absent if this node has no time that it trusts
   */
  TimeServer(Leadership term, @Nullable Estimate inherited, Line systemClock) {
    this.term = term;
    this.backing = inherited == null ? Backing.NONE : inherited.backing();
    Line from = inherited == null ? systemClock : inherited.line();
    long nowMicros = systemClock.atMicros();
    this.line = new Line(nowMicros, from.offsetAt(nowMicros), limit(from.rate(), MAX_STEERING));
  }

  Estimate estimate() {
    Bounds exact = Bounds.around(line.atMicros(), line.offsetMicros(), 0);
    return new Estimate(line, exact, backing, term, 0);
  }

  /**
   * Takes a step, which is due about once a second.
   *
   * @param votes system clocks less this node's elapsed time, its own among them
   * @param alone whether the ring has no other node
   */
  void steer(long elapsedMicros, List<Long> votes, boolean alone) {
    long offsetMicros = line.offsetAt(elapsedMicros);
    List<Long> sorted = votes.stream().sorted().toList();
    long medianMicros = median(sorted, offsetMicros);
    boolean agreed =
        sorted.size() >= QUORUM
            || (sorted.size() == 2 && Estimate.agree(sorted.get(0), sorted.get(1)));
    boolean decisive = agreed || (alone && sorted.size() == 1 && backing != Backing.CONFIRMED);
    boolean near = Estimate.agree(medianMicros, offsetMicros);

    if (decisive && (!near || backing == Backing.NONE)) {
      line = new Line(elapsedMicros, medianMicros, 0);
    } else {
      double wanted =
          near ? limit((medianMicros - offsetMicros) / CORRECTION_MICROS, MAX_STEERING) : 0;
      double rate = line.rate() + limit(wanted - line.rate(), MAX_STEERING_CHANGE);
      line = new Line(elapsedMicros, offsetMicros, rate);
    }
    if (decisive) {
      backing = agreed ? Backing.CONFIRMED : Backing.ONE_CLOCK;
    }
  }

  /** Of two in the middle, the one nearer to the ring's time: their mean might be half wild. */
  private static long median(List<Long> sorted, long offsetMicros) {
    long lower = sorted.get((sorted.size() - 1) / 2);
    long upper = sorted.get(sorted.size() / 2);
    return Math.abs(lower - offsetMicros) <= Math.abs(upper - offsetMicros) ? lower : upper;
  }

  private static double limit(double rate, double most) {
    return Doubles.constrainToRange(rate, -most, most);
  }
}
