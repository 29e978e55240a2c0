package dev.strum.engine.plan;

import dev.strum.columns.RowKind;
import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A tree of steps over streams of rows. Steps name their input's columns by index.
 *
 * <p>Some steps ask for an <i>event time</i> or a <i>window end</i>: a column that is never NULL
 * and that the input's watermark speaks for. Whoever makes the plan must see to that.
 */
public sealed interface Plan {
  Schema schema();

  List<Plan> inputs();

  /** This step over other inputs, which have the types of its own. */
  Plan withInputs(List<Plan> inputs);

  /** The result's column at {@code index}, for a step above this one. */
  default Expression column(int index) {
    return new Expression.Reference(index, schema().field(index).type());
  }

  /** The tables that this plan reads, each once. */
  default List<Table> tables() {
    return this instanceof Scan scan
        ? List.of(scan.table())
        : inputs().stream().flatMap(input -> input.tables().stream()).distinct().toList();
  }

  /** Whether it has a step of this kind. */
  default boolean has(Class<? extends Plan> kind) {
    return kind.isInstance(this) || inputs().stream().anyMatch(input -> input.has(kind));
  }

  /** The rows of a table, with the listed columns of its schema. */
  record Scan(Table table, List<Integer> columns) implements Plan {
    /**
     * Among the columns, a BIGINT that is higher for a later row of the source. It must be the same
     * however the rows are shared among tasks, and whenever they are read.
     */
    public static final int POSITION = -1;

    public static final Field POSITION_FIELD = new Field("position", Type.BIGINT);

    @Override
    public Schema schema() {
      return new Schema(
          columns.stream()
              .map(i -> i == POSITION ? POSITION_FIELD : table.schema().field(i))
              .toList());
    }

    @Override
    public List<Plan> inputs() {
      return List.of();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return this;
    }
  }

  /** Fixed rows, as {@link dev.strum.columns.Values} represents them. */
  record Constant(Schema schema, List<List<@Nullable Object>> rows) implements Plan {
    @Override
    public List<Plan> inputs() {
      return List.of();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return this;
    }
  }

  /** A step with one input. */
  sealed interface Unary extends Plan {
    Plan input();

    @Override
    default List<Plan> inputs() {
      return List.of(input());
    }
  }

  /** The rows for which a condition is true. */
  record Filter(Plan input, Expression condition) implements Unary {
    @Override
    public Schema schema() {
      return input.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Filter(inputs.get(0), condition);
    }
  }

  /** Named expressions over each row. */
  record Project(Plan input, List<Expression> expressions, List<String> names) implements Unary {
    @Override
    public Schema schema() {
      List<Field> fields = new ArrayList<>();
      for (int i = 0; i < names.size(); i++) {
        fields.add(new Field(names.get(i), expressions.get(i).type()));
      }
      return new Schema(fields);
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Project(inputs.get(0), expressions, names);
    }
  }

  /** Each row as many times as a BIGINT column of it says, which is never NULL. */
  record Repeat(Plan input, int copies) implements Unary {
    @Override
    public Schema schema() {
      return input.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Repeat(inputs.get(0), copies);
    }
  }

  /**
   * Each row once for each entry of an ARRAY or a MAP. In that column's place it has the element,
   * or the key and the value, and then the entry's position from 1. A MULTISET's elements repeat.
   *
   * @param keepsEmpty whether a row with no entries is given once, with NULL at position 0
   */
  record Unnest(Plan input, int column, boolean keepsEmpty) implements Unary {
    @Override
    public Schema schema() {
      List<Field> fields = new ArrayList<>(input.schema().fields());
      fields.addAll(column, entryOf(fields.remove(column).type()));
      return new Schema(fields);
    }

    /** The columns that take a collection's place. */
    public static List<Field> entryOf(Type collection) {
      int parts = collection.kind() == Type.Kind.MAP ? 2 : 1;
      return Stream.concat(
              collection.parts().stream().limit(parts), Stream.of(new Field("position", Type.INT)))
          .toList();
    }

    /** The result's column that has the position. */
    public int position() {
      return column + schema().size() - input.schema().size();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Unnest(inputs.get(0), column, keepsEmpty);
    }
  }

  /**
   * The rows of a plan of windows whose watermarks are held back by an allowed lateness, and then
   * the {@link RowKind} of each. They come as early as they would otherwise, and late rows correct
   * them.
   */
  record Corrected(Plan input, long latenessMicros) implements Unary {
    @Override
    public Schema schema() {
      return new Schema(
          Stream.concat(input.schema().fields().stream(), Stream.of(RowKind.FIELD)).toList());
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Corrected(inputs.get(0), latenessMicros);
    }
  }

