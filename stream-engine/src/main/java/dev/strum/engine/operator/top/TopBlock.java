package dev.strum.engine.operator.top;

import com.google.common.collect.Iterators;
import com.google.common.primitives.Ints;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Parts;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.operator.order.RowOrder;
import dev.strum.engine.plan.Ranking;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Copies;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Rows;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import it.unimi.dsi.fastutil.booleans.BooleanArrays;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Step.Top}. It notes the keys whose leaders have changed, and at a flush gives the
 * difference from what it last showed of each.
 *
 * <p>Its first table has the rows, with the place that each is shown in and whether it still
 * competes. Under a lifetime or a grace a second has the keys, each with its timer.
 */
public final class TopBlock implements WorkingBlock {
  private final Step.Top step;
  private final Ranking ranking;
  private final RowOrder order;
  private final KeyIndex index;
  private final Rows rows;
  private final Timers timers;
  private final Timers keyTimers = new Timers(0);
  private final Standings standings;
  private final @Nullable Copies copies;
  private final @Nullable Verdicts verdicts;
  private final LongAdder lateRows;
  private final IntArrayList changedKeys = new IntArrayList();
  private boolean[] isChanged = BooleanArrays.EMPTY_ARRAY;

  /** The rows that are competing under the numbers after those of the stored ones. */
  private Batch unstored;

  private TopBlock(Step.Top step, LongAdder lateRows, int capacity) {
    this.step = step;
    this.lateRows = lateRows;
    ranking = step.ranking();
    verdicts = ranking.grace().map(grace -> new Verdicts(grace, keyTimers)).orElse(null);
    order = new RowOrder(ranking.order());
    List<Type> types = step.input().types();
    int keyCapacity = ranking.kinds().isPresent() ? 0 : (int) (capacity / ranking.count());
    index = new KeyIndex(types.subList(0, ranking.keys().size()), keyCapacity);
    rows = new Rows(types, capacity);
    timers = new Timers(capacity);
    unstored = rows.view();
    int limit = Ints.saturatedCast(ranking.count());
    standings = new Standings(limit, ranking.kinds().isPresent(), timers, this::compare);
    standings.makeRoom(keyCapacity, capacity);
    copies =
        ranking.kinds().isPresent()
            ? new Copies(
                IntStream.range(0, types.size())
                    .filter(column -> column != ranking.kinds().getAsInt())
                    .boxed()
                    .toList(),
                capacity)
            : null;
  }

