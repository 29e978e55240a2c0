package dev.strum.engine.worker;

import dev.strum.columns.Batch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.proto.CatchUp;
import dev.strum.proto.TaskState;
import java.time.Duration;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * A partition that stops at the end of its history, until the whole query has caught up. No
 * checkpoint then covers both old results and new ones, so that only the new are published.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each step leads to the next, or fails the run.
final class HeldSource implements PartitionSource {
  private static final Duration LOOK_INTERVAL = Duration.ofMillis(100);

  private final Run run;
  private final Table stream;
  private final int partition;
  private final PartitionSource source;
  private final Bulletins bulletins;
  private volatile Runnable wake = () -> {};
  private volatile Position limit;

  /** Whether the limit is the end of the history, and not just how far that is known to go. */
  private volatile boolean isAtLastLimit;

  private volatile boolean closed;

  private boolean hasStopped;
  private boolean gaveRows;
  private boolean wasAsked;

  private HeldSource(
      Run run, Table stream, int partition, PartitionSource source, CatchUp.End end) {
    this.run = run;
    this.stream = stream;
    this.partition = partition;
    this.source = source;
    bulletins = new Bulletins(run.workshop.site().catalog());
    limit = new Position(end.getPosition(), end.getWatermark());
    isAtLastLimit = !end.getGrowing();
  }

  /** A task's partition, which is held if the query has a history. */
  static PartitionSource ifNeeded(
      Run run, int task, Table stream, int partition, PartitionSource source) {
    return run.catchUp.getEndsList().stream()
        .filter(end -> end.getTask() == task)
        .<PartitionSource>map(end -> new HeldSource(run, stream, partition, source, end))
        .findAny()
        .orElse(source);
  }

  /** True once, when it has given all its history. */
  boolean hasJustStopped() {
    boolean stops = !hasStopped && isAtLastLimit && position().offset() >= limit.offset();
    hasStopped |= stops;
    return stops;
  }

  void save(TaskState.Builder state) {
    state.setAtHistoryEnd(hasStopped).setHeldBack(gaveRows && !wasAsked);
    wasAsked = false;
  }

  @Override
  public void start(Runnable wake) {
    this.wake = wake;
    source.start(wake);
    look();
  }

  @Override
  public @Nullable Batch poll() {
    source.stopAt(limit);
    Batch rows = source.poll();
    wasAsked = true;
    gaveRows = rows != null;
    return rows;
  }

  @Override
  public void stopAt(Position position) {
    throw new UnsupportedOperationException("it keeps its own limit");
  }

  @Override
  public void preferUpTo(int rows) {
    source.preferUpTo(rows);
  }

  @Override
  public long watermark() {
    return source.watermark();
  }

  @Override
  public Position position() {
    return source.position();
  }

  @Override
  public OptionalLong behindSinceMicros() {
    return source.behindSinceMicros();
  }

  @Override
  public void close() {
    closed = true;
    source.close();
  }

  private void look() {
    run.dependOn(
        run.errands
            .insist(() -> bulletins.find(run.query.target(), 0))
            .thenCompose(
                caughtUp -> {
                  if (caughtUp.isPresent()) {
                    limit = Position.NEVER;
                    wake.run();
                    return CompletableFuture.allOf();
                  }
                  return followUpstream().thenRun(this::lookLater);
                }));
  }

  private void lookLater() {
    if (!closed) {
      run.errands.after(LOOK_INTERVAL, this::look);
    }
  }

  /** All that the stream held before its query was seen not to have caught up is history. */
  private CompletableFuture<Void> followUpstream() {
    if (isAtLastLimit) {
      return CompletableFuture.allOf();
    }
    return run.errands
        .insist(() -> run.workshop.streams().newest(stream))
        .thenCompose(
            newest ->
                run.errands
                    .insist(() -> bulletins.find(stream, partition))
                    .thenAccept(
                        upstream -> {
                          limit =
                              upstream
                                  .map(at -> new Position(at.getLiveFrom(), at.getLiveWatermark()))
                                  .orElse(newest.get(partition));
                          isAtLastLimit = upstream.isPresent();
                          wake.run();
                        }));
  }
}
