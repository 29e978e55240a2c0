package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.strum.Batches;
import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.columns.Batch;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.sql.Surroundings;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmh.annotations.BenchmarkMode;
import org.openjdk.jmh.annotations.Fork;
import org.openjdk.jmh.annotations.Measurement;
import org.openjdk.jmh.annotations.Mode;
import org.openjdk.jmh.annotations.OperationsPerInvocation;
import org.openjdk.jmh.annotations.OutputTimeUnit;
import org.openjdk.jmh.annotations.Scope;
import org.openjdk.jmh.annotations.State;
import org.openjdk.jmh.annotations.Warmup;

/** A benchmark that works through {@link #ROWS} rows at each call. */
@BenchmarkMode(Mode.AverageTime)
@OutputTimeUnit(TimeUnit.NANOSECONDS)
@OperationsPerInvocation(RowBenchmark.ROWS)
@Warmup(iterations = 3, time = 1)
@Measurement(iterations = 3, time = 1)
@Fork(
    value = 1,
    jvmArgs = {
      "-Xms2g",
      "-Xmx2g",
      "-XX:+AlwaysPreTouch",
      "-XX:+UseParallelGC",
      "-XX:+IgnoreUnrecognizedVMOptions",
      "-XX:+UseTransparentHugePages"
    })
@State(Scope.Benchmark)
public abstract class RowBenchmark {
  /** Enough for windows to close, and too many for a cache or a branch predictor to hold. */
  static final int ROWS = 2_000_000;

  static List<Batch> readings(Variant variant) {
    return Batches.of(new Input(variant, 0, ROWS));
  }

  /** The plan of a SELECT over a trial's tables. */
  static Plan plan(Trial trial, String select) {
    return plan(trial, select, new Surroundings() {});
  }

  static Plan plan(Trial trial, String select, Surroundings surroundings) {
    String script =
        String.join(";", trial.inputTables(Path.of("")))
            + ";"
            + JavaFunctions.DECLARATIONS
            + select;
    var checked = new SqlCompiler(table -> {}).check(script, "benchmark", surroundings, 0);
    List<Statement> statements = checked.after(-1);
    return ((Statement.Select) statements.get(statements.size() - 1)).plan();
  }
}