  /**
   * A part of a {@link Corrected} plan, once all other rewriting is done.
   *
   * @param start what each task does with its own rows before the exchange, if anything
   * @param keyCount how many of a row's first columns decide its task
   */
  record Revised(Plan input, Optional<Step> start, int keyCount, Step finish, Schema schema)
      implements Unary {
    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Revised(inputs.get(0), start, keyCount, finish, schema);
    }
  }

  /** Rows that are computed once, for all the steps that have an equal one as their input. */
  record Shared(Plan input) implements Unary {
    @Override
    public Schema schema() {
      return input.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Shared(inputs.get(0));
    }
  }

  /**
   * The same rows, under watermarks that speak for what a zone's clocks show, and no longer for
   * instants. While the clocks show an hour for the first of two times, the watermark waits.
   */
  record OnWallClock(Plan input, String zone) implements Unary {
    @Override
    public Schema schema() {
      return input.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new OnWallClock(inputs.get(0), zone);
    }
  }

  /** The rows of all inputs, which have the same types. The first one gives the names. */
  record Union(List<Plan> inputs) implements Plan {
    @Override
    public Schema schema() {
      return inputs.get(0).schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Union(inputs);
    }
  }

  /**
   * Each row once for each open window that its event time falls in, followed by {@code
   * window_start}, {@code window_end} and {@code window_time}. The last is an event time, and those
   * of the input remain so.
   */
  record AssignWindows(Plan input, int time, Window window) implements Unary {
    public static final Type BOUND_TYPE = Type.timestamp(3);

    static final List<Field> BOUNDS =
        Stream.of("window_start", "window_end", "window_time")
            .map(name -> new Field(name, BOUND_TYPE))
            .toList();

    @Override
    public Schema schema() {
      List<Field> fields = new ArrayList<>(input.schema().fields());
      Type timeType = BOUND_TYPE.shownIn(fields.get(time).type().zone());
      fields.addAll(
          List.of(BOUNDS.get(0), BOUNDS.get(1), new Field(BOUNDS.get(2).name(), timeType)));
      return new Schema(fields);
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new AssignWindows(inputs.get(0), time, window);
    }
  }

  /**
   * One row for each group once its window closes: the keys, then the aggregates. Of the keys, only
   * the window's own columns remain a window end and an event time.
   *
   * @param time one of the keys: the input's window end or, if {@code window} is given, an event
   *     time. The result has the window end in its place
   * @param window the windows to put rows in, which spares making a copy of a row for each
   */
  record Aggregate(
      Plan input, List<Integer> keys, int time, Optional<Window> window, List<AggregateCall> calls)
      implements Unary {
    /** An aggregate of rows that have their windows already. */
    public Aggregate(Plan input, List<Integer> keys, int windowEnd, List<AggregateCall> calls) {
      this(input, keys, windowEnd, Optional.empty(), calls);
    }

    /** Whether it groups all its input. With no key but the time, even no rows are then a group. */
    public boolean spansAllTime() {
      return window.equals(Optional.of(Window.ALL_TIME));
    }

    @Override
    public Schema schema() {
      return new Schema(
          Stream.concat(
                  keys.stream().map(input.schema()::field),
                  calls.stream().map(AggregateCall::result))
              .toList());
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Aggregate(inputs.get(0), keys, time, window, calls);
    }
  }

  /** One row for each group, kept up to date as rows come and go. */
  record UpdatingAggregate(Plan input, RunningAggregates aggregates) implements Unary {
    @Override
    public Schema schema() {
      return aggregates.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new UpdatingAggregate(inputs.get(0), aggregates);
    }
  }

  /**
   * The pairs of rows whose keys are equal and not NULL, whose times are within the bound, and for
   * which the condition is true: the left row's columns, then the right one's.
   *
   * @param leftKeys as many as {@code rightKeys} and of the same types; there may be none
   * @param bound its times may be NULL, and then match nothing
   * @param condition over the columns of both sides
   */
  record Join(
      Plan left,
      Plan right,
      JoinKind kind,
      List<Integer> leftKeys,
      List<Integer> rightKeys,
      JoinBound bound,
      Optional<Expression> condition)
      implements Plan {
    @Override
    public Schema schema() {
      return kind.givesPairs() ? pairSchema() : left.schema();
    }

    /** The columns that the condition sees. */
    public Schema pairSchema() {
      return new Schema(
          inputs().stream().flatMap(side -> side.schema().fields().stream()).toList());
    }

    @Override
    public List<Plan> inputs() {
      return List.of(left, right);
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Join(inputs.get(0), inputs.get(1), kind, leftKeys, rightKeys, bound, condition);
    }
  }

  /**
   * Holds rows until the window that ends at their first column closes. Then gives them without
   * that column: by window, by the keys, and by value.
   *
   * @param needed how many of the first rows must be right. Of the others, any may be left out
   */
  record Order(Plan input, List<SortKey> keys, long needed) implements Unary {
    @Override
    public Schema schema() {
      List<Field> fields = input.schema().fields();
      return new Schema(fields.subList(1, fields.size()));
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Order(inputs.get(0), keys, needed);
    }
  }

  /** At most {@code count} rows, after the first {@code skip}. The result ends once it has them. */
  record Limit(Plan input, long skip, long count) implements Unary {
    /** A count that is no limit. */
    public static final long ALL = Long.MAX_VALUE;

    @Override
    public Schema schema() {
      return input.schema();
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Limit(inputs.get(0), skip, count);
    }
  }

  /**
   * Each key's first rows, as an updating result: some of the input's columns, then each row's
   * place from 1, then its kind.
   *
   * @param showsPlaces whether the places are used. If not, a row that only moves is no change
   */
  record Top(Plan input, Ranking ranking, List<Integer> shown, boolean showsPlaces)
      implements Unary {
    @Override
    public Schema schema() {
      return new Schema(
          Stream.concat(
                  shown.stream().map(input.schema()::field),
                  Stream.of(new Field("ROW_NUMBER", Type.BIGINT), RowKind.FIELD))
              .toList());
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Top(inputs.get(0), ranking, shown, showsPlaces);
    }
  }

  /** What a walk makes of each key's rows in order: the input's columns, then its results. */
  record Sequence(Plan input, Sequencing sequencing, Walk walk) implements Unary {
    @Override
    public Schema schema() {
      return new Schema(
          Stream.concat(input.schema().fields().stream(), walk.results().stream()).toList());
    }

    @Override
    public Plan withInputs(List<Plan> inputs) {
      return new Sequence(inputs.get(0), sequencing, walk);
    }
  }
}
