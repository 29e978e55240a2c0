package dev.strum.engine.operator;

import com.google.common.collect.Iterators;
import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.Multimap;
import com.google.common.collect.Streams;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.state.Increment;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.KeyedState;
import dev.strum.engine.state.Recorder;
import dev.strum.engine.state.Shard;
import dev.strum.engine.state.Visit;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.function.Function;
import java.util.function.LongUnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * Every keyed operator: hands rows and watermarks to the blocks of its state. While an evicted
 * block owes output, the output's watermark stays where it was, so that none of it comes late.
 */
public final class KeyedOperator implements Operator {
  private final KeyedState<WorkingBlock> state;
  private final LongUnaryOperator outputWatermark;
  private final Sweep sweep;
  private long watermark = Watermarks.NONE;
  private @Nullable Recorder recorder;
  private OptionalInt passingInput = OptionalInt.empty();

  /** {@link KeyedState#owesSince}, as of the last output. */
  private long owesSince = Watermarks.END;

  /** The input that has come while that held the watermark back. */
  private long heldUpBytes;

  private long caughtUpBytes;
  private boolean isReplaying;

  public KeyedOperator(KeyedState<WorkingBlock> state, LongUnaryOperator outputWatermark) {
    this(state, outputWatermark, Sweep.NONE);
  }

  public KeyedOperator(
      KeyedState<WorkingBlock> state, LongUnaryOperator outputWatermark, Sweep sweep) {
    this.state = state;
    this.sweep = sweep;
    this.outputWatermark = outputWatermark;
  }

  /**
   * Says that an input's rows leave the state as it is, so that checkpoints need not save them, and
   * that the blocks give output under the watermark of the rows that it came from.
   */
  public KeyedOperator passing(int input) {
    passingInput = OptionalInt.of(input);
    return this;
  }

  public KeyedState<?> state() {
    return state;
  }

  /** Records what happens to these groups from now on, for checkpoints. */
  public Recorder record(KeyGroups groups) {
    recorder = new Recorder(state, groups);
    return recorder;
  }

  /**
   * Does again a part of what a checkpoint saved. Its inputs come first, in any order, then {@link
   * #skipTo} its watermark, then its copies. The output was given before, and is dropped.
   */
  public void replay(Increment increment) {
    if (increment instanceof Increment.Copy copy) {
      state.restore(copy.snapshot());
    } else {
      var saved = (Increment.Inputs) increment;
      isReplaying = true;
      for (Increment.Input input : saved.inputs()) {
        drop(process(input, state.route(input.input(), input.rows(), saved.groups())));
      }
      isReplaying = false;
    }
  }

  /**
   * An increment as the steps in which to replay it. A batch costs a visit to every block however
   * few its rows are, so small ones are put together.
   */
  public List<Increment> pieces(Increment increment) {
    if (!(increment instanceof Increment.Inputs saved)) {
      return List.of(increment);
    }
    Multimap<Integer, Batch> admitted = LinkedListMultimap.create();
    saved
        .inputs()
        .forEach(each -> admitted.put(each.input(), state.waiting().admitted(each.rows())));
    List<Increment> pieces = new ArrayList<>();
    for (int input : admitted.keySet()) {
      Streams.stream(Outputs.joined(admitted.get(input).iterator()))
          .filter(rows -> !rows.isEmpty())
          .map(rows -> List.of(new Increment.Input(input, rows)))
          .forEach(piece -> pieces.add(new Increment.Inputs(saved.groups(), piece)));
    }
    return pieces;
  }

  public void skipTo(long newWatermark) {
    if (newWatermark > watermark) {
      drop(advance(newWatermark));
    }
  }

  /** Ends a replay, of which evicted blocks may have put off a part. */
  public void skipOwed() {
    drop(flush());
    caughtUpBytes = 0;
  }

  /** How much evicted state the last {@link #flush} had to reload. */
  public long caughtUpBytes() {
    return caughtUpBytes;
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return process(new Increment.Input(input, batch), state.route(input, batch));
  }

