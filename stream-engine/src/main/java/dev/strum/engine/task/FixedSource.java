package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Plan;
import org.jspecify.annotations.Nullable;

/** The rows that a query spells out. */
final class FixedSource implements Source {
  private @Nullable Batch rows;

  FixedSource(Plan.Constant constant) {
    rows = Values.toBatch(constant.schema().types(), constant.rows());
  }

  @Override
  public @Nullable Batch poll() {
    Batch given = rows;
    rows = null;
    return given;
  }

  @Override
  public long watermark() {
    return rows == null ? Watermarks.END : Watermarks.NONE;
  }
}
