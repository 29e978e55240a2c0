package dev.strum.engine.operator.aggregate;

import com.google.common.collect.AbstractIterator;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.window.Expansion;
import dev.strum.engine.plan.Window;
import dev.strum.engine.state.Timers;
import java.util.Iterator;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Merges slices into the overlapping windows that a watermark closes.
 *
 * <p>It works in rounds, each over as many windows as keep its table small: one if windows have
 * many groups, and thousands if they have few.
 */
final class ClosingHops extends AbstractIterator<Iterator<Batch>> {
  private static final int MERGES_PER_ROUND = 1 << 16;

  private final Aggregation aggregation;
  private final long slideMicros;
  private final GroupTable slices;
  private final Timers timers;
  private final long watermark;
  private long windowsPerRound = 1;
  private int groupsPerRound;

  ClosingHops(
      Aggregation aggregation, Window window, GroupTable slices, Timers timers, long watermark) {
    this.aggregation = aggregation;
    this.slideMicros = window.slideMicros();
    this.slices = slices;
    this.timers = timers;
    this.watermark = watermark;
  }

  /** A partial for each group of each window. */
  Iterator<Batch> windows() {
    return Outputs.ofEach(this, Function.identity());
  }

  @Override
  protected @Nullable Iterator<Batch> computeNext() {
    long firstEnd = timers.earliest();
    if (timers.live() == 0 || firstEnd > watermark) {
      return endOfData();
    }
    long closable =
        watermark == Timers.NEVER ? windowsPerRound : (watermark - firstEnd) / slideMicros + 1;
    long windows = Math.min(windowsPerRound, closable);
    long roundEnd = firstEnd + (windows - 1) * slideMicros;
    Timers.Due due = timers.fire(roundEnd);
    long[] lastEnds = slices.keys().longs(aggregation.keyCount() + 1);

    long[] closingEnds = new long[due.size()];
    long merges = 0;
    for (int i = 0; i < due.size(); i++) {
      closingEnds[i] = Math.min(lastEnds[due.rows()[i]], roundEnd);
      merges += windows == 1 ? 1 : (closingEnds[i] - due.times()[i]) / slideMicros + 1;
    }
    if (merges > MERGES_PER_ROUND && windows > 1) {
      for (int i = 0; i < due.size(); i++) {
        timers.set(due.rows()[i], due.times()[i]);
      }
      windowsPerRound = windows / 2;
      return Outputs.none();
    }
    if (4 * merges < MERGES_PER_ROUND) {
      windowsPerRound = Math.min(2 * windows, MERGES_PER_ROUND);
    }
    for (int slice : due.rows()) {
      if (lastEnds[slice] > roundEnd) {
        timers.set(slice, roundEnd + slideMicros);
      }
    }
    return close(due, closingEnds);
  }

  private Iterator<Batch> close(Timers.Due due, long[] closingEnds) {
    GroupTable windows = new GroupTable(aggregation, aggregation.keyTypes(1), groupsPerRound);
    Iterator<Batch> merging =
        Outputs.ofEach(
            new Expansion(due.times(), closingEnds, due.size(), slideMicros),
            pairs -> {
              windows.merge(partials(due, pairs.spans(), pairs.ends()));
              return Outputs.pause();
            });
    return Outputs.then(
        merging,
        () -> {
          groupsPerRound = windows.size();
          return Outputs.inChunks(windows.allGroups(), windows::partials);
        });
  }

  private Batch partials(Timers.Due due, int[] spans, LongColumn ends) {
    int[] groups = new int[spans.length];
    for (int i = 0; i < groups.length; i++) {
      groups[i] = due.rows()[spans[i]];
    }
    return slices
        .keys()
        .selectRange(0, aggregation.keyCount())
        .gather(groups)
        .append(List.of(ends))
        .append(slices.summaries(groups));
  }
}
