package dev.strum.engine.operator.join;

import com.google.common.collect.AbstractIterator;
import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyIndex;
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
import org.jspecify.annotations.Nullable;

/**
 * Runs {@link Step.Join}. Pairs are given as they are found. Rows that stand alone in the result
 * are given when they expire, since only then is it known whether they have a match.
 */
public final class JoinBlock implements WorkingBlock {
  private final Step.Join step;
  private final Pairing pairing;
  private final LongAdder lateRows;

  /** Numbers each key and bucket, for both sides, so one lookup serves to store and to search. */
  private final KeyIndex index;

  /** If not, all rows have one time. */
  private final boolean hasBuckets;

  private final Side left;
  private final Side right;

  private JoinBlock(Step.Join step, Pairing pairing, LongAdder lateRows, Room room) {
    this.step = step;
    this.pairing = pairing;
    this.lateRows = lateRows;
    List<Type> types = step.input().types();
    int time = step.keyCount();
    int leftRows = room.of(0);
    int rightRows = room.of(1);
    hasBuckets =
        step.bound() instanceof JoinBound.Interval || step.bound() instanceof JoinBound.SameWindow;
    // With no buckets to part them, the rows of the larger side mostly share their keys.
    index =
        hasBuckets
            ? new KeyIndex(types.subList(0, time + 1), Math.max(leftRows, rightRows))
            : new KeyIndex(types.subList(0, time), Math.min(leftRows, rightRows));
    left = new Side(types.subList(0, step.leftWidth()), time, Reach.ofLeft(step.bound()), leftRows);
    right =
        new Side(
            types.subList(step.leftWidth(), types.size()),
            time,
            Reach.ofRight(step.bound()),
            rightRows);
  }

  public static KeyedOperator operator(
      Step.Join step, Memory memory, LongAdder lateRows, Rejects rejects) {
    Pairing pairing = new Pairing(step, rejects);
    long lagMicros =
        Math.max(Reach.ofLeft(step.bound()).lagMicros(), Reach.ofRight(step.bound()).lagMicros());
    return new KeyedOperator(
        new KeyedState<>(
            keying(step),
            memory,
            new Waiting(rows -> withoutLate(rows, step, lateRows), OptionalInt.empty()),
            room -> new JoinBlock(step, pairing, lateRows, room)),
        watermark -> watermark - lagMicros,
        (pages, watermark) ->
            new PagedJoin(step, () -> new JoinBlock(step, pairing, lateRows, Room.NONE), pages)
                .run(watermark));
  }

  /** A side can be copied unless its rows may stand alone in the result, as each copy would. */
  public static Keying keying(Step.Join step) {
    JoinKind kind = step.kind();
    return new Keying(
        step.routingKeyCount(),
        List.of(
            new Keying.Side(step.leftWidth(), step.keyCount(), !kind.keepsUnmatchedRight()),
            new Keying.Side(
                step.input().size() - step.leftWidth(),
                step.keyCount(),
                kind.givesPairs() && !kind.keepsUnmatchedLeft())));
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    Side side = side(input);
    Batch rows = withoutLate(batch, step, lateRows);
    NullKeys parts = NullKeys.of(rows, step.keyCount() + 1);
    Iterator<Batch> matches = match(side, parts.keyed());
    return keepsUnmatched(side)
        ? Iterators.concat(matches, alone(side, rows, parts.unkeyed()))
        : matches;
  }

  /** An inner join need not look for pairs, since it does not remember which rows have matched. */
  @Override
  public Iterator<Batch> replay(int input, Batch batch) {
    if (step.kind() != JoinKind.INNER) {
      return process(input, batch);
    }
    Side side = side(input);
    Batch rows = NullKeys.of(batch, step.keyCount() + 1).keyed();
    store(side, rows, bucketsOf(side, rows));
    return Outputs.none();
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    return Iterators.concat(expire(left, watermark), expire(right, watermark));
  }

  private static Batch withoutLate(Batch batch, Step.Join step, LongAdder lateRows) {
    long[] times = batch.longs(step.keyCount());
    int[] onTime = new int[batch.size()];
    int count = 0;
    for (int row = 0; row < batch.size(); row++) {
      if (times[row] >= batch.watermark() || batch.column(step.keyCount()).isNull(row)) {
        onTime[count++] = row;
      }
    }
    lateRows.add(batch.size() - count);
    return batch.filter(onTime, count);
  }

