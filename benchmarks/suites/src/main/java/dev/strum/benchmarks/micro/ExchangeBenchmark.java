package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.strum.ReplayConnector;
import dev.strum.benchmarks.workload.Engine;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.state.Memory;
import dev.strum.engine.task.Job;
import dev.strum.engine.task.Progress;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.annotations.TearDown;

/** Whole rows from two tasks to two others by sensor, on two threads, with no operator. */
public class ExchangeBenchmark extends RowBenchmark {
  @Param({"PLAIN", "TEXT_KEYS", "HOT_KEY"})
  public Variant variant;

  private final ExecutorService workers = Executors.newFixedThreadPool(Engine.PARALLELISM);
  private Connector readings;
  private List<Stage> stages;

  @Setup
  public void setUp() {
    Trial trial = new Trial(Workload.FILTER, variant, ROWS);
    readings = new ReplayConnector(trial);
    Stage read = Planner.stages(plan(trial, "SELECT * FROM readings")).get(0);
    Stage.Exchange bySensor = new Stage.Exchange(0, 0, new Stage.ByKey(1));
    stages =
        List.of(read, new Stage(new Stage.Exchanges(List.of(bySensor)), List.of(), read.schema()));
  }

  @TearDown
  public void tearDown() {
    workers.shutdown();
  }

  @Benchmark
  public long exchange() {
    Progress progress = new Progress();
    Job job =
        new Job(
            stages,
            Engine.PARALLELISM,
            read -> readings.read(read.scan(), read.timed(), Engine.PARALLELISM, progress),
            workers,
            Memory.unlimited(),
            progress);
    job.start(List.of(batch -> {}, batch -> {})).join();
    return progress.rowsWritten.sum();
  }
}
