package dev.strum.engine.worker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.SavedState;
import dev.strum.engine.checkpoint.SavedState.Haste;
import dev.strum.engine.dispatch.Cost;
import dev.strum.engine.dispatch.Costs;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.task.Crew;
import dev.strum.engine.task.Keeper;
import dev.strum.engine.task.Layout;
import dev.strum.engine.task.Pace;
import dev.strum.engine.task.Pipeline;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.TaskState;
import dev.strum.proto.TasksSaved;
import dev.strum.ring.Async;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One task of a lasting query for as long as it is on this node: loaded from checkpoints, saved at
 * each that follows, and carried from shift to shift.
 */
final class LastingTask {
  private final Run run;
  private final Layout.Slot firstSlot;
  private final Output output;
  private final Pipeline pipeline;
  private final Cost costOfRow;
  private final Optional<SavedState> state;

  private volatile Crew.@Nullable Member member;
  private @Nullable Feed feed;
  private long watermark = Watermarks.NONE;
  private long busyNanos;
  private boolean stopped;

  /** Tasks that are merged into this one. It frees their state, which it may have yet to take. */
  private final List<LastingTask> merged = new CopyOnWriteArrayList<>();

  private volatile boolean isMerged;

  LastingTask(Run run, Layout.Slot slot, int shift) {
    this.run = run;
    firstSlot = slot;
    Stage stage = run.query.stages().get(slot.stage());
    costOfRow = Costs.ofRow(stage);
    output = new Output(run, slot, shift, this::wake);
    pipeline =
        new Pipeline(
            run.cues.stepsOf(slot.stage()),
            run.workshop.memory().forLastingTask(),
            output.lateRows,
            output,
            run.workshop.site().nowMicros());
    state =
        slot.groups()
            .map(
                groups ->
                    new SavedState(
                        run.archive, pipeline.keyed().orElseThrow(), slot.stage(), groups));
  }

  /** Brings its state up to a checkpoint, before its start. */
  CompletableFuture<?> load(Checkpoint checkpoint) {
    return state.isPresent() ? state.get().load(checkpoint) : completedFuture(null);
  }

  /** Its part in its first shift, which waits for {@link Stint#start}. */
  Stint join(Crew.Member first) {
    return new Stint(first);
  }

  /** Frees what the task holds, once it has had its last turn. */
  synchronized void stop() {
    if (!stopped) {
      stopped = true;
      Crew.Member last = member;
      var unused =
          (last == null ? completedFuture(null) : last.ended())
              .whenComplete((done, failure) -> close());
    }
  }

  private void close() {
    if (feed != null) {
      feed.close();
    }
    output.close();
    if (!isMerged) {
      run.workshop.workers().execute(this::freeState);
    }
  }

  private void freeState() {
    pipeline.close();
    merged.forEach(LastingTask::freeState);
  }

  private void wake() {
    Crew.Member current = member;
    if (current != null) {
      current.wake();
    }
  }

  private void restore(Layout layout, Checkpoint from) {
    Optional<TaskState> saved = savedIn(from);
    watermark = saved.map(TaskState::getInputWatermark).orElse(Watermarks.NONE);
    pipeline.skipTo(watermark);
    output.begin(from.getNumber() + 1);
    if (run.query.stages().get(firstSlot.stage()).exchanges().isEmpty()) {
      feed =
          Feed.open(
              run, layout.shareOf(firstSlot), saved.orElseThrow(), from.getNumber() + 1, output);
      feed.start(this::wake);
    }
  }

  private void regroup(Layout.Slot slot, List<LastingTask> absorbed) {
    absorbed.forEach(other -> output.absorb(other.output));
    state.ifPresent(
        own ->
            own.regroup(
                slot.groups().orElseThrow(),
                absorbed.stream().map(other -> other.state.orElseThrow()).toList()));
  }

  private synchronized void begin(Stint stint, Runnable prepare) {
    if (stopped) {
      return;
    }
    prepare.run();
    state.ifPresent(SavedState::record);
    Crew.Member next = stint.member;
    if (feed != null) {
      next.read(feed);
    }
    next.add(output);
    member = next;
    next.start(pipeline, watermark, stint);
    run.dependOn(next.ended());
  }

