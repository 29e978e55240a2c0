package dev.strum.ring.clock;

import dev.strum.proto.TimeAnswer;

/** An answer, with the elapsed time here at which it arrived: the fourth of SNTP's timestamps. */
record Exchange(TimeAnswer answer, long returnedMicros) {
  /** Each timestamp and offset has lost a fraction of a microsecond. */
  private static final long ROUNDING_MICROS = 4;

  /** The time spent on the network, both ways. */
  long roundTripMicros() {
    long heldMicros = answer.getAnsweredMicros() - answer.getReceivedMicros();
    return Math.max(0, returnedMicros - answer.getAskedMicros() - heldMicros);
  }

  /** The answerer's elapsed time less this node's, if both ways took equally long. */
  long elapsedGapMicros() {
    return answer.getAnsweredMicros() - returnedMicros + roundTripMicros() / 2;
  }

  /** The ring's time less this node's elapsed time, on the same assumption. */
  long offsetMicros() {
    return elapsedGapMicros() + answer.getTime().getOffsetMicros();
  }

  /** These hold however the round trip was split between the two ways. */
  Bounds bounds() {
    long errorMicros =
        answer.getTime().getErrorMicros()
            + roundTripMicros() / 2
            + Bounds.driftIn(returnedMicros - answer.getAskedMicros())
            + ROUNDING_MICROS;
    return Bounds.around(returnedMicros, offsetMicros(), errorMicros);
  }
}
