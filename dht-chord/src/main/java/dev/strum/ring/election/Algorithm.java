package dev.strum.ring.election;

import dev.strum.proto.RoundInfo.Method;
import java.util.Arrays;
import java.util.Optional;
import java.util.function.Function;

/** The ways to elect. */
public enum Algorithm {
  BULLY(Method.BULLY, BullyElection::new),
  RING(Method.RING, RingElection::new),
  RANDOM(Method.RANDOM, RandomElection::new),
  PRIORITY(Method.PRIORITY, PriorityElection::new);

  private final Method method;

  @SuppressWarnings("ImmutableEnumChecker") // A constructor holds no state.
  private final Function<Round, Election> constructor;

  Algorithm(Method method, Function<Round, Election> constructor) {
    this.method = method;
    this.constructor = constructor;
  }

  public Election in(Round round) {
    return constructor.apply(round);
  }

  Method method() {
    return method;
  }

  /** Empty for one that only a newer version knows. */
  static Optional<Algorithm> of(Method method) {
    return Arrays.stream(values()).filter(algorithm -> algorithm.method == method).findAny();
  }
}