  private Iterator<Batch> match(Side side, Batch rows) {
    long[] buckets = bucketsOf(side, rows);
    int[] keys = store(side, rows, buckets);
    Candidates candidates = new Candidates(side, side == left ? right : left, rows.size());
    candidates.search(keys, row -> row);
    if (!side.reach.isInstant()) {
      int[] crossing = new int[rows.size()];
      long[] neighbours = new long[rows.size()];
      int count = side.reach.crossings(rows.longs(step.keyCount()), buckets, crossing, neighbours);
      Batch crossingKeys = keysOf(rows).filter(crossing, count);
      candidates.search(index.find(withBuckets(crossingKeys, neighbours), count), i -> crossing[i]);
    }
    return new AbstractIterator<>() {
      @Override
      protected @Nullable Batch computeNext() {
        return candidates.isDone() ? endOfData() : nextPairs(side, candidates);
      }
    };
  }

  private Batch nextPairs(Side side, Candidates candidates) {
    int found = candidates.fill();
    int[] leftRows = side == left ? candidates.ownRows : candidates.otherRows;
    int[] rightRows = side == left ? candidates.otherRows : candidates.ownRows;
    Batch leftView = left.rows.view();
    Batch rightView = right.rows.view();
    int count = pairing.filter(leftView, leftRows, rightView, rightRows, found);
    if (step.kind() != JoinKind.INNER) {
      left.markMatched(leftRows, count);
      right.markMatched(rightRows, count);
    }
    return pairing.pairs(
        leftView, leftRows, rightView, rightRows, step.kind().givesPairs() ? count : 0);
  }

  private int[] store(Side side, Batch rows, long[] buckets) {
    int[] keys = index.add(withBuckets(keysOf(rows), buckets), rows.size());
    left.chains.reserveKeys(index.size());
    right.chains.reserveKeys(index.size());
    side.add(rows, keys);
    return keys;
  }

  private long[] bucketsOf(Side side, Batch rows) {
    return side.reach.buckets(rows.longs(step.keyCount()), rows.size());
  }

  private Batch keysOf(Batch rows) {
    return rows.selectRange(0, step.keyCount());
  }

  private List<Column> withBuckets(Batch keys, long[] buckets) {
    return hasBuckets
        ? keys.append(List.of(new LongColumn(buckets, keys.size(), null))).columns()
        : keys.columns();
  }

  private Iterator<Batch> expire(Side side, long watermark) {
    boolean semi = side == left && step.kind() == JoinKind.SEMI;
    if (!semi && !keepsUnmatched(side)) {
      side.timers.fireLazily(watermark);
      return Outputs.none();
    }
    int[] expired = side.timers.fire(watermark).rows();
    return alone(side, side.rows.view(), side.whereMatched(expired, semi));
  }

  private Iterator<Batch> alone(Side side, Batch rows, int[] positions) {
    return Outputs.inChunks(positions, chunk -> pairing.alone(side == left, rows, chunk));
  }

  private boolean keepsUnmatched(Side side) {
    return side == left ? step.kind().keepsUnmatchedLeft() : step.kind().keepsUnmatchedRight();
  }

  private Side side(int input) {
    return input == 0 ? left : right;
  }

  @Override
  public List<Batch> export() {
    return List.of(left.export(), right.export());
  }

  @Override
  public void load(int table, Batch rows) {
    Side side = side(table);
    store(side, rows, bucketsOf(side, rows));
    side.restoreMarks(rows);
  }

  /** As {@link #load}, but also gives the pairs that the rows make. */
  Iterator<Batch> loadAndMatch(int table, Batch rows) {
    Iterator<Batch> pairs = match(side(table), rows);
    side(table).restoreMarks(rows);
    return pairs;
  }

  @Override
  public List<Timers> timers() {
    return List.of(left.timers, right.timers);
  }

  @Override
  public long bytes() {
    return index.bytes() + left.bytes() + right.bytes();
  }
}
