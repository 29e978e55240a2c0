package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import java.util.Iterator;

/** Runs {@link dev.strum.engine.plan.Step.HoldBack}. */
public final class HoldBackOperator implements Operator {
  private final long micros;

  public HoldBackOperator(long micros) {
    this.micros = micros;
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return Outputs.of(batch.withWatermark(translate(batch.watermark())));
  }

  @Override
  public long outputWatermark(long inputWatermark) {
    return inputWatermark - micros;
  }
}
