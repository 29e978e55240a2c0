package dev.strum.engine.state;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.OptionalInt;
import java.util.function.UnaryOperator;

/**
 * How an operator's rows wait for a block that is evicted, or for a replay. They lose their order
 * and their watermarks meanwhile, so the operator's results must depend on neither once they are
 * admitted.
 *
 * @param admit does to rows what cannot be put off, such as leaving out the late ones. Rows may
 *     meet it twice
 * @param dueColumn present if rows give no output before the time in this column, and can be loaded
 *     as rows of the first table. They are then state at once, and no output is owed for them
 */
public record Waiting(UnaryOperator<Batch> admit, OptionalInt dueColumn) {
  /** Rows as they are once they wait, when they may be put together with others of their input. */
  public Batch admitted(Batch rows) {
    return admit.apply(rows).withWatermark(Watermarks.NONE);
  }
}
