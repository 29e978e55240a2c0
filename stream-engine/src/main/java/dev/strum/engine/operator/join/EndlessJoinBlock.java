package dev.strum.engine.operator.join;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.RowKind;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Parts;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.operator.join.EndlessSide.Change;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Room;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Runs a join with a {@link JoinBound.Endless}. A row adds or retracts its pairs as it comes. One
 * that can be in the result by itself counts its matches, and comes or goes as that count leaves or
 * reaches 0. Under a grace it does so only once its window is due.
 *
 * <p>A batch is netted first: a row that it both adds and retracts changes nothing, and neither
 * does a match that it only replaces by another.
 */
final class EndlessJoinBlock implements WorkingBlock {
  private final Step.Join step;
  private final Optional<Lifetime> lifetime;
  private final Pairing pairing;
  private final UnaryOperator<Batch> onTime;

  /** Numbers the keys of both sides, so one lookup serves to store and to search. */
  private final KeyIndex index;

  private final EndlessSide left;
  private final EndlessSide right;

  private EndlessJoinBlock(
      Step.Join step,
      JoinBound.Endless bound,
      Pairing pairing,
      UnaryOperator<Batch> onTime,
      Room room) {
    this.onTime = onTime;
    this.step = step;
    this.pairing = pairing;
    lifetime = bound.lifetime();
    index = new KeyIndex(step.input().types().subList(0, step.keyCount()), 0);
    left = new EndlessSide(step, true, bound.leftUpdates(), room.of(0));
    right = new EndlessSide(step, false, bound.rightUpdates(), room.of(1));
  }

