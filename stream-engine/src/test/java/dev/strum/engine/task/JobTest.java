package dev.strum.engine.task;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Watermarks;
import dev.strum.engine.harness.ListSource;
import dev.strum.engine.harness.MovingJob;
import dev.strum.engine.harness.RandomPlans;
import dev.strum.engine.harness.ShuffledExecutor;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Window;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.state.Memory;
import java.util.ArrayList;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.LongStream;
import org.junit.jupiter.api.Test;

class JobTest {
  private static final long SECOND = 1_000_000;
  private static final List<Integer> ONLY_TIME = List.of(2);
  private static final Plan FIRST = new Plan.Scan(RandomPlans.TABLES.get(0), ONLY_TIME);
  private static final Plan SECOND_TABLE = new Plan.Scan(RandomPlans.TABLES.get(1), ONLY_TIME);
  private static final Plan JOIN =
      new Plan.Join(
          FIRST,
          SECOND_TABLE,
          JoinKind.INNER,
          List.of(),
          List.of(),
          new JoinBound.Interval(0, 0, 0, SECOND),
          Optional.empty());
  private static final Plan WINDOWS =
      new Plan.Aggregate(
          new Plan.AssignWindows(FIRST, 0, new Window(3 * SECOND, SECOND, 0)),
          List.of(2),
          2,
          List.of());

  private final ShuffledExecutor executor = new ShuffledExecutor(new Random(1));
  private final Progress progress = new Progress();

  @Test
  void aSilentSourceHoldsBackTheOneItIsJoinedWith() {
    Source busy = everySecond(1000, Batch.TARGET_ROWS);
    Source silent =
        new Source() {
          @Override
          public Batch poll() {
            return null;
          }

          @Override
          public long watermark() {
            return 100 * SECOND;
          }
        };

    CompletableFuture<?> ended =
        run(JOIN, read -> List.of(read.scan().equals(FIRST) ? busy : silent), batch -> {});

    assertThat(ended).isNotDone();
    assertThat(busy.watermark()).isBetween(100 * SECOND, 120 * SECOND);
  }

  @Test
  void aFailureStopsEveryTask() {
    RuntimeException failure = new IllegalStateException("full");
    Source source = everySecond(100_000);

    CompletableFuture<?> ended =
        run(
            WINDOWS,
            read -> List.of(source),
            batch -> {
              throw failure;
            });

    assertThat(ended.handle((done, thrown) -> thrown.getCause())).isCompletedWithValue(failure);
    assertThat(source.watermark()).isNotEqualTo(Watermarks.END);
  }

  @Test
  void windowsComeInOrderFromAnyNumberOfTasks() {
    List<Long> ends = new ArrayList<>();
    Plan byTime = new Plan.Aggregate(WINDOWS.inputs().get(0), List.of(2, 0), 2, List.of());

    CompletableFuture<?> ended =
        run(
            byTime,
            read -> List.of(everySecond(500), everySecond(500)),
            batch -> LongStream.of(batch.longs(0)).limit(batch.size()).forEach(ends::add));

    assertThat(ended).isCompleted();
    assertThat(ends).hasSize(1500).isSorted();
  }

  @Test
  void aRowIsCountedAsLateOnlyIfNoWindowTakesIt() {
    Batch rows = at(6 * SECOND, 7 * SECOND, 8 * SECOND).withWatermark(10 * SECOND);

    assertThat(run(WINDOWS, read -> List.of(new ListSource(List.of(rows))), batch -> {}))
        .isCompleted();

    assertThat(progress.rowsLate.sum()).isEqualTo(2);
    assertThat(progress.rowsWritten.sum()).isEqualTo(1);
  }

  @Test
  void stateDoesNotGrowWithTheLengthOfTheStream() {
    for (Plan plan : List.of(JOIN, WINDOWS)) {
      assertThat(peakStateBytes(plan, 20_000))
          .isPositive()
          .isLessThan(2 * peakStateBytes(plan, 2_000));
    }
  }

  private static long peakStateBytes(Plan plan, int seconds) {
    // One table on both sides, so that they keep abreast.
    Plan self = plan.inputs().size() == 2 ? plan.withInputs(List.of(FIRST, FIRST)) : plan;
    LongSummaryStatistics bytes = new LongSummaryStatistics();
    MovingJob[] job = new MovingJob[1];
    job[0] =
        new MovingJob(
            Planner.stages(self),
            read -> List.of(everySecond(seconds)),
            Memory.unlimited(),
            new Random(1),
            batch -> bytes.accept(job[0].stateBytes()));
    job[0].run(0);
    return bytes.getMax();
  }

  private CompletableFuture<?> run(
      Plan plan, Function<Stage.Read, List<Source>> sources, Sink sink) {
    CompletableFuture<?> ended =
        new Job(Planner.orderedStages(plan), 4, sources, executor, Memory.unlimited(), progress)
            .start(List.of(sink));
    executor.runUntilIdle();
    return ended;
  }

  private static Source everySecond(int seconds) {
    return everySecond(seconds, 1);
  }

  private static Source everySecond(int seconds, int rows) {
    return new ListSource(
        LongStream.range(0, seconds)
            .mapToObj(
                i ->
                    at(LongStream.generate(() -> i * SECOND).limit(rows).toArray())
                        .withWatermark(i * SECOND))
            .toList());
  }

  private static Batch at(long... times) {
    return new Batch(List.<Column>of(LongColumn.of(times)), times.length);
  }
}
