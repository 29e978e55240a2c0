package dev.strum.engine.operator.aggregate;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.Sieve;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;

/**
 * Runs {@link Step.FinishAggregate}. It has a row for each key and slice of time, due when the next
 * window that the slice counts in closes.
 */
public final class SliceBlock implements WorkingBlock {
  private final Aggregation aggregation;
  private final GroupTable slices;
  private final Timers timers;
  private final Sieve sieve;

  private SliceBlock(Aggregation aggregation, Sieve sieve, int capacity) {
    this.sieve = sieve;
    this.aggregation = aggregation;
    slices = new GroupTable(aggregation, aggregation.sliceTypes(), capacity);
    timers = new Timers(capacity);
  }

  public static KeyedOperator operator(Step.FinishAggregate step, Memory memory, Rejects rejects) {
    Aggregation aggregation = new Aggregation(step.grouping());
    Sieve sieve = new Sieve(aggregation.groupSchema(), rejects);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(aggregation.keyCount()),
            memory,
            new Waiting(
                partials -> aligned(partials, aggregation), OptionalInt.of(aggregation.keyCount())),
            room -> new SliceBlock(aggregation, sieve, room.of(0))),
        // Rows that came with their windows came under a watermark that already allows for them.
        watermark ->
            step.grouping().window().map(w -> w.timeOfFirstOpen(watermark)).orElse(watermark));
  }

  @Override
  public Iterator<Batch> process(int input, Batch partials) {
    load(input, aligned(partials, aggregation));
    return Outputs.none();
  }

  private static Batch aligned(Batch partials, Aggregation aggregation) {
    return aggregation
        .overlappingWindows()
        .filter(AlignedSpans::payOffFor)
        .map(window -> AlignedSpans.cut(partials, aggregation.keyCount(), window.slideMicros()))
        .orElse(partials);
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    Iterator<Batch> closed =
        aggregation
            .overlappingWindows()
            .map(
                window -> new ClosingHops(aggregation, window, slices, timers, watermark).windows())
            .orElseGet(() -> Outputs.inChunks(timers.fire(watermark).rows(), slices::partials));
    return Outputs.ofEach(
        closed,
        partials ->
            partials.isEmpty() ? Outputs.pause() : sieve.apply(partials, aggregation::results));
  }

  /** Gives partials whose spans begin with the first window that has not closed. */
  @Override
  public List<Batch> export() {
    Timers.Due live = timers.pending();
    List<Column> columns = new ArrayList<>(slices.partials(live.rows()).columns());
    columns.set(aggregation.keyCount(), live.timeColumn());
    return List.of(new Batch(columns, live.size()));
  }

  @Override
  public void load(int table, Batch partials) {
    slices.merge(partials);
    timers.add(slices.keys().longs(aggregation.keyCount()), timers.size(), slices.size(), 0);
  }

  @Override
  public List<Timers> timers() {
    return List.of(timers);
  }

  @Override
  public long bytes() {
    return slices.bytes() + timers.bytes();
  }
}
