package dev.strum.engine.operator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Values;
import dev.strum.engine.harness.Fold;
import dev.strum.engine.harness.ListSource;
import dev.strum.engine.harness.MovingJob;
import dev.strum.engine.harness.PlainReference;
import dev.strum.engine.harness.RandomData;
import dev.strum.engine.harness.RandomPlans;
import dev.strum.engine.harness.Rounding;
import dev.strum.engine.harness.ShuffledExecutor;
import dev.strum.engine.harness.TestMemory;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Explanation;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.planner.Updates;
import dev.strum.engine.task.Job;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.Random;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.TimeUnit;
import java.util.function.BiFunction;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.PropertyDefaults;
import net.jqwik.api.Provide;
import net.jqwik.api.ShrinkingMode;

/**
 * Random plans over random disorderly data must give what {@link PlainReference} gives, however
 * they are run, and however little memory they have. A failure shows the one number that reproduces
 * it.
 */
@PropertyDefaults(shrinking = ShrinkingMode.OFF)
class OperatorPropertiesTest {
  private static final int FEW_ROWS = 60;
  private static final int MANY_ROWS = 8_000;

  @Provide
  Arbitrary<Long> seeds() {
    return Arbitraries.randomValue(Random::nextLong);
  }

  @Property(tries = 600, seed = "1")
  void anyParallelismAndOrderOfTurnsGivesTheSameRows(@ForAll("seeds") long seed) {
    Scenario scenario = new Scenario(seed, FEW_ROWS, 2);
    ShuffledExecutor executor = new ShuffledExecutor(scenario.random);
    CompletableFuture<?> ended = scenario.start(executor);
    executor.runUntilIdle();
    assertThat(ended).isCompleted();
    scenario.checkRows();
  }

  @Property(tries = 600, seed = "2")
  void movingStateInMidStreamChangesNothing(@ForAll("seeds") long seed) {
    new Scenario(seed, FEW_ROWS, 2).runWithMoves();
  }

  @Property(tries = 30, seed = "5")
  void aQuietKeyKeepsItsFirstValueThroughMoves(@ForAll("seeds") long seed) {
    new Scenario(seed, FEW_ROWS, (plans, random) -> plans.firstValues()).runWithMoves();
  }

  @Property(tries = 150, seed = "6")
  void correctionsFoldToWhatAnEarlierWatermarkGives(@ForAll("seeds") long seed) {
    Scenario scenario = new Scenario(seed, FEW_ROWS, 2);
    if (scenario.allowLateness(1000L * scenario.random.nextInt(40))) {
      scenario.runWithMoves();
    }
  }

  @Property(tries = 100, seed = "7")
  void correctionsOfCorrectedWindowsDoToo(@ForAll("seeds") long seed) {
    Scenario scenario =
        new Scenario(seed, FEW_ROWS, (plans, random) -> plans.ofWindows(random.nextInt(3)));
    if (scenario.allowLateness(1000L * scenario.random.nextInt(40))) {
      scenario.runWithMoves();
    }
  }

  @Property(tries = 30, seed = "3")
  void movingLargeStateChangesNothing(@ForAll("seeds") long seed) {
    new Scenario(seed, MANY_ROWS, 0).runWithMoves();
  }

  @Property(tries = 30, seed = "4")
  void realThreadsGiveTheSameRows(@ForAll("seeds") long seed) throws Exception {
    Scenario scenario = new Scenario(seed, MANY_ROWS, 0);
    ExecutorService executor = Executors.newFixedThreadPool(3);
    try {
      scenario.start(executor).get(1, TimeUnit.MINUTES);
    } finally {
      executor.shutdown();
    }
    scenario.checkRows();
  }

  private static final class Scenario {
    final Random random;
    final Map<Table, List<List<Batch>>> data = new HashMap<>();
    final TestMemory memory;
    final Plan plan;
    Plan live;
    List<Stage> stages;
    long latenessMicros;
    final List<List<Object>> rows = new ArrayList<>();

    Scenario(long seed, int rowCount, int depth) {
      this(seed, rowCount, (plans, random) -> plans.query(random.nextInt(depth + 1)));
    }

    Scenario(long seed, int rowCount, BiFunction<RandomPlans, Random, Plan> planning) {
      random = new Random(seed);
      RandomPlans.TABLES.forEach(
          table -> data.put(table, ListSource.numbered(RandomData.partitions(random, rowCount))));
      plan = planning.apply(new RandomPlans(random, rowCount > FEW_ROWS), random);
      live = Fold.live(plan);
      stages = random.nextBoolean() ? Planner.stages(live) : Planner.orderedStages(live);
      memory = TestMemory.any(random, rowCount);
    }

    /** Tells whether the plan has anything to correct. */
    boolean allowLateness(long micros) {
      latenessMicros = micros;
      live = Updates.of(plan, table -> false, OptionalLong.of(micros)).shown();
      stages = Planner.stages(live).stream().map(stage -> stage.allowingLateness(micros)).toList();
      return live.has(Plan.Corrected.class);
    }

    CompletableFuture<?> start(Executor executor) {
      return new Job(
              stages, 1 + random.nextInt(5), this::open, executor, memory.memory(), new Progress())
          .start(List.of(this::collect));
    }

    void runWithMoves() {
      MovingJob job = new MovingJob(stages, this::open, memory.memory(), random, this::collect);
      job.run(0.3);
      assertThat(job.stateBytes()).as("state left at the end").isZero();
      job.close();
      checkRows();
    }

    void checkRows() {
      Rounding.assertSameRows(
          Explanation.of(stages),
          Fold.of(live.schema(), rows),
          PlainReference.rows(plan, ListSource.heldBack(data, latenessMicros)));
      assertThat(memory.isEmpty()).as("all memory is given back").isTrue();
    }

    private List<Source> open(Stage.Read read) {
      return ListSource.of(read.scan(), data.get(read.scan().table()));
    }

    private void collect(Batch batch) {
      rows.addAll(Values.toRows(live.schema().types(), batch));
    }
  }
}
