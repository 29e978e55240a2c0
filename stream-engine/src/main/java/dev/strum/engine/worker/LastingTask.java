package dev.strum.engine.worker;

import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.Archive;
import dev.strum.engine.checkpoint.Chain;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Recorder;
import dev.strum.engine.task.Crew;
import dev.strum.engine.task.Keeper;
import dev.strum.engine.task.Layout;
import dev.strum.engine.task.Pipeline;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.TaskState;
import dev.strum.proto.TasksSaved;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentNavigableMap;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.concurrent.atomic.LongAdder;
import org.jspecify.annotations.Nullable;

/** One task of a lasting query: restored from a checkpoint, and saved at each that follows. */
final class LastingTask implements Keeper {
  /** Small enough that copying a block for a checkpoint holds up no result for long. */
  private static final long BLOCK_BYTES = 8 << 20;

  private final Run run;
  private final Crew.Member member;
  private final Layout.Slot slot;
  private final Stage stage;
  private final Optional<Feed> feed;
  private final Checkpoint from;
  private final LongAdder lateRows = new LongAdder();
  private final Output output;
  private final Pipeline pipeline;

  /** A barrier may come from another node before the coordinator's call does. */
  private final ConcurrentNavigableMap<Long, CompletableFuture<TasksSaved>> reports =
      new ConcurrentSkipListMap<>();

  private @Nullable Recorder recorder;
  private volatile Chain chain = Chain.EMPTY;
  private boolean started;
  private boolean stopped;

  LastingTask(Run run, Crew.Member member, Optional<Feed> feed, Checkpoint from) {
    this.run = run;
    this.member = member;
    this.feed = feed;
    this.from = from;
    slot = member.slot();
    stage = run.query.stages().get(slot.stage());
    output = new Output(run, slot, from.getNumber() + 1, member::wake);
    pipeline = new Pipeline(stage.steps(), BLOCK_BYTES, lateRows, output);
  }

  void start() {
    run.dependOn(
        slot.groups()
            .map(this::restore)
            .orElse(completedFuture(null))
            .thenRunAsync(this::begin, run.workshop.workers()));
  }

  CompletableFuture<TasksSaved> saved(long checkpoint) {
    return reports.computeIfAbsent(checkpoint, same -> new CompletableFuture<>());
  }

  /** Frees what the task holds, once it has had its last turn. */
  synchronized void stop() {
    stopped = true;
    var unused =
        (started ? member.ended() : completedFuture(null))
            .whenComplete(
                (done, failure) -> {
                  feed.ifPresent(Feed::close);
                  output.close();
                });
  }

  @Override
  public void save(long checkpoint, long inputWatermark) {
    var state =
        TaskState.newBuilder()
            .setTask(slot.task())
            .setStage(slot.stage())
            .setInputWatermark(inputWatermark)
            .setOutputWatermark(pipeline.translate(inputWatermark))
            .setStateBytes(pipeline.keyed().map(keyed -> keyed.state().bytes()).orElse(0L));
    var report = TasksSaved.newBuilder().setLateRows(lateRows.sumThenReset());
    feed.ifPresent(source -> source.save(checkpoint, state, report));
    CompletableFuture<?> written = output.save(report);
    CompletableFuture<Archive.Stored> stored =
        recorder == null
            ? completedFuture(new Archive.Stored(List.of(), 0))
            : run.archive.store(
                recorder.take(false), checkpoint, inputWatermark, slot.groups().orElseThrow());
    reports.headMap(checkpoint).clear();
    CompletableFuture<TasksSaved> result = saved(checkpoint);
    run.dependOn(
        stored.thenAcceptBoth(
            written,
            (increments, durable) -> {
              chain = chain.then(increments.links());
              report.addTasks(state.addAllChain(chain.links())).setStoredBytes(increments.bytes());
              result.complete(report.build());
            }));
  }

  /** Barriers must pass even after the input's end, for the last results to be committed. */
  @Override
  public boolean isDone(long inputWatermark) {
    return false;
  }

  private CompletableFuture<?> restore(KeyGroups groups) {
    chain = Chain.of(from, slot.stage(), groups);
    KeyedOperator keyed = pipeline.keyed().orElseThrow();
    return run.archive.replay(chain, keyed, stage.exchanges().get(0).keyCount());
  }

  private synchronized void begin() {
    if (stopped) {
      return;
    }
    long watermark = savedWatermark();
    pipeline.skipTo(watermark);
    lateRows.reset();
    slot.groups().ifPresent(groups -> recorder = pipeline.keyed().orElseThrow().record(groups));
    output.begin();
    member.add(output);
    member.start(pipeline, watermark, this);
    started = true;
    run.dependOn(member.ended());
  }

  /** All tasks of a keyed stage take a barrier at one watermark, so any of them can tell it. */
  private long savedWatermark() {
    return from.getTasksList().stream()
        .filter(
            saved ->
                slot.groups().isPresent()
                    ? saved.getStage() == slot.stage()
                    : saved.getTask() == slot.task())
        .mapToLong(TaskState::getInputWatermark)
        .findAny()
        .orElse(Watermarks.NONE);
  }
}