  /** All tasks of a keyed stage take a barrier at one watermark, so any of them can tell it. */
  private Optional<TaskState> savedIn(Checkpoint checkpoint) {
    return checkpoint.getTasksList().stream()
        .filter(
            saved ->
                state.isPresent()
                    ? saved.getStage() == firstSlot.stage()
                    : saved.getTask() == firstSlot.task())
        .findAny();
  }

  private CompletableFuture<TasksSaved> save(long checkpoint, Haste haste, Pace pace) {
    var saved =
        TaskState.newBuilder()
            .setTask(firstSlot.task())
            .setStage(firstSlot.stage())
            .setPaceRows(pace.rows())
            .setInputWatermark(watermark)
            .setOutputWatermark(pipeline.translate(watermark));
    saved.setPassedMicros(run.workshop.site().nowMicros().getAsLong());
    var report = TasksSaved.newBuilder();
    report
        .addWorkBuilder()
        .setTask(firstSlot.task())
        .setBusyNanos(busyNanos)
        .setBudgetBytes(run.workshop.memory().budget().limitBytes());
    busyNanos = 0;
    if (feed != null) {
      feed.save(checkpoint, saved, report);
    }
    pipeline.keyed().ifPresent(keyed -> report.setReloadedBytes(keyed.caughtUpBytes()));
    CompletableFuture<?> written = output.save(report);
    CompletableFuture<Long> storedBytes =
        state.isPresent() ? state.get().save(checkpoint, saved, haste) : completedFuture(0L);
    return storedBytes.thenCombine(
        written, (bytes, durable) -> report.addTasks(saved).setStoredBytes(bytes).build());
  }

  /** The task's part in one shift. */
  final class Stint implements Keeper {
    private final Crew.Member member;

    /** A barrier may come from another node before the coordinator's call does. */
    private final ConcurrentNavigableMap<Long, CompletableFuture<TasksSaved>> reports =
        new ConcurrentSkipListMap<>();

    private volatile long lastCheckpoint = Long.MAX_VALUE;
    private volatile Haste haste = Haste.NONE;
    private boolean isOver;

    private Stint(Crew.Member member) {
      this.member = member;
    }

    LastingTask task() {
      return LastingTask.this;
    }

    /** Starts as a newcomer, once it has loaded this checkpoint. */
    void start(Layout layout, Checkpoint from) {
      beginAfter(load(from), () -> restore(layout, from));
    }

    /**
     * Its part in the next shift, which begins once it and those it absorbs have ended this one.
     */
    Stint continueAs(Crew.Member next, List<Stint> absorbed) {
      for (Stint other : absorbed) {
        other.task().isMerged = true;
        merged.add(other.task());
      }
      Stint stint = new Stint(next);
      stint.beginAfter(
          Async.whenAll(
              Stream.concat(Stream.of(this), absorbed.stream())
                  .map(each -> each.member.ended())
                  .toList()),
          () -> regroup(next.slot(), absorbed.stream().map(Stint::task).toList()));
      return stint;
    }

    /** The next shift has begun to load its checkpoints. */
    void beFollowed() {
      haste = Haste.FOLLOWED;
    }

    void endAt(long checkpoint) {
      lastCheckpoint = checkpoint;
    }

    CompletableFuture<TasksSaved> saved(long checkpoint) {
      return reports.computeIfAbsent(checkpoint, same -> new CompletableFuture<>());
    }

    @Override
    public void save(long checkpoint, long inputWatermark) {
      watermark = inputWatermark;
      isOver = checkpoint == lastCheckpoint;
      reports.headMap(checkpoint).clear();
      run.dependOn(
          LastingTask.this
              .save(checkpoint, isOver ? Haste.AWAITED : haste, member.pace())
              .thenAccept(saved(checkpoint)::complete));
    }

    /** Barriers must pass even after the input's end, for the last results to be committed. */
    @Override
    public boolean isDone(long inputWatermark) {
      return isOver;
    }

    @Override
    public long ceiling() {
      return run.cues.ceilingOf(firstSlot.stage());
    }

    @Override
    public void endTurn(long rows, long nanos) {
      busyNanos += nanos;
      state.ifPresent(saved -> saved.addWork(nanos));
      run.workshop.dispatcher().agent().speedometer().record(costOfRow, rows, nanos);
    }

    private void beginAfter(CompletableFuture<?> event, Runnable prepare) {
      run.dependOn(event.thenRunAsync(() -> begin(this, prepare), run.workshop.workers()));
    }
  }
}
