package dev.strum.ring.clock;

import dev.strum.ring.election.Leadership;
import java.util.Optional;

/**
 * How a node's ring time stands. The figures are 0 while it is {@link State#SEARCHING}.
 *
 * @param offsetMicros the ring's time less this node's system clock
 * @param errorBoundMicros the most by which the ring's time as kept here differs from the server's
 * @param stratum how many exchanges away the server is
 */
public record ClockStatus(
    State state,
    long offsetMicros,
    long errorBoundMicros,
    Optional<Leadership> server,
    int stratum) {

  /** Readers get a time only while the node is {@link #SYNCHRONISED}. */
  public enum State {
    /** No server has told this node the time yet. */
    SEARCHING,
    /** The server's system clock and this node's disagree, and there is no third to ask. */
    DISPUTED,
    SYNCHRONISED,
    /**
     * This node's readers have seen a time that proved to be in the future. They get none until the
     * ring's time reaches it, or the node restarts.
     */
    AHEAD
  }
}
