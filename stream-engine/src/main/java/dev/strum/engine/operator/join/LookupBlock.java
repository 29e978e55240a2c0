package dev.strum.engine.operator.join;

import com.google.common.collect.Iterators;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Parts;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.WorkingBlock;
import dev.strum.engine.plan.JoinBound;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.KeyIndex;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import dev.strum.engine.state.Timers;
import dev.strum.engine.state.Waiting;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import java.util.OptionalInt;
import java.util.stream.IntStream;

/** Runs a join with a {@link JoinBound.Lookup}. Only the reference is state. */
final class LookupBlock implements WorkingBlock {
  private final Step.Join step;
  private final JoinBound.Reference contents;
  private final Pairing pairing;
  private final KeyIndex index;
  private final EndlessSide reference;

  private LookupBlock(Step.Join step, JoinBound.Reference contents, Pairing pairing, int capacity) {
    this.step = step;
    this.contents = contents;
    this.pairing = pairing;
    List<Type> types = step.input().types();
    index = new KeyIndex(types.subList(0, step.keyCount()), 0);
    reference =
        new EndlessSide(step, false, contents == JoinBound.Reference.STANDING_ROWS, capacity);
  }

  static KeyedOperator operator(
      Step.Join step, JoinBound.Lookup lookup, Memory memory, Rejects rejects) {
    Pairing pairing = new Pairing(step, rejects);
    return new KeyedOperator(
            new KeyedState<WorkingBlock>(
                Keying.of(step.keyCount()),
                memory,
                new Waiting(LookupBlock::withWatermarkColumn, OptionalInt.empty()),
                room -> new LookupBlock(step, lookup.reference(), pairing, room.of(0))),
            watermark -> watermark)
        .passing(JoinBound.Lookup.PROBE_INPUT);
  }

  /** Rows that wait for an evicted block would lose the watermark that they came under. */
  private static Batch withWatermarkColumn(Batch rows) {
    long[] watermarks = new long[rows.size()];
    Arrays.fill(watermarks, rows.watermark());
    return rows.append(List.of(LongColumn.of(watermarks)));
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    if (input == JoinBound.Lookup.REFERENCE_INPUT) {
      take(NullKeys.of(batch, step.keyCount()).keyed());
      return Outputs.none();
    }
    if (batch.columns().size() == step.leftWidth()) {
      return lookUp(batch);
    }
    int watermarks = step.leftWidth();
    return Outputs.ofEach(
        Parts.runs(batch, watermarks).iterator(),
        run -> lookUp(run.withWatermark(run.longs(watermarks)[0])));
  }

  private void take(Batch rows) {
    if (!reference.updates()) {
      load(0, rows);
      return;
    }
    load(0, Parts.withSign(rows, step.keyCount(), 1));
    Batch retractions = Parts.withSign(rows, step.keyCount(), -1);
    reference.remove(reference.find(retractions, findKeys(retractions)));
  }

  private int[] findKeys(Batch rows) {
    return index.find(rows.columns().subList(0, step.keyCount()), rows.size());
  }

  private Iterator<Batch> lookUp(Batch rows) {
    Partners partners = new Partners(reference.bag, findKeys(rows));
    boolean[] matched = new boolean[rows.size()];
    Iterator<Batch> output =
        partners.forEachFill(found -> Outputs.of(pairs(rows, partners, found, matched)));
    if (step.kind() != JoinKind.INNER) {
      output = Outputs.then(output, () -> Outputs.of(alone(rows, matched)));
    }
    return Iterators.transform(output, batch -> batch.withWatermark(rows.watermark()));
  }

  private Batch pairs(Batch rows, Partners partners, int found, boolean[] matched) {
    Batch stored = reference.bag.rows.view();
    int count = pairing.filter(rows, partners.ownRows, stored, partners.otherRows, found);
    for (int i = 0; i < count; i++) {
      matched[partners.ownRows[i]] = true;
    }
    return pairing.pairs(
        rows, partners.ownRows, stored, partners.otherRows, step.kind().givesPairs() ? count : 0);
  }

  private Batch alone(Batch rows, boolean[] matched) {
    boolean wanted = step.kind() == JoinKind.SEMI;
    return pairing.alone(
        true,
        rows,
        IntStream.range(0, rows.size()).filter(row -> matched[row] == wanted).toArray());
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    reference.advance(watermark);
    return Outputs.none();
  }

  @Override
  public List<Batch> export() {
    return List.of(reference.bag.rows.view().gather(reference.bag.timers.liveRows()));
  }

  @Override
  public void load(int table, Batch rows) {
    int[] keys = index.add(rows.columns().subList(0, step.keyCount()), rows.size());
    reference.bag.reserveKeys(index.size());
    int[] stored = reference.add(rows, keys, null).stored();
    if (contents == JoinBound.Reference.LATEST_ROWS) {
      keepLatest(reference.bag, stored);
    }
  }

  /** Each new row in turn has just one older in its list, and the two compete. */
  private void keepLatest(Bag bag, int[] newRows) {
    Column times = bag.rows.view().column(step.keyCount());
    for (int row : newRows) {
      int rival = bag.next(row);
      if (rival != Bag.NONE) {
        bag.remove(times.compare(row, times, rival) < 0 ? row : rival);
      }
    }
  }

  @Override
  public List<Timers> timers() {
    return List.of(reference.bag.timers);
  }

  @Override
  public long bytes() {
    return index.bytes() + reference.bytes();
  }
}
