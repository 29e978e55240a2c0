package dev.strum.engine.operator.join;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Copies;
import dev.strum.engine.state.Timers;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import it.unimi.dsi.fastutil.ints.IntArrays;
import java.util.Arrays;
import java.util.List;
import java.util.Objects;
import java.util.function.IntPredicate;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * The stored rows of one side of an {@link EndlessJoinBlock}, or of a {@link LookupBlock}'s
 * reference.
 */
final class EndlessSide {
  /** Rows that came in one batch, with the number that each is stored under and that of its key. */
  record Change(Batch rows, int[] stored, int[] keys) {
    Change where(IntPredicate test) {
      int[] kept = IntStream.range(0, stored.length).filter(test).toArray();
      return kept.length == stored.length
          ? this
          : new Change(rows.gather(kept), picked(stored, kept), picked(keys, kept));
    }

    private static int[] picked(int[] values, int[] positions) {
      return Arrays.stream(positions).map(i -> values[i]).toArray();
    }
  }

  /** In place of a count of matches: it has lost its last, and the result has yet to show that. */
  private static final int ORPHANED = -1;

  final boolean isLeft;
  final Bag bag;

  /** Whether a row is in the result by itself: while it has no match, or while it has some. */
  final boolean standsUnmatched;

  final boolean standsMatched;

  private final int width;
  private final @Nullable Copies copies;
  private final int lastKey;
  private final @Nullable Verdicts verdicts;
  private final IntArrayList orphans = new IntArrayList();

  /** How many matches each row has, if it can be in the result by itself. */
  private int[] matches = IntArrays.EMPTY_ARRAY;

  EndlessSide(Step.Join step, boolean isLeft, boolean updates, int capacity) {
    this.isLeft = isLeft;
    List<Type> types = step.input().types();
    width = isLeft ? step.leftWidth() : types.size() - step.leftWidth();
    bag =
        new Bag(
            isLeft ? types.subList(0, width) : types.subList(step.leftWidth(), types.size()),
            capacity);
    lastKey = step.keyCount() - 1;
    verdicts =
        step.bound() instanceof JoinBound.Endless endless
            ? endless.grace().map(grace -> new Verdicts(grace, bag.timers)).orElse(null)
            : null;
    standsUnmatched = isLeft ? step.kind().keepsUnmatchedLeft() : step.kind().keepsUnmatchedRight();
    standsMatched = isLeft && step.kind() == JoinKind.SEMI;
    copies =
        updates
            ? new Copies(
                IntStream.range(0, width)
                    .filter(column -> column != step.keyCount())
                    .boxed()
                    .toList(),
                capacity)
            : null;
  }

  boolean updates() {
    return copies != null;
  }

  boolean countsMatches() {
    return standsUnmatched || standsMatched;
  }

  /**
   * Stores rows, to live until their window is final, or else until the input ends unless each has
   * a time to expire at.
   */
  Change add(Batch rows, int[] keys, long @Nullable [] expiries) {
    int first = bag.add(rows, keys);
    if (verdicts != null) {
      verdicts.grow(bag.rows.view().longs(lastKey), bag.rows.size());
    } else if (expiries == null) {
      bag.timers.addLasting(keys.length);
    } else {
      bag.timers.add(expiries, 0, keys.length, 0);
    }
    if (copies != null) {
      copies.add(rows);
    }
    if (countsMatches()) {
      matches = IntArrays.grow(matches, bag.rows.size());
    }
    return new Change(rows, IntStream.range(first, first + keys.length).toArray(), keys);
  }

  /** The stored rows that some retractions are for, which stay until they are {@link #remove}d. */
  Change find(Batch retractions, int[] keys) {
    int[] found = Objects.requireNonNull(copies).take(retractions, bag.rows.view(), this::isAlive);
    return new Change(retractions, found, keys).where(i -> found[i] != Copies.NONE);
  }

  void remove(Change change) {
    Arrays.stream(change.stored).forEach(bag::remove);
  }

  boolean isAlive(int row) {
    return bag.timers.timeOf(row) != Timers.NEVER;
  }

  boolean standsAlone(int row) {
    return countsMatches() && (matches[row] > 0) == standsMatched && isShown(row);
  }

  /** A row is not in the result by itself before its window is due. */
  private boolean isShown(int row) {
    return verdicts == null || verdicts.isGiven(row);
  }

  boolean hasNewRows() {
    return verdicts != null && countsMatches() && verdicts.hasNewEntries();
  }

  /** Counts one more match for each of these rows, and gives those that were shown to have none. */
  int[] match(int[] rows, int count) {
    IntArrayList first = new IntArrayList();
    for (int i = 0; countsMatches() && i < count; i++) {
      int before = matches[rows[i]];
      matches[rows[i]] = Math.max(before, 0) + 1;
      if (before == 0 && isShown(rows[i])) {
        first.add(rows[i]);
      }
    }
    return first.toIntArray();
  }

  /**
   * Counts one less. A row that is left with none may yet find another, before {@link #orphans}.
   */
  void unmatch(int[] rows, int count) {
    for (int i = 0; countsMatches() && i < count; i++) {
      if (--matches[rows[i]] == 0) {
        matches[rows[i]] = ORPHANED;
        orphans.add(rows[i]);
      }
    }
  }

  /** The rows that have lost their last match since the last call, and have not found another. */
  int[] orphans() {
    int[] rows = orphans.intStream().filter(row -> matches[row] == ORPHANED).toArray();
    Arrays.stream(rows).forEach(row -> matches[row] = 0);
    orphans.clear();
    return Arrays.stream(rows).filter(this::isShown).toArray();
  }

  /** Retires the rows whose time is up, and gives those that now come to stand alone. */
  int[] advance(long watermark) {
    if (verdicts == null) {
      retire(bag.timers.fire(watermark).rows(), watermark);
      return IntArrays.EMPTY_ARRAY;
    }
    Verdicts.Turn turn = verdicts.advance(watermark);
    retire(turn.ended(), watermark);
    return Arrays.stream(turn.due()).filter(this::standsAlone).toArray();
  }

  private void retire(int[] expired, long watermark) {
    if (watermark != Watermarks.END) {
      Arrays.stream(expired).forEach(bag::remove);
    }
  }

  /** The live rows, followed by the timer of each and how many matches it has. */
  Batch export() {
    Timers.Due live = bag.timers.pending();
    long[] counts = new long[live.size()];
    for (int i = 0; countsMatches() && i < counts.length; i++) {
      counts[i] = matches[live.rows()[i]];
    }
    return bag.rows
        .view()
        .pick(live.rows(), live.size())
        .append(List.of(live.timeColumn(), LongColumn.of(counts)));
  }

  void load(Batch exported, int[] keys) {
    int[] stored = add(exported, keys, exported.longs(width)).stored;
    if (verdicts != null) {
      verdicts.restore(stored, exported.longs(width));
    }
    long[] counts = exported.longs(width + 1);
    for (int i = 0; countsMatches() && i < stored.length; i++) {
      matches[stored[i]] = (int) counts[i];
    }
  }

  long bytes() {
    return bag.bytes()
        + (copies == null ? 0 : copies.bytes())
        + (verdicts == null ? 0 : verdicts.bytes())
        + (long) matches.length * Integer.BYTES;
  }
}
