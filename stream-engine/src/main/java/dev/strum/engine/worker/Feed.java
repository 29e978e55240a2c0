package dev.strum.engine.worker;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.task.FixedSource;
import dev.strum.engine.task.Source;
import dev.strum.proto.TaskState;
import dev.strum.proto.TasksSaved;
import java.util.List;
import java.util.OptionalLong;
import org.jspecify.annotations.Nullable;

/**
 * A lasting task's source, going on from a checkpoint. A stream resumes at its offset. Rows that
 * have an end and no offsets, such as a file's, are all read before the first checkpoint. An
 * endless outside table goes on from its bookmark, or else with whatever it gives next.
 */
final class Feed implements Source {
  private final Run run;
  private final Source source;
  private final boolean bounded;
  private @Nullable Shedder shedder;
  private long watermark;
  private long rowsSinceSaved;
  private boolean wasBehindWhenSaved;
  private List<Long> savedBookmark = List.of();

  /** The checkpoint that will cover what is read now. */
  private long checkpoint;

  private Feed(Run run, Source source, boolean bounded, long watermark, long checkpoint) {
    this.run = run;
    this.source = source;
    this.bounded = bounded;
    this.watermark = watermark;
    this.checkpoint = checkpoint;
  }

  /**
   * Takes the task's share of its table, and the checkpoint that will cover what it reads first.
   */
  static Feed open(Run run, int share, TaskState saved, long checkpoint, Rejects rejects) {
    Stage.Origin origin = run.query.stages().get(saved.getStage()).origin();
    long watermark = saved.getInputWatermark();
    Source source;
    boolean bounded = false;
    if (!(origin instanceof Stage.Read read)) {
      source = new FixedSource((Stage.Fixed) origin);
      bounded = true;
    } else if (read.scan().table().isStream()) {
      PartitionSource partition =
          run.workshop
              .streams()
              .follow(
                  read.scan(),
                  share,
                  new Position(saved.getPosition(), watermark),
                  new Reading(false, run.query.idleTimeout()));
      source =
          run.cues.isUnderstudy()
              ? new CuedSource(run.cues, saved.getTask(), partition)
              : HeldSource.ifNeeded(run, saved.getTask(), read.scan().table(), share, partition);
    } else {
      var connector = run.workshop.connectors().apply(read.scan().table());
      source =
          new OutsideSource(
              connector,
              read.scan(),
              read.timed() || run.query.timed(),
              saved.getBookmarkList(),
              run.workshop.site().nowMicros(),
              rejects);
      bounded = connector.isBounded(read.scan().table());
    }
    Feed feed = new Feed(run, source, bounded, watermark, checkpoint);
    if (!bounded
        && !run.query.stages().get(saved.getStage()).readsReference()
        && run.query.shedding().isPresent()
        && !run.cues.isUnderstudy()) {
      long seed = checkpoint * Integer.MAX_VALUE + saved.getTask();
      feed.shedder =
          new Shedder(run, run.query.shedding().get(), saved.getStage(), (Stage.Read) origin, seed);
    }
    return feed;
  }

  @Override
  public void start(Runnable wake) {
    if (watermark != Watermarks.END) {
      source.start(wake);
    }
  }

  @Override
  public @Nullable Batch poll() {
    if (watermark == Watermarks.END) {
      return null;
    }
    Batch batch = source.poll();
    long before = watermark;
    watermark = Math.max(watermark, source.watermark());
    if (batch != null || watermark > before) {
      run.want(checkpoint, false);
    }
    if (source instanceof HeldSource held && held.hasJustStopped()) {
      run.want(checkpoint, true);
    }
    if (wasBehindWhenSaved && behindSinceMicros().isEmpty()) {
      wasBehindWhenSaved = false;
      run.caughtUp(checkpoint);
    }
    if (batch == null) {
      return null;
    }
    rowsSinceSaved += batch.size();
    Batch rows = batch.watermark() >= before ? batch : batch.withWatermark(before);
    return shedder == null ? rows : shedder.sample(rows, behindSinceMicros());
  }

  @Override
  public void preferUpTo(int rows) {
    source.preferUpTo(rows);
  }

  @Override
  public long watermark() {
    return watermark;
  }

  @Override
  public void holdBack() {
    if (shedder != null) {
      shedder.excuseWait();
    }
  }

  @Override
  public boolean isUrgent() {
    return run.cues.isUrgent();
  }

  @Override
  public boolean canResume() {
    return !bounded || watermark == Watermarks.END;
  }

  void save(long saved, TaskState.Builder state, TasksSaved.Builder report) {
    checkpoint = saved + 1;
    wasBehindWhenSaved = behindSinceMicros().isPresent();
    state.addAllBookmark(source.bookmark());
    settleUpTo(state.getBookmarkList());
    if (source instanceof HeldSource held) {
      held.save(state);
    }
    if (source instanceof PartitionSource partition) {
      state.setPosition(partition.position().offset());
    }
    if (!bounded) {
      long now = run.workshop.site().nowMicros().getAsLong();
      report.setLagMicros(Math.max(0, now - behindSinceMicros().orElse(now)));
      var load = state.getLoadBuilder().setRows(rowsSinceSaved).setLagMicros(report.getLagMicros());
      rowsSinceSaved = 0;
      if (shedder != null) {
        shedder.save(watermark, load);
      }
    }
  }

  @Override
  public void close() {
    source.close();
  }

  /** A checkpoint shows that the one before is committed, so a source that moved needs another. */
  private void settleUpTo(List<Long> bookmark) {
    if (!savedBookmark.isEmpty()) {
      source.settle(savedBookmark);
    }
    if (!bookmark.equals(savedBookmark)) {
      savedBookmark = List.copyOf(bookmark);
      run.want(checkpoint, false);
    }
  }

  private OptionalLong behindSinceMicros() {
    return source instanceof PartitionSource partition
        ? partition.behindSinceMicros()
        : OptionalLong.empty();
  }
}
