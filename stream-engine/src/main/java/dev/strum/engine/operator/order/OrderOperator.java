package dev.strum.engine.operator.order;

import com.google.common.collect.AbstractIterator;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Budget;
import dev.strum.engine.state.Memory;
import java.util.Iterator;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Step.Order}. Its rows have no key to be cut by, so past the budget they go to disk as
 * sorted runs. No checkpoint holds them. Its lock lets any thread have it shed.
 */
public final class OrderOperator implements Operator {
  /** Sorting takes about as much again as the rows do. */
  private static final int HEAP_BYTES_PER_BYTE_HELD = 2;

  private final Step.Order step;
  private final Memory memory;
  private final Budget.Account account;
  private final SortedRuns runs;
  private KeyedOperator onHeap;

  /** What is still to be given for the last watermark. */
  private Iterator<Batch> due = Outputs.none();

  private long watermark = Watermarks.NONE;

  /** Set once rows were lost on their way to disk, perhaps on another query's thread. */
  private @Nullable RuntimeException failure;

  public OrderOperator(Step.Order step, Memory memory) {
    this.step = step;
    this.memory = memory;
    runs = new SortedRuns(new RowOrder(step), memory);
    onHeap = OrderBlock.operator(step);
    account = memory.budget().open(this::shed);
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    synchronized (this) {
      checkIntact();
      onHeap.process(input, batch).forEachRemaining(none -> {});
      recount();
    }
    memory.budget().makeRoom();
    return Outputs.none();
  }

  @Override
  public synchronized Iterator<Batch> advance(long newWatermark) {
    checkIntact();
    long before = watermark;
    watermark = newWatermark;
    if (runs.isDueBy(newWatermark)) {
      spill();
      due = runs.takeDueBy(newWatermark);
    } else {
      due = onHeap.advance(newWatermark);
    }
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Batch computeNext() {
        Batch rows = nextDue();
        return rows == null
            ? endOfData()
            : rows.selectRange(1, rows.columns().size()).withWatermark(before);
      }
    };
  }

  @Override
  public synchronized void close() {
    runs.clear();
    account.add(-account.bytes());
    account.close();
  }

  private synchronized @Nullable Batch nextDue() {
    checkIntact();
    while (due.hasNext()) {
      Batch rows = due.next();
      if (!rows.isEmpty()) {
        return rows;
      }
    }
    recount();
    return null;
  }

  /** Rows that are being given go too, since a slow reader could hold them for ever. */
  private synchronized boolean shed() {
    if (account.bytes() == 0 || failure != null) {
      return false;
    }
    try {
      runs.add(due);
      spill();
    } catch (RuntimeException lost) {
      failure = lost;
      throw lost;
    }
    due = runs.takeDueBy(watermark);
    return true;
  }

  private void checkIntact() {
    if (failure != null) {
      throw failure;
    }
  }

  private void spill() {
    runs.add(onHeap.advance(Watermarks.END));
    onHeap = OrderBlock.operator(step);
    recount();
  }

  private void recount() {
    account.add(HEAP_BYTES_PER_BYTE_HELD * onHeap.state().bytes() - account.bytes());
  }
}