  static KeyedOperator operator(
      Step.Join step, JoinBound.Endless bound, Memory memory, LongAdder lateRows, Rejects rejects) {
    Pairing pairing = new Pairing(step, rejects);
    UnaryOperator<Batch> onTime =
        rows ->
            bound
                .grace()
                .map(grace -> Verdicts.withoutLate(rows, step.keyCount() - 1, grace, lateRows))
                .orElse(rows);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(step.keyCount()),
            memory,
            new Waiting(onTime, OptionalInt.empty()),
            room -> new EndlessJoinBlock(step, bound, pairing, onTime, room)),
        watermark -> watermark);
  }

  @Override
  public Iterator<Batch> process(int input, Batch arrived) {
    Batch batch = onTime.apply(arrived);
    EndlessSide side = input == 0 ? left : right;
    NullKeys parts = NullKeys.of(batch, step.keyCount());
    Batch rows = parts.keyed();
    Iterator<Batch> output = side.updates() ? update(side, rows) : added(side, store(side, rows));
    return side.standsUnmatched
        ? Iterators.concat(alone(side, batch, parts.unkeyed()), output)
        : output;
  }

  private Iterator<Batch> update(EndlessSide side, Batch rows) {
    int firstNew = side.bag.rows.size();
    Change stored = store(side, Parts.withSign(rows, step.keyCount(), 1));
    Batch retractions = Parts.withSign(rows, step.keyCount(), -1);
    Change found = side.find(retractions, index.find(keysOf(retractions), retractions.size()));
    Change removed = found.where(i -> found.stored()[i] < firstNew);
    // Its rows are removed only after their walk, which needs to know when they would expire.
    Iterator<Batch> output =
        Outputs.then(
            removed(side, removed),
            () -> {
              side.remove(found);
              return added(side, stored.where(i -> side.isAlive(stored.stored()[i])));
            });
    EndlessSide other = otherThan(side);
    return Outputs.then(output, () -> flipped(other, other.orphans(), other.standsUnmatched));
  }

  private Change store(EndlessSide side, Batch rows) {
    int stamps = rows.columns().size() - 1;
    long[] expiries =
        lifetime
            .map(
                life ->
                    Arrays.stream(rows.longs(stamps), 0, rows.size()).map(life::expiry).toArray())
            .orElse(null);
    return side.add(rows, numberKeys(rows), expiries);
  }

  private Iterator<Batch> added(EndlessSide side, Change change) {
    EndlessSide other = otherThan(side);
    Partners partners = new Partners(other.bag, change.keys());
    Iterator<Batch> output =
        partners.forEachFill(
            found -> {
              int count = filter(side, change, partners, found);
              if (side.countsMatches()) {
                side.match(
                    Arrays.stream(partners.ownRows, 0, count)
                        .map(i -> change.stored()[i])
                        .toArray(),
                    count);
              }
              return Iterators.concat(
                  flipped(other, other.match(partners.otherRows, count), other.standsMatched),
                  Outputs.of(pairs(side, change, partners, count)));
            });
    return Outputs.then(output, () -> standingAlone(side, change));
  }

  private Iterator<Batch> removed(EndlessSide side, Change change) {
    Iterator<Batch> alone = standingAlone(side, change);
    EndlessSide other = otherThan(side);
    if (!step.kind().givesPairs() && side == left) {
      return alone;
    }
    Partners partners = new Partners(other.bag, change.keys());
    return Iterators.concat(
        alone,
        partners.forEachFill(
            found -> {
              int count = filter(side, change, partners, found);
              other.unmatch(partners.otherRows, count);
              return Outputs.of(pairs(side, change, partners, count));
            }));
  }

  /** Narrows the pairs that were found to those that match, and counts them. */
  private int filter(EndlessSide side, Change change, Partners partners, int found) {
    int count = lifetime.isPresent() ? contemporaries(side, change, partners, found) : found;
    Batch others = otherThan(side).bag.rows.view();
    return side == left
        ? pairing.filter(change.rows(), partners.ownRows, others, partners.otherRows, count)
        : pairing.filter(others, partners.otherRows, change.rows(), partners.ownRows, count);
  }

  /**
   * Rows match only if each came before the other expired. That does not depend on when timers
   * fire, so a retraction finds the pairs that its row made, and a replay does too.
   */
  private int contemporaries(EndlessSide side, Change change, Partners partners, int found) {
    long span = lifetime.orElseThrow().expiry(0);
    Timers own = side.bag.timers;
    Timers others = otherThan(side).bag.timers;
    int count = 0;
    for (int i = 0; i < found; i++) {
      long distance =
          own.timeOf(change.stored()[partners.ownRows[i]]) - others.timeOf(partners.otherRows[i]);
      partners.ownRows[count] = partners.ownRows[i];
      partners.otherRows[count] = partners.otherRows[i];
      count += Math.abs(distance) < span ? 1 : 0;
    }
    return count;
  }

  private Batch pairs(EndlessSide side, Change change, Partners partners, int found) {
    int count = step.kind().givesPairs() ? found : 0;
    Batch others = otherThan(side).bag.rows.view();
    return side == left
        ? pairing.pairs(change.rows(), partners.ownRows, others, partners.otherRows, count)
        : withKinds(
            pairing.pairs(others, partners.otherRows, change.rows(), partners.ownRows, count),
            change.rows().column(step.keyCount()).gather(partners.ownRows, count));
  }

  private Iterator<Batch> standingAlone(EndlessSide side, Change change) {
    int[] stored = change.stored();
    return side.countsMatches()
        ? alone(
            side,
            change.rows(),
            IntStream.range(0, stored.length).filter(i -> side.standsAlone(stored[i])).toArray())
        : Outputs.none();
  }

  /** Some rows of a batch by themselves, with the kinds that they came with. */
  private Iterator<Batch> alone(EndlessSide side, Batch rows, int[] positions) {
    return Outputs.inChunks(
        positions,
        chunk ->
            withKinds(
                pairing.alone(side.isLeft, rows, chunk),
                rows.column(step.keyCount()).gather(chunk, chunk.length)));
  }

  /** Stored rows that come into the result by themselves, or that leave it. */
  private Iterator<Batch> flipped(EndlessSide side, int[] rows, boolean enter) {
    RowKind kind = enter ? RowKind.INSERT : RowKind.DELETE;
    return Outputs.inChunks(
        rows,
        chunk ->
            withKinds(
                pairing.alone(side.isLeft, side.bag.rows.view(), chunk),
                kind.column(chunk.length)));
  }

  private Batch withKinds(Batch result, Column kinds) {
    List<Column> columns = new ArrayList<>(result.columns());
    int place = step.results().indexOf(step.keyCount());
    if (place >= 0) {
      columns.set(place, kinds);
    }
    return new Batch(columns, result.size());
  }

  private int[] numberKeys(Batch rows) {
    int[] keys = index.add(keysOf(rows), rows.size());
    left.bag.reserveKeys(index.size());
    right.bag.reserveKeys(index.size());
    return keys;
  }

  private List<Column> keysOf(Batch rows) {
    return rows.columns().subList(0, step.keyCount());
  }

  private EndlessSide otherThan(EndlessSide side) {
    return side == left ? right : left;
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    return Iterators.concat(
        flipped(left, left.advance(watermark), true),
        flipped(right, right.advance(watermark), true));
  }

  @Override
  public boolean hasChanges() {
    return left.hasNewRows() || right.hasNewRows();
  }

  @Override
  public List<Batch> export() {
    return List.of(left.export(), right.export());
  }

  @Override
  public void load(int table, Batch rows) {
    (table == 0 ? left : right).load(rows, numberKeys(rows));
  }

  @Override
  public List<Timers> timers() {
    return List.of(left.bag.timers, right.bag.timers);
  }

  @Override
  public long bytes() {
    return index.bytes() + left.bytes() + right.bytes();
  }
}
