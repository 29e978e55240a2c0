package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.operator.CalculateOperator;
import dev.strum.engine.operator.KeyedOperator;
import dev.strum.engine.operator.LimitOperator;
import dev.strum.engine.operator.Operator;
import dev.strum.engine.operator.Outputs;
import dev.strum.engine.operator.Rejects;
import dev.strum.engine.operator.RepeatOperator;
import dev.strum.engine.operator.RetimeOperator;
import dev.strum.engine.operator.StampOperator;
import dev.strum.engine.operator.UnnestOperator;
import dev.strum.engine.operator.aggregate.CorrectedBlock;
import dev.strum.engine.operator.aggregate.SliceBlock;
import dev.strum.engine.operator.aggregate.StartAggregateOperator;
import dev.strum.engine.operator.aggregate.StartCorrectedOperator;
import dev.strum.engine.operator.join.JoinOperators;
import dev.strum.engine.operator.order.OrderOperator;
import dev.strum.engine.operator.rerun.RerunBlock;
import dev.strum.engine.operator.running.RunningBlock;
import dev.strum.engine.operator.top.TopBlock;
import dev.strum.engine.operator.walk.Walks;
import dev.strum.engine.operator.window.AssignWindowsOperator;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Step;
import dev.strum.engine.state.Keying;
import dev.strum.engine.state.Memory;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.LongAdder;
import java.util.function.LongSupplier;
import java.util.stream.IntStream;

/** The operators of one task, each feeding the next, as one operator. */
public final class Pipeline implements Operator {
  private final List<Operator> operators;
  private long inputWatermark = Watermarks.NONE;

  /**
   * Makes an operator for each step.
   *
   * @param rejects hears of what the operators leave out for a bad value
   */
  public Pipeline(
      List<Step> steps,
      Memory memory,
      LongAdder lateRows,
      Rejects rejects,
      LongSupplier clockMicros) {
    operators =
        steps.stream().map(step -> operator(step, memory, lateRows, rejects, clockMicros)).toList();
  }

  /** The same with a clock that stands still. */
  public Pipeline(List<Step> steps, Memory memory, LongAdder lateRows, Rejects rejects) {
    this(steps, memory, lateRows, rejects, () -> 0);
  }

  private static Operator operator(
      Step step, Memory memory, LongAdder lateRows, Rejects rejects, LongSupplier clockMicros) {
    if (step instanceof Step.Stamp stamp) {
      return new StampOperator(stamp, clockMicros);
    }
    if (step instanceof Step.Calculate calculate) {
      return new CalculateOperator(calculate, rejects, clockMicros);
    }
    if (step instanceof Step.Unnest unnest) {
      return new UnnestOperator(unnest);
    }
    if (step instanceof Step.AssignWindows assign) {
      return new AssignWindowsOperator(assign, lateRows);
    }
    if (step instanceof Step.Repeat repeat) {
      return new RepeatOperator(repeat);
    }
    if (step instanceof Step.HoldBack hold) {
      return RetimeOperator.of(hold);
    }
    if (step instanceof Step.OnWallClock wall) {
      return RetimeOperator.of(wall);
    }
    if (step instanceof Step.StartAggregate start) {
      return new StartAggregateOperator(start, memory.blockBytes(), lateRows);
    }
    if (step instanceof Step.FinishAggregate finish) {
      return SliceBlock.operator(finish, memory, rejects);
    }
    if (step instanceof Step.UpdateAggregate update) {
      return RunningBlock.operator(update, memory, rejects);
    }
    if (step instanceof Step.StartCorrected start) {
      return new StartCorrectedOperator(start, memory.blockBytes(), lateRows);
    }
    if (step instanceof Step.FinishCorrected finish) {
      return CorrectedBlock.operator(finish, memory, rejects);
    }
    if (step instanceof Step.Rerun rerun) {
      return RerunBlock.operator(
          rerun,
          memory,
          lateRows,
          rejects,
          heard -> new Pipeline(rerun.steps(), Memory.unlimited(), lateRows, heard));
    }
    if (step instanceof Step.Join join) {
      return JoinOperators.of(join, memory, lateRows, rejects);
    }
    if (step instanceof Step.Sequence sequence) {
      return Walks.operator(sequence, memory, lateRows, rejects);
    }
    if (step instanceof Step.Top top) {
      return TopBlock.operator(top, memory, lateRows);
    }
    if (step instanceof Step.Limit limit) {
      return new LimitOperator(limit);
    }
    return new OrderOperator((Step.Order) step, memory);
  }

  /** How the rows of one of a stage's exchanges find their tasks. */
  public static Keying keying(Stage stage, Stage.Exchange exchange) {
    return !stage.steps().isEmpty() && stage.steps().get(0) instanceof Step.Join join
        ? JoinOperators.keying(join)
        : Keying.of(exchange.keyCount());
  }

  /** The operator with state, which can only be the first, since an exchange must feed it. */
  public Optional<KeyedOperator> keyed() {
    return operators.stream()
        .limit(1)
        .filter(KeyedOperator.class::isInstance)
        .map(KeyedOperator.class::cast)
        .findAny();
  }

  /** Brings a restored pipeline to its checkpoint's watermark. The output was given before. */
  public void skipTo(long watermark) {
    if (watermark != Watermarks.NONE) {
      keyed()
          .ifPresent(
              keyed -> {
                keyed.skipTo(watermark);
                keyed.skipOwed();
              });
      advance(watermark).forEachRemaining(batch -> {});
    }
  }

  @Override
  public Iterator<Batch> flush() {
    return Outputs.ofEach(
        IntStream.range(0, operators.size()).iterator(),
        index -> {
          Iterator<Batch> output = feed(index + 1, operators.get(index).flush());
          return index == 0 ? catchingUp(output) : output;
        });
  }

  @Override
  public Iterator<Batch> process(int input, Batch batch) {
    return catchingUp(processFrom(0, input, batch));
  }

  @Override
  public Iterator<Batch> advance(long watermark) {
    inputWatermark = watermark;
    return advanceFrom(0, watermark);
  }

  @Override
  public long outputWatermark(long inputWatermark) {
    long watermark = inputWatermark;
    for (Operator operator : operators) {
      watermark = operator.translate(watermark);
    }
    return watermark;
  }

  @Override
  public boolean isSatisfied() {
    for (Operator operator : operators) {
      if (operator.isSatisfied()) {
        return true;
      }
    }
    return false;
  }

  @Override
  public boolean isBehind() {
    return !operators.isEmpty() && operators.get(0).isBehind();
  }

  @Override
  public void close() {
    operators.forEach(Operator::close);
  }

  /** An operator that was behind may move its watermark on without being given one. */
  private Iterator<Batch> catchingUp(Iterator<Batch> output) {
    return isBehind()
        ? Outputs.then(output, () -> advanceFrom(1, operators.get(0).translate(inputWatermark)))
        : output;
  }

  private Iterator<Batch> processFrom(int index, int input, Batch batch) {
    return index == operators.size() || batch.isEmpty()
        ? Outputs.of(batch)
        : feed(index + 1, operators.get(index).process(input, batch));
  }

  private Iterator<Batch> advanceFrom(int index, long watermark) {
    if (index == operators.size()) {
      return Outputs.none();
    }
    Operator operator = operators.get(index);
    return Outputs.then(
        feed(index + 1, operator.advance(watermark)),
        () -> advanceFrom(index + 1, operator.translate(watermark)));
  }

  private Iterator<Batch> feed(int index, Iterator<Batch> batches) {
    return index == operators.size()
        ? batches
        : Outputs.ofEach(batches, batch -> processFrom(index, 0, batch));
  }
}
