package dev.strum.engine.operator.sequence;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Room;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Runs {@link Step.Sequence}. Its tables are the rows that wait for their turn, those that the
 * walker still needs, and what that keeps for each key.
 */
public final class SequenceBlock implements WorkingBlock {
  private static final int PENDING = 0;
  private static final int WALKED = 1;

  private final UnaryOperator<Batch> withoutLate;
  private final Pending pending;
  private final History history;
  private final Walker walker;

  private SequenceBlock(
      Step.Sequence step,
      UnaryOperator<Batch> withoutLate,
      Function<History, Walker> newWalker,
      Room room) {
    this.withoutLate = withoutLate;
    pending = new Pending(step);
    history =
        new History(step, step.sequencing().isWhole() ? 0 : room.of(PENDING) + room.of(WALKED));
    walker = newWalker.apply(history);
  }

  /** Takes the way to make each block's walker. */
  public static KeyedOperator operator(
      Step.Sequence step, Function<History, Walker> newWalker, Memory memory, LongAdder lateRows) {
    int time = step.sequencing().time();
    UnaryOperator<Batch> withoutLate = rows -> withoutLate(rows, time, lateRows);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(step.sequencing().keys().size()),
            memory,
            new Waiting(withoutLate, OptionalInt.of(time)),
            room -> new SequenceBlock(step, withoutLate, newWalker, room)),
        step.walk()::outputWatermark);
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    pending.add(withoutLate.apply(batch));
    return Outputs.none();
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    if (watermark == Watermarks.END) {
      history.end();
    }
    int from = history.size();
    if (pending.isDueBy(watermark)) {
      history.append(pending.release(watermark));
    }
    int to = history.size();
    Iterator<Batch> walked =
        Outputs.ofEach(
            IntStream.iterate(from, row -> row < to, row -> row + Batch.TARGET_ROWS).iterator(),
            row -> walker.walk(row, Math.min(row + Batch.TARGET_ROWS, to)));
    Iterator<Batch> woken =
        Outputs.then(walked, () -> walker.wake(history.dueBy(watermark), watermark));
    return Outputs.then(
        woken,
        () -> {
          if (history.hasEnded()) {
            history.forgetAll();
          }
          return Outputs.none();
        });
  }

  @Override
  public List<Batch> export() {
    return Stream.concat(Stream.of(pending.export()), history.export(walker).stream()).toList();
  }

  @Override
  public void load(int table, Batch rows) {
    switch (table) {
      case PENDING -> pending.add(rows);
      case WALKED -> history.loadRows(rows);
      default -> history.loadKeys(rows, walker);
    }
  }

  @Override
  public List<Timers> timers() {
    return List.of(pending.timers(), history.timers());
  }

  @Override
  public long bytes() {
    return pending.bytes() + history.bytes() + walker.bytes();
  }

  private static Batch withoutLate(Batch batch, int time, LongAdder lateRows) {
    long[] times = batch.longs(time);
    int[] onTime = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      onTime[count] = row;
      count += times[row] >= batch.watermark() ? 1 : 0;
    }
    lateRows.add(batch.size() - count);
    return batch.filter(onTime, count);
  }
}
