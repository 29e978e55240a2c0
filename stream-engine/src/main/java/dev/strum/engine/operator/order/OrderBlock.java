package dev.strum.engine.operator.order;

import dev.strum.columns.Batch;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Rows;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.function.LongUnaryOperator;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * The rows of a {@link Step.Order} that are on the heap. If only the first rows are needed, it
 * drops the others whenever they outnumber those, and lets in no more rows that come after the last
 * one kept.
 */
final class OrderBlock implements WorkingBlock {
  private final Step.Order step;
  private final RowOrder order;
  private Rows rows;
  private Timers timers;

  /** A row that enough others come before. */
  private @Nullable Batch bar;

  private OrderBlock(Step.Order step, RowOrder order, int capacity) {
    this.step = step;
    this.order = order;
    rows = new Rows(step.input().types(), capacity);
    timers = new Timers(capacity);
  }

  static KeyedOperator operator(Step.Order step) {
    RowOrder order = new RowOrder(step);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(0),
            Memory.unlimited(),
            new Waiting(UnaryOperator.identity(), OptionalInt.of(0)),
            room -> new OrderBlock(step, order, room.of(0))),
        LongUnaryOperator.identity());
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    load(input, bar == null ? batch : order.before(bar, batch));
    if (timers.live() - step.needed() > Math.max(step.needed(), Batch.TARGET_ROWS)) {
      keepFirst((int) step.needed());
    }
    return Outputs.none();
  }

  private void keepFirst(int count) {
    Batch all = rows.view();
    int[] live = timers.pending().rows();
    order.sort(all, live);
    bar = all.gather(new int[] {live[count]});
    rows = new Rows(step.input().types(), count);
    timers = new Timers(count);
    load(0, all.gather(live, count));
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    Batch all = rows.view();
    int[] due = timers.fire(watermark).rows();
    order.sort(all, due);
    return Outputs.inChunks(due, all::gather);
  }

  @Override
  public List<Batch> export() {
    return List.of(rows.view().gather(timers.pending().rows()));
  }

  @Override
  public void load(int table, Batch batch) {
    rows.append(batch);
    timers.add(batch.longs(0), 0, batch.size(), 0);
  }

  @Override
  public List<Timers> timers() {
    return List.of(timers);
  }

  @Override
  public long bytes() {
    return rows.bytes() + timers.bytes();
  }
}
