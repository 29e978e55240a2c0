package dev.strum.benchmarks.micro;

import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Condition;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expressions;
import dev.strum.engine.plan.Plan;
import java.util.List;
import java.util.function.Function;
import org.openjdk.jmh.annotations.Benchmark;
import org.openjdk.jmh.annotations.Param;
import org.openjdk.jmh.annotations.Setup;
import org.openjdk.jmh.infra.Blackhole;

/** One expression over batches: a condition selects rows, and any other gives a column. */
public class ExpressionBenchmark extends RowBenchmark {
  /** Each kind of expression, with the input that it suits. */
  public enum Example {
    ARITHMETIC(Variant.PLAIN, "temp * 1.8 + 32"),
    ARITHMETIC_ON_NULLS(Variant.NULLS, "temp * hum + 32"),
    COMPARISON(Variant.PLAIN, "temp > 30 AND hum < 40"),
    IN(Variant.PLAIN, "sensor IN (3, 141, 592, 653, 5897)"),
    CASE(Variant.PLAIN, "CASE WHEN temp > 30 THEN hum ELSE temp END"),
    COALESCE(Variant.NULLS, "COALESCE(temp, hum, 0)"),
    CAST(Variant.PLAIN, "CAST(temp AS DECIMAL(6, 1))"),
    TIME(Variant.PLAIN, "EXTRACT(HOUR FROM ts)"),
    LIKE(Variant.TEXT_KEYS, "sensor LIKE '%-12%'"),
    TEXT(Variant.TEXT_KEYS, "UPPER(SUBSTRING(sensor, 4))"),
    REGEXP(Variant.TEXT_KEYS, "REGEXP_EXTRACT(sensor, '-([0-9]+)', 1)"),
    JSON(Variant.TEXT_KEYS, "JSON_VALUE('{\"id\": \"' || sensor || '\"}', '$.id')"),
    JAVA(Variant.PLAIN, "fahrenheit(temp)");

    private final Variant variant;
    private final String sql;

    Example(Variant variant, String sql) {
      this.variant = variant;
      this.sql = sql;
    }
  }

  @Param public Example example;

  private List<Batch> batches;
  private Function<Batch, Object> work;

  @Setup
  public void setUp() {
    batches = readings(example.variant);
    Trial trial = new Trial(Workload.FILTER, example.variant, ROWS);
    Plan.Project project = (Plan.Project) plan(trial, "SELECT " + example.sql + " FROM readings");
    Expression expression = project.expressions().get(0);
    if (expression.type().equals(Type.BOOLEAN)) {
      Condition condition = Expressions.condition(expression);
      int[] positions = new int[batches.get(0).size()];
      work = batch -> condition.select(batch, positions);
    } else {
      work = Expressions.evaluator(expression)::evaluate;
    }
  }

  @Benchmark
  public void evaluate(Blackhole sink) {
    batches.forEach(batch -> sink.consume(work.apply(batch)));
  }
}
