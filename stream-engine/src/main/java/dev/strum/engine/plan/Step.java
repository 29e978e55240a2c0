package dev.strum.engine.plan;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** What one operator of a {@link Stage} is to do. */
public sealed interface Step {
  /** The columns that the step takes; for a join, those of the left and then the right. */
  Schema input();

  /** Whether it keeps changes to its result until a barrier comes. */
  default boolean gathersChanges() {
    return false;
  }

  /** Expressions over the rows that meet a condition. */
  record Calculate(Schema input, Optional<Expression> condition, List<Expression> results)
      implements Step {
    public boolean isFleeting() {
      return Stream.concat(condition.stream(), results.stream()).anyMatch(Calculations::isFleeting);
    }

    /** The rows that meet a condition, as they are. */
    public static Calculate filter(Schema input, Expression condition) {
      List<Expression> columns =
          IntStream.range(0, input.size())
              .<Expression>mapToObj(i -> new Expression.Reference(i, input.field(i).type()))
              .toList();
      return new Calculate(input, Optional.of(condition), columns);
    }
  }

  /** As {@link Plan.Unnest}. */
  record Unnest(Schema input, int column, boolean keepsEmpty) implements Step {}

  /** As {@link Plan.AssignWindows}. */
  record AssignWindows(Schema input, int time, Window window) implements Step {}

  /** As {@link Plan.Repeat}. */
  record Repeat(Schema input, int copies) implements Step {}

  /**
   * Puts rows on the time of 'state-ttl': adds a last column with the clock's time, and gives the
   * clock's time as the watermark too. Both move in steps of {@link Lifetime#tickMicros}.
   */
  record Stamp(Schema input, Lifetime lifetime) implements Step {
    public static final Schema.Field FIELD = new Schema.Field("stamp", Type.BIGINT);
  }

  /** Keeps the watermark further behind, so that it speaks for an earlier column. */
  record HoldBack(Schema input, long micros) implements Step {}

  /** As {@link Plan.OnWallClock}. */
  record OnWallClock(Schema input, String zone) implements Step {}

  /** Sums up each task's own rows, so that few cross the exchange to {@link FinishAggregate}. */
  record StartAggregate(Grouping grouping) implements Step {
    @Override
    public Schema input() {
      return grouping.input();
    }
  }

  /** Merges what {@link StartAggregate} gives into keys, the window end, and aggregates. */
  record FinishAggregate(Grouping grouping) implements Step {
    @Override
    public Schema input() {
      return grouping.input();
    }
  }

  /**
   * As {@link Plan.UpdatingAggregate}. It has an input for each of the aggregates' {@link
   * RunningAggregates#starts}, which is what {@link StartAggregate} gives.
   *
   * @param lifetime how long a group is kept after its last row. If there is one, rows are stamped
   */
  record UpdateAggregate(RunningAggregates aggregates, Optional<Lifetime> lifetime)
      implements Step {
    @Override
    public Schema input() {
      return aggregates.plain().input();
    }

    @Override
    public boolean gathersChanges() {
      return true;
    }
  }

  /**
   * The two halves' view of a {@link Plan.Aggregate}.
   *
   * @param keys those besides the time
   * @param kind the column of row kinds, if rows may be taken back
   */
  record Grouping(
      Schema input,
      List<Integer> keys,
      int time,
      Optional<Window> window,
      List<AggregateCall> calls,
      OptionalInt kind) {
    /** Of rows that all stand. */
    public Grouping(
        Schema input,
        List<Integer> keys,
        int time,
        Optional<Window> window,
        List<AggregateCall> calls) {
      this(input, keys, time, window, calls, OptionalInt.empty());
    }

    /** As {@link Plan.Aggregate#spansAllTime}. */
    public boolean spansAllTime() {
      return window.equals(Optional.of(Window.ALL_TIME));
    }
  }

  /**
   * As {@link Plan.Join}. Each side has its keys first, and its time right after them.
   *
   * @param leftWidth how many of the input's columns are the left side's
   * @param results the input columns to give
   */
  record Join(
      Schema input,
      int leftWidth,
      JoinKind kind,
      int keyCount,
      JoinBound bound,
      Optional<Expression> condition,
      List<Integer> results)
      implements Step {
    /** The columns that decide a row's task. A window end spreads even a single key. */
    public int routingKeyCount() {
      return bound instanceof JoinBound.SameWindow ? keyCount + 1 : keyCount;
    }
  }

  /**
   * As {@link Plan.Top}. The input has its keys first.
   *
   * @param lifetime how long a key is kept after its last row. If there is one, a stamp follows the
   *     input's columns
   */
  record Top(
      Schema input,
      Ranking ranking,
      List<Integer> shown,
      boolean showsPlaces,
      Optional<Lifetime> lifetime)
      implements Step {
    @Override
    public boolean gathersChanges() {
      return true;
    }
  }

  /** As {@link StartAggregate}, for {@link FinishCorrected}. */
  record StartCorrected(Grouping grouping, long latenessMicros) implements Step {
    /** A partial begins with its window's end and one more column, which decide its task. */
    public static final int ROUTING_KEY_COUNT = 2;

    @Override
    public Schema input() {
      return grouping.input();
    }
  }

  /**
   * As {@link FinishAggregate}, and then each row's kind. It gives a window so long before it
   * closes, and corrects it until then.
   */
  record FinishCorrected(Grouping grouping, long latenessMicros) implements Step {
    @Override
    public Schema input() {
      return grouping.input();
    }
  }

  /**
   * Gives what some steps make of each group of a window's rows when that is due, and runs them
   * again on each group that changes until it is final. It is for steps that have no updating form.
   *
   * @param input its last column has the rows' kinds, as that of the step's own rows does
   * @param keyCount how many of a row's first columns say which group it is in
   * @param time a column that has the window's time
   * @param steps the first takes the input, without its kinds
   * @param results what the last one gives
   */
  record Rerun(Schema input, int keyCount, int time, Grace grace, List<Step> steps, Schema results)
      implements Step {}

  /** As {@link Plan.Order}. */
  record Order(Schema input, List<SortKey> keys, long needed) implements Step {}

  /** As {@link Plan.Limit}, over one task's rows. */
  record Limit(Schema input, long skip, long count) implements Step {}

  /**
   * As {@link Plan.Sequence}. The input has its keys first.
   *
   * @param shown the input columns to give before the walk's results
   */
  record Sequence(Schema input, Sequencing sequencing, Walk walk, List<Integer> shown)
      implements Step {}
}
