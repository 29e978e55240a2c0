package dev.strum.engine.operator;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import java.util.Arrays;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Ways to compose operators' lazy output. */
public final class Outputs {
  private Outputs() {}

  public static Iterator<Batch> none() {
    return Collections.emptyIterator();
  }

  /** No rows, but a point at which the task may end its turn. */
  public static Iterator<Batch> pause() {
    return of(new Batch(List.of(), 0));
  }

  public static Iterator<Batch> of(Batch batch) {
    return Iterators.singletonIterator(batch);
  }

  /** The output of each item, which is not asked for until that of the one before is drained. */
  public static <T> Iterator<Batch> ofEach(Iterator<T> items, Function<T, Iterator<Batch>> work) {
    return Iterators.concat(Iterators.transform(items, work::apply));
  }

  /** The first output, and then a second that is not asked for until the first is drained. */
  public static Iterator<Batch> then(Iterator<Batch> first, Supplier<Iterator<Batch>> second) {
    return Iterators.concat(first, ofEach(Iterators.singletonIterator(second), Supplier::get));
  }

  /** A batch for each run of at most {@link Batch#TARGET_ROWS} of these rows. */
  public static Iterator<Batch> inChunks(int[] rows, Function<int[], Batch> work) {
    return IntStream.iterate(0, from -> from < rows.length, from -> from + Batch.TARGET_ROWS)
        .mapToObj(
            from -> Arrays.copyOfRange(rows, from, Math.min(from + Batch.TARGET_ROWS, rows.length)))
        .map(work)
        .iterator();
  }
}
