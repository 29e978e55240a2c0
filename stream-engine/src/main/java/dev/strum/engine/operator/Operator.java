package dev.strum.engine.operator;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.Collections;
import java.util.Iterator;

/**
 * One task's instance of a step.
 *
 * <p>Output is lazy: each {@code next} does a bounded amount of work, and may give an empty batch
 * to keep it so. The task can therefore stop whenever the output has no room, and an operator never
 * blocks. The task drains each iterator before it calls the operator again, from one thread at a
 * time.
 */
public interface Operator {
  /**
   * Takes rows.
   *
   * @param input 1 for the right side of a join, and otherwise 0
   * @param batch not empty, and under a watermark no earlier than the last one given here
   */
  Iterator<Batch> process(int input, Batch batch);

  /** Takes a later watermark, which all inputs have reached. */
  default Iterator<Batch> advance(long watermark) {
    return Collections.emptyIterator();
  }

  /** Gives up all output that it has put off, since a checkpoint will not save that. */
  default Iterator<Batch> flush() {
    return Collections.emptyIterator();
  }

  /**
   * The watermark that the output may carry once the input is at a finite one. It must not make any
   * row late that is still to be given.
   */
  default long outputWatermark(long inputWatermark) {
    return inputWatermark;
  }

  /** Whether no further rows could change the output, so that the input may as well have ended. */
  default boolean isSatisfied() {
    return false;
  }

  /** Whether output that is due is waiting on disk, for more input or a {@link #flush}. */
  default boolean isBehind() {
    return false;
  }

  /** Frees its state, on the heap and off it. */
  default void close() {}

  /** As {@link #outputWatermark}, but for any watermark. */
  default long translate(long watermark) {
    return Watermarks.isFinite(watermark) ? outputWatermark(watermark) : watermark;
  }
}