  public static KeyedOperator operator(Step.Top step, Memory memory, LongAdder lateRows) {
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(step.ranking().keys().size()),
            memory,
            new Waiting(rows -> withoutLate(rows, step.ranking(), lateRows), OptionalInt.empty()),
            room -> new TopBlock(step, lateRows, room.of(0))),
        watermark -> watermark);
  }

  private static Batch withoutLate(Batch rows, Ranking ranking, LongAdder lateRows) {
    return ranking
        .grace()
        .map(grace -> Verdicts.withoutLate(rows, ranking.keys().size() - 1, grace, lateRows))
        .orElse(rows);
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    if (step.lifetime().isEmpty()) {
      Batch onTime = withoutLate(batch, ranking, lateRows);
      compete(onTime, numberKeys(onTime));
      return Outputs.none();
    }
    int stamps = step.input().size();
    return Outputs.ofEach(
        Parts.runs(batch, stamps).iterator(), run -> process(run, run.longs(stamps)[0]));
  }

  private Iterator<Batch> process(Batch run, long stamp) {
    int[] keys = numberKeys(run);
    Iterator<Batch> last =
        forget(
            Arrays.stream(keys).filter(key -> keyTimers.timeOf(key) <= stamp).distinct().toArray());
    long expiry = step.lifetime().orElseThrow().expiry(stamp);
    for (int key : keys) {
      long before = keyTimers.timeOf(key);
      keyTimers.reset(key, before == Timers.NEVER ? expiry : Math.max(before, expiry));
    }
    compete(run, keys);
    return last;
  }

  private void compete(Batch batch, int[] keys) {
    if (copies == null) {
      enterUnstored(batch, keys);
      return;
    }
    int kinds = ranking.kinds().orElseThrow();
    Batch added = Parts.withSign(batch, kinds, 1);
    int[] addedKeys = added.size() == batch.size() ? keys : numberKeys(added);
    enter(store(added), addedKeys);
    Batch retracted = Parts.withSign(batch, kinds, -1);
    int[] retractedKeys = numberKeys(retracted);
    int[] found = copies.take(retracted, rows.view(), standings::competes);
    for (int i = 0; i < found.length; i++) {
      if (found[i] != Copies.NONE && standings.withdraw(retractedKeys[i], found[i])) {
        noteChange(retractedKeys[i]);
      }
    }
  }

  /** Stores only the rows that lead once the whole batch has competed. */
  private void enterUnstored(Batch batch, int[] keys) {
    int first = rows.size();
    unstored = batch;
    standings.meet(first, order.ranks(batch), index.size());
    enter(first, keys);
    int[] leading = new int[keys.length];
    int count = 0;
    for (int i = 0; i < keys.length; i++) {
      leading[count] = i;
      count += standings.leads(first + i) ? 1 : 0;
    }
    if (count == keys.length) {
      rows.append(batch);
    } else {
      standings.renumber(first, keys, leading, count);
      rows.append(batch.columns(), leading, count);
    }
    timers.addLasting(count);
    unstored = rows.view();
  }

  /** Gives the number of the first. */
  private int store(Batch batch) {
    int first = rows.size();
    rows.append(batch);
    timers.addLasting(batch.size());
    standings.meet(first, order.ranks(batch), index.size());
    if (copies != null) {
      copies.add(batch);
    }
    return first;
  }

  private void enter(int first, int[] keys) {
    for (int i = 0; i < keys.length; i++) {
      if (standings.enter(keys[i], first + i)) {
        noteChange(keys[i]);
      }
    }
  }

  private int compare(int row, int other) {
    Batch stored = rows.view();
    int size = stored.size();
    return order.compare(
        row < size ? stored : unstored, row < size ? row : row - size,
        other < size ? stored : unstored, other < size ? other : other - size);
  }

  private int[] numberKeys(Batch batch) {
    int[] keys = index.add(batch.columns().subList(0, ranking.keys().size()), batch.size());
    isChanged = BooleanArrays.grow(isChanged, index.size());
    if (verdicts != null) {
      verdicts.grow(index.keys().longs(ranking.keys().size() - 1), index.size());
    } else if (step.lifetime().isPresent()) {
      int known = keyTimers.size();
      keyTimers.addLasting(index.size() - known);
      IntStream.range(known, index.size()).forEach(key -> keyTimers.reset(key, Timers.NEVER));
    }
    return keys;
  }

  /** A window that has yet to be given has nothing to correct. */
  private void noteChange(int key) {
    if (!isChanged[key] && (verdicts == null || verdicts.isGiven(key))) {
      isChanged[key] = true;
      changedKeys.add(key);
    }
  }

  @Override
  public boolean hasChanges() {
    return !changedKeys.isEmpty() || (verdicts != null && verdicts.hasNewEntries());
  }

  @Override
  public Iterator<Batch> giveChanges() {
    int[] keys = changedKeys.toIntArray();
    changedKeys.clear();
    int keysAtOnce = (int) Math.max(1, Batch.TARGET_ROWS / ranking.count());
    return Outputs.ofEach(
        IntStream.iterate(0, from -> from < keys.length, from -> from + keysAtOnce).iterator(),
        from -> {
          int[] some = Arrays.copyOfRange(keys, from, Math.min(from + keysAtOnce, keys.length));
          Arrays.stream(some).forEach(key -> isChanged[key] = false);
          return show(some);
        });
  }

  private Iterator<Batch> show(int[] keys) {
    TopChanges changes = new TopChanges(step);
    for (int key : keys) {
      if (step.showsPlaces()) {
        standings.showByPlace(key, changes);
      } else {
        standings.showAsSet(key, changes);
      }
    }
    return changes.of(rows.view());
  }

  /** Gives the last changes of some keys, which then start anew. */
  private Iterator<Batch> forget(int[] keys) {
    Iterator<Batch> last = show(keys);
    Arrays.stream(keys).forEach(standings::forget);
    return last;
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    if (verdicts != null) {
      Verdicts.Turn turn = verdicts.advance(watermark);
      return Iterators.concat(show(turn.due()), forget(turn.ended()));
    }
    if (watermark != Watermarks.END) {
      return forget(keyTimers.fire(watermark).rows());
    }
    return Outputs.then(
        giveChanges(),
        () -> {
          timers().forEach(table -> table.fire(watermark));
          return Outputs.none();
        });
  }

  @Override
  public List<Batch> export() {
    int[] live = timers.liveRows();
    Column places = LongColumn.of(standings.shownPlaces(index.size())).gather(live, live.length);
    Column compete =
        LongColumn.of(
            Arrays.stream(live).mapToLong(row -> standings.competes(row) ? 1 : 0).toArray());
    Timers.Due keys = keyTimers.pending();
    return List.of(
        rows.view().pick(live, live.length).append(List.of(places, compete)),
        index.keys().gather(keys.rows()).append(List.of(keys.timeColumn())));
  }

  @Override
  public void load(int table, Batch exported) {
    int[] keys = numberKeys(exported);
    if (table == 0) {
      loadRows(exported, keys);
    } else {
      loadKeys(keys, exported.longs(ranking.keys().size()));
    }
    IntStream.range(0, index.size())
        .filter(key -> !standings.isShownAsItIs(key))
        .forEach(this::noteChange);
  }

  private void loadKeys(int[] keys, long[] times) {
    standings.makeRoom(index.size(), rows.size());
    if (verdicts != null) {
      verdicts.restore(keys, times);
    } else {
      IntStream.range(0, keys.length).forEach(i -> keyTimers.reset(keys[i], times[i]));
    }
  }

  private void loadRows(Batch exported, int[] keys) {
    int first = store(exported);
    long[] places = exported.longs(step.input().size());
    long[] compete = exported.longs(step.input().size() + 1);
    for (int i = 0; i < keys.length; i++) {
      if (places[i] > 0) {
        standings.restoreShown(keys[i], first + i, (int) places[i]);
      }
      if (compete[i] != 0) {
        standings.enter(keys[i], first + i);
      }
    }
  }

  @Override
  public List<Timers> timers() {
    return List.of(timers, keyTimers);
  }

  @Override
  public long bytes() {
    return index.bytes()
        + rows.bytes()
        + timers.bytes()
        + keyTimers.bytes()
        + standings.bytes()
        + (copies == null ? 0 : copies.bytes())
        + (verdicts == null ? 0 : verdicts.bytes())
        + isChanged.length
        + (long) changedKeys.elements().length * Integer.BYTES;
  }
}
