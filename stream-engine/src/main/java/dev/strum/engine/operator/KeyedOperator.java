package dev.strum.engine.operator;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.state.KeyedState;
import java.util.Iterator;
import java.util.function.LongUnaryOperator;

/** Every stateful operator: hands rows and watermarks to the blocks of its state. */
public final class KeyedOperator implements Operator {
  private final KeyedState<WorkingBlock> state;
  private final LongUnaryOperator outputWatermark;
  private long watermark = Watermarks.NONE;

  public KeyedOperator(KeyedState<WorkingBlock> state, LongUnaryOperator outputWatermark) {
    this.state = state;
    this.outputWatermark = outputWatermark;
  }

  public KeyedState<?> state() {
    return state;
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return finish(
        Outputs.ofEach(
            state.route(batch).iterator(), share -> share.block().process(input, share.rows())));
  }

  @Override
  public Iterator<Batch> advance(long newWatermark) {
    Iterator<Batch> output =
        finish(
            Outputs.ofEach(
                state.dueBy(newWatermark).iterator(), block -> block.advance(newWatermark)));
    watermark = newWatermark;
    return output;
  }

  @Override
  public long outputWatermark(long inputWatermark) {
    return outputWatermark.applyAsLong(inputWatermark);
  }

  /** Puts output under the watermark that stood before it, so that none of it is late. */
  private Iterator<Batch> finish(Iterator<Batch> output) {
    long before = translate(watermark);
    return Outputs.then(
        Iterators.transform(output, batch -> batch.withWatermark(before)),
        () -> {
          state.tidy();
          return Outputs.none();
        });
  }
}
