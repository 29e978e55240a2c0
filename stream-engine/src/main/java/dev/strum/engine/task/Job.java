package dev.strum.engine.task;

import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.Memory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * A query that runs in this process, once, with no checkpoints. Its caller opens, commits and
 * closes the sources and sinks.
 */
public final class Job {
  private final List<Stage> stages;
  private final Memory memory;
  private final Progress progress;
  private final Layout layout;
  private final Crew crew;
  private final AtomicInteger resultTasksToEnd;
  private final AtomicInteger tasksToFlush = new AtomicInteger();
  private volatile CompletableFuture<@Nullable Void> flushed = new CompletableFuture<>();
  private long barriers;

  /**
   * Wires the tasks.
   *
   * @param parallelism how many tasks share a keyed stage, up to the number of key groups
   * @param sources opens a table; its stage has a task for each source
   */
  public Job(
      List<Stage> stages,
      int parallelism,
      Function<Stage.Read, List<Source>> sources,
      Executor executor,
      Memory memory,
      Progress progress) {
    this.stages = stages;
    this.memory = memory;
    this.progress = progress;
    Map<Stage.Read, List<Source>> opened = new HashMap<>();
    layout = Layout.even(stages, parallelism, read -> opened.computeIfAbsent(read, sources).size());
    crew =
        new Crew(
            stages,
            layout,
            0,
            Links.NONE,
            executor,
            memory.blockBytes(),
            stage -> Pace.unlimited());
    resultTasksToEnd = new AtomicInteger(resultTasks());
    for (Crew.Member member : crew.members()) {
      Stage.Origin origin = stages.get(member.slot().stage()).origin();
      if (origin instanceof Stage.Read read) {
        Source source = opened.computeIfAbsent(read, sources).get(layout.shareOf(member.slot()));
        source.start(member::wake);
        member.read(source);
      } else if (origin instanceof Stage.Fixed fixed) {
        member.read(new FixedSource(fixed));
      }
    }
  }

  /** How many tasks give the result, and so how many sinks are of use. */
  public int resultTasks() {
    return layout.last().size();
  }

  /**
   * Runs the tasks. If one fails, or a LIMIT ends the result early, the others are stopped.
   *
   * @return completes when no task runs any more, with a task's failure if there was one
   */
  public CompletableFuture<@Nullable Void> start(List<Sink> sinks, LongSupplier clockMicros) {
    List<CompletableFuture<?>> ends = new ArrayList<>();
    for (Crew.Member member : crew.members()) {
      int stage = member.slot().stage();
      if (stage == stages.size() - 1) {
        member.add(
            new SinkOutlet(sinks.get(layout.shareOf(member.slot()) % sinks.size()), progress));
      }
      Pipeline pipeline =
          new Pipeline(
              stages.get(stage).steps(), memory, progress.rowsLate, Rejects.FAIL, clockMicros);
      ends.add(
          member
              .ended()
              .whenComplete(
                  (done, failure) -> {
                    stopIf(failure);
                    pipeline.close();
                  }));
      member.start(pipeline, Watermarks.NONE, new Runner(stage == stages.size() - 1));
    }
    return CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
  }

  /**
   * Sends a barrier, ahead of which each task gives the output that it has put off.
   *
   * @return completes once all have, and only then may it be called again. It may never complete if
   *     the job ends
   */
  public CompletableFuture<?> flush() {
    flushed = new CompletableFuture<>();
    tasksToFlush.set(layout.slots().size());
    crew.requestBarrier(++barriers);
    return flushed;
  }

  /** As {@link #start(List, LongSupplier)}, with a clock that stands still. */
  public CompletableFuture<@Nullable Void> start(List<Sink> sinks) {
    return start(sinks, () -> 0);
  }

  /** Ends the tasks early, as if they were done. Any thread may. */
  public void stop() {
    crew.stop();
  }

  private void stopIf(@Nullable Throwable failure) {
    if (failure != null) {
      crew.stop();
    }
  }

  /** Keeps a task passing barriers after its own input has ended, until the result has. */
  private final class Runner implements Keeper {
    private boolean holdsUpResult;

    Runner(boolean givesResult) {
      holdsUpResult = givesResult;
    }

    @Override
    public void save(long barrier, long inputWatermark) {
      if (tasksToFlush.decrementAndGet() == 0) {
        flushed.complete(null);
      }
    }

    @Override
    public boolean isDone(long inputWatermark) {
      if (holdsUpResult && inputWatermark == Watermarks.END) {
        holdsUpResult = false;
        if (resultTasksToEnd.decrementAndGet() == 0) {
          crew.stop();
        }
      }
      return false;
    }
  }
}
