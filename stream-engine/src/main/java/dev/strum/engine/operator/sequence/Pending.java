package dev.strum.engine.operator.sequence;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.engine.operator.order.RowOrder;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.Rows;
import dev.strum.engine.state.Timers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The rows of one block that wait for the watermark to pass them. */
final class Pending {
  /** Fewer rows than this are not worth sorting to find the needless ones. */
  private static final int LEAST_ROWS_TO_THIN = 2 * Batch.TARGET_ROWS;

  private final List<Type> types;
  private final Sequencing sequencing;
  private final RowOrder order;
  private final RowOrder peers;
  private final boolean needsPeers;
  private Rows rows;
  private Timers timers = new Timers(0);
  private int rowsAfterThinning;

  /** From the last thinning, for as long as all the rows that it kept are here. */
  private @Nullable Bars bars;

  Pending(Step.Sequence step) {
    types = step.input().types();
    sequencing = step.sequencing();
    Stream<SortKey> ties =
        sequencing.ties().stream()
            .map(column -> new SortKey(column, sequencing.lastFirst(), !sequencing.lastFirst()));
    order = new RowOrder(Stream.concat(peerOrder(sequencing).stream(), ties).toList());
    peers = new RowOrder(peerOrder(sequencing));
    needsPeers =
        step.walk() instanceof Walk.Over over
            && over.calls().contains(new OverCall.Place(OverCall.Ranking.RANK));
    rows = new Rows(types, 0);
  }

  /** The order of a sequence, but for its ties. */
  static List<SortKey> peerOrder(Sequencing sequencing) {
    return Stream.concat(
            Stream.of(SortKey.ascending(sequencing.time())), sequencing.order().stream())
        .toList();
  }

  void add(Batch batch) {
    store(bars == null ? batch : bars.contenders(batch, peers));
    if (sequencing.needed() != Plan.Limit.ALL
        && timers.live() >= Math.max(LEAST_ROWS_TO_THIN, 2 * rowsAfterThinning)) {
      thin();
    }
  }

  boolean isDueBy(long watermark) {
    return timers.earliest() <= watermark;
  }

  /** Gives up the rows that are dated before the watermark, in order. */
  Batch release(long watermark) {
    int[] due = timers.fire(watermark).rows();
    bars = null;
    order.sort(rows.view(), due);
    Batch released = rows.view().gather(due);
    if (timers.size() > 2 * timers.live()) {
      replace(export());
      rowsAfterThinning = Math.min(rowsAfterThinning, timers.live());
    }
    return released;
  }

  Batch export() {
    Timers.Due live = timers.pending();
    return rows.view().filter(live.rows(), live.size());
  }

  Timers timers() {
    return timers;
  }

  long bytes() {
    return rows.bytes() + timers.bytes() + (bars == null ? 0 : bars.bytes());
  }

  private void store(Batch batch) {
    rows.append(batch);
    timers.add(batch.longs(sequencing.time()), 0, batch.size(), 1);
  }

  /** Starts afresh here, which spares the history being copied for the sake of these dead rows. */
  private void replace(Batch live) {
    rows = new Rows(types, 2 * live.size());
    timers = new Timers(2 * live.size());
    store(live);
  }

  /** Keeps each key's first rows, as many as are needed. */
  private void thin() {
    Batch all = export();
    int keyCount = sequencing.keys().size();
    KeyIndex index = new KeyIndex(types.subList(0, keyCount), 0);
    int[] keys = index.add(all.columns().subList(0, keyCount), all.size());
    int[] sorted = IntStream.range(0, all.size()).toArray();
    order.sort(all, sorted);
    int[] taken = new int[index.size()];
    int[] lastTaken = new int[index.size()];
    IntArrayList kept = new IntArrayList();
    for (int row : sorted) {
      int key = keys[row];
      if (taken[key] < sequencing.needed()
          || (needsPeers && peers.compare(all, row, all, lastTaken[key]) == 0)) {
        taken[key]++;
        lastTaken[key] = row;
        kept.add(row);
      }
    }
    replace(all.gather(kept.elements(), kept.size()));
    rowsAfterThinning = kept.size();
    int[] lastOfFull =
        IntStream.range(0, taken.length)
            .filter(key -> taken[key] > 0 && taken[key] >= sequencing.needed())
            .map(key -> lastTaken[key])
            .toArray();
    bars = new Bars(types.subList(0, keyCount), all.gather(lastOfFull));
  }
}
