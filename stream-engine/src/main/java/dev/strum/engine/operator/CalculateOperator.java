package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.expression.Evaluator;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expressions;
import dev.strum.engine.plan.Step;
import java.util.Iterator;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Filters rows and computes columns. Only the columns that the results read are copied. */
public final class CalculateOperator implements Operator {
  private final @Nullable RowFilter filter;
  private final List<Integer> read;
  private final List<Evaluator> results;
  private final Sieve sieve;

  public CalculateOperator(Step.Calculate step, Rejects rejects) {
    sieve = new Sieve(step.input(), rejects);
    filter = step.condition().map(RowFilter::new).orElse(null);
    read = Expression.columnsOf(step.results());
    results =
        step.results().stream().map(result -> Expressions.evaluator(result.over(read))).toList();
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return sieve.apply(batch, this::calculate);
  }

  private Batch calculate(Batch batch) {
    Batch rows = passing(batch);
    Column[] columns = new Column[results.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = results.get(i).evaluate(rows);
    }
    return new Batch(List.of(columns), rows.size(), rows.watermark());
  }

  private Batch passing(Batch batch) {
    if (filter == null) {
      return batch.select(read);
    }
    int count = filter.select(batch);
    return batch.select(read).filter(filter.positions(), count);
  }
}
