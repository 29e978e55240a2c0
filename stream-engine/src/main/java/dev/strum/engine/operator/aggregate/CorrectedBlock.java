package dev.strum.engine.operator.aggregate;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.RowKind;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.Sieve;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Grace;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;

/**
 * Runs {@link Step.FinishCorrected}. It has a row for each key and window, which stays after it has
 * been given. A result follows from the partials alone, in their order, so none needs to be kept to
 * be taken back.
 */
public final class CorrectedBlock implements WorkingBlock {
  private static final int END = 0;
  private static final int FIRST_KEY = Step.StartCorrected.ROUTING_KEY_COUNT;

  private final Aggregation aggregation;
  private final Sieve sieve;
  private final int keyWidth;
  private final GroupTable groups;
  private final Timers timers;
  private final Verdicts verdicts;

  private CorrectedBlock(Aggregation aggregation, long latenessMicros, Sieve sieve, int capacity) {
    this.aggregation = aggregation;
    this.sieve = sieve;
    List<Type> keyTypes = new ArrayList<>(Collections.nCopies(FIRST_KEY, Type.BIGINT));
    keyTypes.addAll(aggregation.keyTypes(0));
    keyWidth = keyTypes.size();
    groups = new GroupTable(aggregation, keyTypes, capacity);
    timers = new Timers(capacity);
    verdicts = new Verdicts(new Grace(0, latenessMicros), timers);
  }

  public static KeyedOperator operator(Step.FinishCorrected step, Memory memory, Rejects rejects) {
    Aggregation aggregation = new Aggregation(step.grouping());
    Sieve sieve = new Sieve(aggregation.groupSchema(), rejects);
    long lateness = step.latenessMicros();
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(Step.StartCorrected.ROUTING_KEY_COUNT),
            memory,
            new Waiting(partials -> partials, OptionalInt.empty()),
            room -> new CorrectedBlock(aggregation, lateness, sieve, room.of(0))),
        // Steps above must neither forget what may yet be corrected, nor give what is yet to come.
        watermark ->
            step.grouping()
                .window()
                .map(
                    w ->
                        Math.min(
                            w.timeOfFirstOpen(watermark),
                            w.timeOfFirstOpen(watermark + lateness) - lateness))
                .orElse(watermark));
  }

  @Override
  public Iterator<Batch> process(int input, Batch partials) {
    int[] targets = groupsOf(partials);
    int[] changed = verdicts.givenAmong(targets);
    Batch before = partials(changed);
    groups.merge(targets, partials.selectRange(keyWidth, partials.columns().size()).columns());
    return changed.length == 0 ? Outputs.none() : corrections(before, partials(changed));
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    return Outputs.ofEach(
        Outputs.inChunks(verdicts.advance(watermark).due(), this::partials),
        partials -> results(partials, sieve, RowKind.INSERT));
  }

  @Override
  public boolean hasChanges() {
    return verdicts.hasNewEntries();
  }

  /** Gives partials, and their timers. */
  @Override
  public List<Batch> export() {
    Timers.Due live = timers.pending();
    return List.of(groups.partials(live.rows()).append(List.of(live.timeColumn())));
  }

  @Override
  public void load(int table, Batch rows) {
    int last = rows.columns().size() - 1;
    int[] targets = groupsOf(rows);
    groups.merge(targets, rows.selectRange(keyWidth, last).columns());
    verdicts.restore(targets, rows.longs(last));
  }

  @Override
  public List<Timers> timers() {
    return List.of(timers);
  }

  @Override
  public long bytes() {
    return groups.bytes() + timers.bytes() + verdicts.bytes();
  }

  private int[] groupsOf(Batch partials) {
    int[] targets = groups.groupsOf(partials.selectRange(0, keyWidth));
    verdicts.grow(groups.keys().longs(END), groups.size());
    return targets;
  }

  /** In the form that {@link Aggregation#results} takes. */
  private Batch partials(int[] some) {
    Batch keys = groups.keys();
    return keys.selectRange(FIRST_KEY, keyWidth)
        .append(List.of(keys.column(END)))
        .gather(some)
        .append(groups.summaries(some));
  }

  /** A group that has a bad value was rejected, or is now, and so has only half of an update. */
  private Iterator<Batch> corrections(Batch before, Batch after) {
    try {
      return Outputs.of(updates(aggregation.results(before), aggregation.results(after)));
    } catch (UserException badValue) {
      Sieve again = new Sieve(aggregation.groupSchema(), Rejects.IGNORE);
      return Iterators.concat(
          results(before, again, RowKind.DELETE), results(after, sieve, RowKind.INSERT));
    }
  }

  private Iterator<Batch> results(Batch partials, Sieve guard, RowKind kind) {
    return guard.apply(partials, some -> ofKind(aggregation.results(some), kind));
  }

  /** The two halves of an update for each row that differs, side by side. */
  private Batch updates(Batch before, Batch after) {
    int size = before.size();
    boolean[] differs = new boolean[size];
    for (int column = aggregation.keyCount() + 1; column < before.columns().size(); column++) {
      for (int row = 0; row < size; row++) {
        differs[row] |= before.column(column).compare(row, after.column(column), row) != 0;
      }
    }
    int[] halves = new int[2 * size];
    int count = 0;
    for (int row = 0; row < size; row++) {
      if (differs[row]) {
        halves[count++] = row;
        halves[count++] = size + row;
      }
    }
    return Batch.concatenate(
            List.of(ofKind(before, RowKind.UPDATE_BEFORE), ofKind(after, RowKind.UPDATE_AFTER)))
        .gather(halves, count);
  }

  private static Batch ofKind(Batch rows, RowKind kind) {
    return rows.append(List.of(kind.column(rows.size())));
  }
}
