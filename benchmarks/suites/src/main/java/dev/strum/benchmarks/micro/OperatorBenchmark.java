package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.planner.Planner;
import java.util.List;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/**
 * One operator of a workload's plan, on one thread, fed with what the steps before it really give.
 * The time is for each row of the query's input, so that a query's operators add up.
 */
public class OperatorBenchmark extends RowBenchmark {
  /** Each operator, as the first step of its kind in a workload. */
  public enum Example {
    CALCULATE(Workload.FILTER, Step.Calculate.class),
    ASSIGN_WINDOWS(Workload.WINDOW_JOIN, Step.AssignWindows.class),
    START_AGGREGATE(Workload.TUMBLE, Step.StartAggregate.class),
    FINISH_TUMBLE(Workload.TUMBLE, Step.FinishAggregate.class),
    FINISH_HOP(Workload.HOP, Step.FinishAggregate.class),
    FINISH_CUMULATE(
        Workload.TUMBLE,
        Step.FinishAggregate.class,
        """
        SELECT sensor, AVG(temp)
        FROM CUMULATE(TABLE readings, DESCRIPTOR(ts), INTERVAL '2' SECOND, INTERVAL '10' SECOND)
        GROUP BY sensor, window_start, window_end
        """),
    INTERVAL_JOIN(Workload.INTERVAL_JOIN, Step.Join.class),
    WINDOW_JOIN(Workload.WINDOW_JOIN, Step.Join.class),
    ORDER(Workload.TUMBLE, Step.Order.class);

    private final Workload workload;
    private final Class<? extends Step> kind;
    private final String sql;

    Example(Workload workload, Class<? extends Step> kind) {
      this(workload, kind, workload.query().sql());
    }

    Example(Workload workload, Class<? extends Step> kind, String sql) {
      this.sql = sql;
      this.workload = workload;
      this.kind = kind;
    }
  }

  @Param public Example operator;

  @Param("PLAIN")
  public Variant variant;

  private Traffic.Arriving input;

  @Setup
  public void setUp() {
    Trial trial = new Trial(operator.workload, variant, ROWS);
    List<Stage> stages = Planner.orderedStages(plan(trial, operator.sql));
    input = Traffic.into(operator.kind, stages, trial);
  }

  @Benchmark
  public void run(Blackhole sink) {
    input.run(sink);
  }
}
