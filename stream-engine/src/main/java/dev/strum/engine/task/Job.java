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
import java.util.function.Function;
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
    crew = new Crew(stages, layout, 0, Links.NONE, executor);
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
  public CompletableFuture<@Nullable Void> start(List<Sink> sinks) {
    List<CompletableFuture<?>> ends = new ArrayList<>();
    for (Crew.Member member : crew.members()) {
      int stage = member.slot().stage();
      if (stage == stages.size() - 1) {
        member.add(
            new SinkOutlet(sinks.get(layout.shareOf(member.slot()) % sinks.size()), progress));
      }
      Pipeline pipeline =
          new Pipeline(stages.get(stage).steps(), memory, progress.rowsLate, Rejects.FAIL);
      ends.add(
          member
              .ended()
              .whenComplete(
                  (done, failure) -> {
                    stopIf(failure);
                    pipeline.close();
                  }));
      member.start(pipeline, Watermarks.NONE, Keeper.NONE);
    }
    CompletableFuture<?> unused =
        CompletableFuture.allOf(
                crew.members().stream()
                    .filter(member -> member.slot().stage() == stages.size() - 1)
                    .map(Crew.Member::ended)
                    .toArray(CompletableFuture<?>[]::new))
            .thenRun(crew::stop);
    return CompletableFuture.allOf(ends.toArray(CompletableFuture<?>[]::new));
  }

  /** Asks for the output that is waiting for state on disk. Any thread may. */
  public void hurry() {
    crew.hurry();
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
}
