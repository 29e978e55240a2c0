package dev.strum.ring.clock;

import com.google.common.primitives.Doubles;
import dev.strum.proto.RingTime;
import dev.strum.ring.Peer;
import dev.strum.ring.election.Leadership;
import java.util.ArrayDeque;
import java.util.Deque;
import org.jspecify.annotations.Nullable;

/**
 * Makes an estimate from the latest exchanges. Its bounds are what all of them allow. Its line is
 * fitted to them, trusting most those with the shortest round trips, which had least room to be
 * lopsided.
 */
final class Filter {
  private static final int MAX_EXCHANGES = 32;

  /** How wrong even the quickest exchange is expected to be. */
  private static final double LEAST_NOISE_MICROS = 150;

  /** A likely rate. It keeps a few close exchanges from suggesting a wild one. */
  private static final double USUAL_RATE = 100e-6;

  private final Deque<Exchange> exchanges = new ArrayDeque<>();

  Estimate add(Exchange exchange, @Nullable Estimate before) {
    RingTime time = exchange.answer().getTime();
    Bounds bounds = exchange.bounds();
    if (before != null) {
      Bounds both = before.bounds().intersect(bounds);
      if (both.isEmpty()) {
        // The ring's time has stepped, or this machine has slept.
        exchanges.clear();
      } else if (before.server().epoch() == time.getEpoch()) {
        bounds = both;
      }
    }
    if (exchanges.size() == MAX_EXCHANGES) {
      exchanges.removeFirst();
    }
    exchanges.addLast(exchange);
    var server = new Leadership(Peer.from(time.getServer()), time.getEpoch());
    return new Estimate(fit(bounds), bounds, time.getBacking(), server, time.getStratum() + 1);
  }

  int size() {
    return exchanges.size();
  }

  void clear() {
    exchanges.clear();
  }

  /** Weighted least squares, in terms relative to the bounds, where doubles are exact enough. */
  private Line fit(Bounds bounds) {
    long quickestMicros = exchanges.stream().mapToLong(Exchange::roundTripMicros).min().orElse(0);
    double weights = 0;
    double sumX = 0;
    double sumY = 0;
    double sumXx = 0;
    double sumXy = 0;
    for (Exchange exchange : exchanges) {
      double noiseMicros = LEAST_NOISE_MICROS + (exchange.roundTripMicros() - quickestMicros) / 4.0;
      double weight = 1 / (noiseMicros * noiseMicros);
      double x = (double) (exchange.returnedMicros() - bounds.atMicros());
      double y = (double) (exchange.offsetMicros() - bounds.lowMicros());
      weights += weight;
      sumX += weight * x;
      sumY += weight * y;
      sumXx += weight * x * x;
      sumXy += weight * x * y;
    }
    double spread = sumXx - sumX * sumX / weights + 1 / (USUAL_RATE * USUAL_RATE);
    double slope = (sumXy - sumX * sumY / weights) / spread;
    double rate = Doubles.constrainToRange(slope, -Bounds.MAX_RATE, Bounds.MAX_RATE);
    long offsetMicros = bounds.lowMicros() + Math.round((sumY - rate * sumX) / weights);
    return new Line(bounds.atMicros(), bounds.clamp(offsetMicros), rate);
  }
}