  private Iterator<Batch> process(
      Increment.Input whole, List<KeyedState.Share<WorkingBlock>> shares) {
    int input = whole.input();
    Iterator<Batch> output =
        Outputs.ofEach(
            shares.iterator(),
            share ->
                work(
                    share.shard(),
                    state.offer(
                        share.shard(), new Increment.Input(input, share.rows()), watermark)));
    // A block that gets few rows would otherwise hold the watermark back for ever.
    if (owesSince < watermark) {
      heldUpBytes += whole.rows().retainedBytes();
      if (heldUpBytes > state.bytes()) {
        output = Outputs.then(output, this::catchUp);
      }
    }
    return finish(output, whole);
  }

  @Override
  public Iterator<Batch> advance(long newWatermark) {
    long before = watermark;
    Iterator<Batch> output =
        finish(
            visitEach(
                state.dueBy(newWatermark),
                shard ->
                    newWatermark == Watermarks.END
                        ? Optional.of(state.visit(shard))
                        : state.remind(shard, before)),
            null);
    watermark = newWatermark;
    return output;
  }

  @Override
  public Iterator<Batch> flush() {
    caughtUpBytes = state.owingBytes();
    return finish(Outputs.then(catchUp(), this::giveChanges), null);
  }

  @Override
  public boolean isBehind() {
    return owesSince != Watermarks.END;
  }

  @Override
  public long outputWatermark(long inputWatermark) {
    long reached = Math.min(inputWatermark, owesSince);
    return Watermarks.isFinite(reached) ? outputWatermark.applyAsLong(reached) : reached;
  }

  @Override
  public void close() {
    state.close();
  }

  private Iterator<Batch> catchUp() {
    return visitEach(state.owing(), shard -> Optional.of(state.visit(shard)));
  }

  private Iterator<Batch> giveChanges() {
    return Outputs.ofEach(
        state.changed().iterator(),
        shard -> {
          var visit = (Visit.Whole<WorkingBlock>) state.visit(shard);
          return Outputs.then(
              Outputs.then(work(visit), visit.block()::giveChanges),
              () -> {
                state.leave(shard);
                return Outputs.pause();
              });
        });
  }

  private Iterator<Batch> visitEach(
      List<Shard<WorkingBlock>> shards,
      Function<Shard<WorkingBlock>, Optional<Visit<WorkingBlock>>> begin) {
    return Outputs.ofEach(shards.iterator(), shard -> work(shard, begin.apply(shard)));
  }

  private Iterator<Batch> work(Shard<WorkingBlock> shard, Optional<Visit<WorkingBlock>> visit) {
    return Outputs.then(
        visit.map(this::work).orElseGet(Outputs::none),
        () -> {
          state.leave(shard);
          return visit.filter(Visit::advances).isPresent() ? Outputs.pause() : Outputs.none();
        });
  }

  private Iterator<Batch> work(Visit<WorkingBlock> any) {
    if (any instanceof Visit.Paged<WorkingBlock> paged) {
      return sweep.run(paged.pages(), watermark);
    }
    var visit = (Visit.Whole<WorkingBlock>) any;
    WorkingBlock block = visit.block();
    Iterator<Batch> output =
        Outputs.ofEach(
            visit.inputs().iterator(),
            in ->
                isReplaying
                    ? block.replay(in.input(), in.rows())
                    : block.process(in.input(), in.rows()));
    return visit.advances() ? Outputs.then(output, () -> block.advance(watermark)) : output;
  }

  /** Puts output under the watermark that stood before it, so that none of it is late. */
  private Iterator<Batch> finish(Iterator<Batch> output, Increment.@Nullable Input input) {
    long before = translate(watermark);
    return Outputs.then(
        Iterators.transform(
            Outputs.joined(output),
            batch ->
                batch.withWatermark(
                    passingInput.isPresent() ? Math.max(batch.watermark(), before) : before)),
        () -> {
          long since = state.owesSince();
          heldUpBytes = since == owesSince ? heldUpBytes : 0;
          owesSince = since;
          if (recorder != null
              && input != null
              && !passingInput.equals(OptionalInt.of(input.input()))) {
            recorder.add(input);
          }
          return Outputs.none();
        });
  }

  private static void drop(Iterator<Batch> output) {
    output.forEachRemaining(batch -> {});
  }
}
