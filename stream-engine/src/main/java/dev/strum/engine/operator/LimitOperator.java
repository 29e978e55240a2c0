package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.engine.plan.Step;
import java.util.Iterator;

/** Runs {@link Step.Limit}. Its counts are not keyed state, so no checkpoint holds them. */
public final class LimitOperator implements Operator {
  private long rowsToSkip;
  private long rowsToGive;

  public LimitOperator(Step.Limit step) {
    rowsToSkip = step.skip();
    rowsToGive = step.count();
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    int skipped = (int) Math.min(rowsToSkip, batch.size());
    int given = (int) Math.min(rowsToGive, batch.size() - skipped);
    rowsToSkip -= skipped;
    rowsToGive -= given;
    return Outputs.of(batch.slice(skipped, skipped + given));
  }

  @Override
  public boolean isSatisfied() {
    return rowsToGive == 0;
  }
}
