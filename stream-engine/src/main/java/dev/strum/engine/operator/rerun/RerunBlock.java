package dev.strum.engine.operator.rerun;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.RowKind;
import dev.strum.columns.Type;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Parts;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.Verdicts;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Room;
import dev.strum.engine.state.Tally;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Runs {@link Step.Rerun}. It keeps the rows of each group, and has the plain operators work on
 * them when the group is due. A change to a group that has been given costs two more runs, on its
 * rows before and after, and gives what differs.
 *
 * <p>Its tables are the groups, and then their rows.
 */
public final class RerunBlock implements WorkingBlock {
  private final Step.Rerun step;
  private final Plain plain;
  private final LongAdder lateRows;

  /** A group's columns are its keys and then its time. */
  private final List<Integer> groupColumns;

  private final KeyIndex groups;
  private final Timers timers;
  private final Verdicts verdicts;
  private final KeptRows kept;

  /** Makes the plain operators anew, as one that tells of its bad values. */
  private record Plain(Function<Rejects, Operator> operator, Rejects rejects) {}

  private RerunBlock(Step.Rerun step, Plain plain, LongAdder lateRows, Room room) {
    this.step = step;
    this.plain = plain;
    this.lateRows = lateRows;
    groupColumns =
        IntStream.concat(IntStream.range(0, step.keyCount()), IntStream.of(step.time()))
            .distinct()
            .boxed()
            .toList();
    groups =
        new KeyIndex(groupColumns.stream().map(step.input().types()::get).toList(), room.of(0));
    timers = new Timers(room.of(0));
    verdicts = new Verdicts(step.grace(), timers);
    List<Type> values = step.input().types().subList(0, step.input().size() - 1);
    kept = new KeptRows(values, step.time(), step.grace().openMicros(), room.of(1));
  }

  /** Takes a way to make the step's plain operators, as one. */
  public static KeyedOperator operator(
      Step.Rerun step,
      Memory memory,
      LongAdder lateRows,
      Rejects rejects,
      Function<Rejects, Operator> operators) {
    Plain plain = new Plain(operators, rejects);
    return new KeyedOperator(
        new KeyedState<>(
            Keying.of(step.keyCount()),
            memory,
            new Waiting(rows -> withoutLate(rows, step, lateRows), OptionalInt.empty()),
            room -> new RerunBlock(step, plain, lateRows, room)),
        watermark -> watermark);
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    Batch rows = withoutLate(batch, step, lateRows);
    int[] targets = groupsOf(rows.select(groupColumns));
    int[] changed = verdicts.givenAmong(targets);
    Iterator<Batch> before = resultsOf(changed, Rejects.IGNORE);
    int kinds = step.input().size() - 1;
    Batch added = Parts.withSign(rows, kinds, 1);
    if (added.size() == rows.size()) {
      kept.add(rows, targets);
    } else {
      Batch retracted = Parts.withSign(rows, kinds, -1);
      kept.add(added, groupsOf(added.select(groupColumns)));
      kept.retract(retracted, groupsOf(retracted.select(groupColumns)));
    }
    if (changed.length == 0) {
      return Outputs.none();
    }
    Tally difference = new Tally(step.results().types());
    return Iterators.concat(
        count(before, -1, difference),
        count(resultsOf(changed, plain.rejects), 1, difference),
        Outputs.then(Outputs.pause(), () -> inBatches(difference.shortfall(), RowKind.DELETE)),
        Outputs.then(Outputs.pause(), () -> inBatches(difference.surplus(), RowKind.INSERT)));
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    int[] due = verdicts.advance(watermark).due();
    kept.timers.fire(watermark);
    return ofKind(resultsOf(due, plain.rejects), RowKind.INSERT);
  }

  @Override
  public boolean hasChanges() {
    return verdicts.hasNewEntries();
  }

  @Override
  public List<Batch> export() {
    Timers.Due live = timers.pending();
    return List.of(
        groups.keys().gather(live.rows()).append(List.of(live.timeColumn())), kept.export());
  }

  @Override
  public void load(int table, Batch rows) {
    if (table == 0) {
      int width = groupColumns.size();
      verdicts.restore(groupsOf(rows.selectRange(0, width)), rows.longs(width));
    } else {
      kept.add(rows, groupsOf(rows.select(groupColumns)));
    }
  }

  @Override
  public List<Timers> timers() {
    return List.of(timers, kept.timers);
  }

  @Override
  public long bytes() {
    return groups.bytes() + timers.bytes() + verdicts.bytes() + kept.bytes();
  }

  private static Iterator<Batch> inBatches(Batch rows, RowKind kind) {
    return ofKind(Outputs.inRanges(rows.size(), rows::slice), kind);
  }

  private static Iterator<Batch> count(Iterator<Batch> results, int sign, Tally tally) {
    return Outputs.ofEach(
        results,
        rows -> {
          if (!rows.isEmpty()) {
            tally.add(rows, row -> sign);
          }
          return Outputs.pause();
        });
  }

  /** Of the rows that the groups have now, whenever the results are asked for. */
  private Iterator<Batch> resultsOf(int[] some, Rejects rejects) {
    List<Iterator<Batch>> lots = new ArrayList<>();
    for (int from = 0; from < some.length; from += Batch.TARGET_ROWS) {
      lots.add(
          kept.of(Arrays.copyOfRange(some, from, Math.min(from + Batch.TARGET_ROWS, some.length))));
    }
    return Outputs.ofEach(lots.iterator(), rows -> run(rows, rejects));
  }

  private Iterator<Batch> run(Iterator<Batch> input, Rejects rejects) {
    Operator operator = plain.operator.apply(rejects);
    return Outputs.then(
        Outputs.ofEach(input, rows -> operator.process(0, rows.withWatermark(Watermarks.NONE))),
        () -> operator.advance(Watermarks.END));
  }

  private int[] groupsOf(Batch keys) {
    int[] numbers = groups.add(keys.columns(), keys.size());
    verdicts.grow(groups.keys().longs(groupColumns.indexOf(step.time())), groups.size());
    kept.reserve(groups.size());
    return numbers;
  }

  private static Batch withoutLate(Batch rows, Step.Rerun step, LongAdder lateRows) {
    return Verdicts.withoutLate(rows, step.time(), step.grace(), lateRows);
  }

  private static Iterator<Batch> ofKind(Iterator<Batch> batches, RowKind kind) {
    return Iterators.transform(batches, rows -> rows.append(List.of(kind.column(rows.size()))));
  }
}
