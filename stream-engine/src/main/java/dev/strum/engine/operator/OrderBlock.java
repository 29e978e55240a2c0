package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Rows;
import dev.strum.engine.state.Timers;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongUnaryOperator;

/** Runs {@link Step.Order}. */
public final class OrderBlock implements WorkingBlock {
  private final Rows rows;
  private final Timers timers;

  private OrderBlock(Step.Order step, int capacity) {
    rows = new Rows(step.input().types(), capacity);
    timers = new Timers(capacity);
  }

  public static KeyedOperator operator(Step.Order step, long blockBytes) {
    return new KeyedOperator(
        new KeyedState<>(0, blockBytes, capacity -> new OrderBlock(step, capacity)),
        LongUnaryOperator.identity());
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    load(input, batch);
    return Outputs.none();
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    Batch all = rows.view();
    int[] due = timers.fire(watermark).rows();
    Column[] columns = all.columns().toArray(Column[]::new);
    IntArrays.mergeSort(due, (left, right) -> compare(columns, left, right));
    Batch results = all.selectRange(1, columns.length);
    return Outputs.inChunks(due, results::gather);
  }

  private static int compare(Column[] columns, int left, int right) {
    for (Column column : columns) {
      int order = column.compare(left, column, right);
      if (order != 0) {
        return order;
      }
    }
    return 0;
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
