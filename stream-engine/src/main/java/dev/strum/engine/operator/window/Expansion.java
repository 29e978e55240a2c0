package dev.strum.engine.operator.window;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import java.util.Arrays;
import java.util.Iterator;

/** Each row's span as one pair for each window in it, a batch's worth of pairs at a time. */
public final class Expansion implements Iterator<Expansion.Pairs> {
  /** Indexes into the spans, each beside a window end. */
  public record Pairs(int[] spans, LongColumn ends) {}

  private final long[] firstEnds;
  private final long[] lastEnds;
  private final int size;
  private final long slideMicros;
  private int span;
  private long sinceFirstMicros;

  /** Takes {@code size} spans, none of them empty. */
  public Expansion(long[] firstEnds, long[] lastEnds, int size, long slideMicros) {
    this.firstEnds = firstEnds;
    this.lastEnds = lastEnds;
    this.size = size;
    this.slideMicros = slideMicros;
  }

  @Override
  public boolean hasNext() {
    return span < size;
  }

  @Override
  public Pairs next() {
    int[] spans = new int[Batch.TARGET_ROWS];
    long[] ends = new long[Batch.TARGET_ROWS];
    int count = 0;
    for (; span < size && count < spans.length; count++) {
      spans[count] = span;
      ends[count] = firstEnds[span] + sinceFirstMicros;
      sinceFirstMicros += slideMicros;
      if (ends[count] + slideMicros > lastEnds[span]) {
        span++;
        sinceFirstMicros = 0;
      }
    }
    return new Pairs(
        count == spans.length ? spans : Arrays.copyOf(spans, count),
        new LongColumn(ends, count, null));
  }
}
