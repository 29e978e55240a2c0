package dev.strum.engine.operator;

import com.google.common.collect.Iterables;
import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.state.Increment;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Recorder;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/** Every stateful operator: hands rows and watermarks to the blocks of its state. */
public final class KeyedOperator implements Operator {
  private final KeyedState<WorkingBlock> state;
  private final LongUnaryOperator outputWatermark;
  private long watermark = Watermarks.NONE;
  private @Nullable Recorder recorder;

  public KeyedOperator(KeyedState<WorkingBlock> state, LongUnaryOperator outputWatermark) {
    this.state = state;
    this.outputWatermark = outputWatermark;
  }

  public KeyedState<?> state() {
    return state;
  }

  /** Records what happens to these groups from now on, for checkpoints. */
  public Recorder record(KeyGroups groups) {
    recorder = new Recorder(state, groups);
    return recorder;
  }

  /**
   * Does again what one checkpoint saved, perhaps of several tasks. The output was given before,
   * and is dropped.
   */
  public void replay(List<Increment> increments, long checkpointWatermark) {
    List<Increment.Input> inputs = new ArrayList<>();
    for (Increment.Inputs some : Iterables.filter(increments, Increment.Inputs.class)) {
      inputs.addAll(some.inputs());
    }
    inputs.sort(Comparator.comparingLong(Increment.Input::watermarkBefore));
    for (Increment.Input input : inputs) {
      skipTo(input.watermarkBefore());
      drop(process(input.input(), input.rows()));
    }
    skipTo(checkpointWatermark);
    for (Increment.Copy copy : Iterables.filter(increments, Increment.Copy.class)) {
      state.restore(copy.snapshot());
    }
  }

  private void skipTo(long newWatermark) {
    if (newWatermark > watermark) {
      drop(advance(newWatermark));
    }
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return finish(
        Outputs.ofEach(
            state.route(batch).iterator(), share -> share.block().process(input, share.rows())),
        new Increment.Input(input, watermark, batch));
  }

  @Override
  public Iterator<Batch> advance(long newWatermark) {
    Iterator<Batch> output =
        finish(
            Outputs.ofEach(
                state.dueBy(newWatermark).iterator(), block -> block.advance(newWatermark)),
            null);
    watermark = newWatermark;
    return output;
  }

  @Override
  public long outputWatermark(long inputWatermark) {
    return outputWatermark.applyAsLong(inputWatermark);
  }

  /** Puts output under the watermark that stood before it, so that none of it is late. */
  private Iterator<Batch> finish(Iterator<Batch> output, Increment.@Nullable Input input) {
    long before = translate(watermark);
    return Outputs.then(
        Iterators.transform(output, batch -> batch.withWatermark(before)),
        () -> {
          state.tidy();
          if (recorder != null && input != null) {
            recorder.add(input);
          }
          return Outputs.none();
        });
  }

  private static void drop(Iterator<Batch> output) {
    output.forEachRemaining(batch -> {});
  }
}
