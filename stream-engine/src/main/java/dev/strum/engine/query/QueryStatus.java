package dev.strum.engine.query;

import dev.strum.engine.state.KeyGroups;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/**
 * How a query is doing, as of its last checkpoint.
 *
 * @param coordinator a node's name
 * @param lag how long the oldest row that it has yet to read has been stored
 * @param waitingFor why nothing is coming out, in words
 */
public record QueryStatus(
    State state,
    Optional<String> coordinator,
    long epoch,
    long watermark,
    Duration lag,
    long lateRows,
    long stateBytes,
    Optional<String> waitingFor,
    List<Task> tasks) {

  /** The same, but waiting for this. */
  public QueryStatus waitingFor(String cause) {
    return new QueryStatus(
        state, coordinator, epoch, watermark, lag, lateRows, stateBytes, Optional.of(cause), tasks);
  }

  /** Where a query is in its life. */
  public enum State {
    STARTING,
    RUNNING,
    RECOVERING,
    /** Its tasks fail, and are tried again and again. */
    FAILING,
    FINISHED,
    DROPPING
  }

  /** A task, with its key groups unless it has no keys. */
  public record Task(
      int task, int stage, String node, Optional<KeyGroups> groups, long stateBytes) {}
}
