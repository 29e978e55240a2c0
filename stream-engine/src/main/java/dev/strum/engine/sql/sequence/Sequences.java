package dev.strum.engine.sql.sequence;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Sequencing;
import dev.strum.engine.plan.Sequencing.Extent;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.plan.Window;
import dev.strum.engine.planner.FirstRows;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.relation.Waits;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.calcite.sql.SqlNode;

/** Makes {@link Plan.Sequence}s of expressions, and chooses how long their rows must wait. */
public final class Sequences {
  /** One expression of an ORDER BY. */
  public record Key(Expression value, boolean descending, boolean nullsFirst) {
    public static Key ascending(Expression value) {
      return new Key(value, false, true);
    }

    public static Key bind(SqlNode written, ExpressionBinder binder) {
      SortKey direction = Ordering.direction(written);
      return new Key(
          binder.bind(Ordering.undirected(written)),
          direction.descending(),
          direction.nullsFirst());
    }

    Key of(Expression other) {
      return new Key(other, descending, nullsFirst);
    }
  }

  private final Relation rows;

  /** How many of their columns the walk passes on. */
  private final int width;

  private final List<Expression> partition;
  private final List<Key> order;
  private final Extent extent;

  private Sequences(
      Relation rows, int width, List<Expression> partition, List<Key> order, Extent extent) {
    this.width = width;
    this.rows = rows;
    this.partition = partition.stream().distinct().toList();
    this.order = order;
    this.extent = extent;
  }

  /** Each key's rows by an event time, even if a key is a window. */
  public static Sequences byTime(Relation rows, List<Expression> partition, List<Key> order) {
    return new Sequences(rows, rows.width(), partition, order, Extent.EVENT_TIME);
  }

  /** Each key's rows as soon as their window, their order and the walk allow. */
  public static Sequences soonest(
      Relation rows, List<Expression> partition, List<Key> order, boolean mayStream) {
    if (windowKey(rows, partition).isPresent() || order.isEmpty()) {
      Extent extent = windowKey(rows, partition).isPresent() ? Extent.WINDOW : Extent.ALL_TIME;
      return new Sequences(rows, rows.width(), partition, order, extent);
    }
    ProcessingTime.Timed timed = ProcessingTime.adopt(rows, order.get(0).value);
    List<Key> keys = new ArrayList<>(order);
    keys.set(0, order.get(0).of(timed.time()));
    boolean streams = mayStream && followsTime(timed.rows(), keys);
    return new Sequences(
        timed.rows(), rows.width(), partition, keys, streams ? Extent.EVENT_TIME : Extent.ALL_TIME);
  }

  /** Whether rows in this order come as the watermark passes them. */
  public static boolean followsTime(Relation rows, List<Key> order) {
    return !order.isEmpty() && !order.get(0).descending && isTime(rows, order.get(0).value);
  }

  /** Why {@link #followsTime} does not hold, as a sentence. */
  public static String whyNotByTime(Relation rows, List<Key> order) {
    if (order.isEmpty() || isTime(rows, order.get(0).value)) {
      return "Its ORDER BY must begin with an event time, ascending";
    }
    Expression first = order.get(0).value;
    return "Its ORDER BY must begin with an event time, and %s is not one, because %s"
        .formatted(
            Refusal.quote(first.describe(rows.names())), rows.roleOf(first).whyNoEventTime());
  }

  Extent extent() {
    return extent;
  }

  /**
   * The input's columns, and then the walk's results, of which none is an event time.
   *
   * @param heldBack why the rows' times are no longer event times, if the walk makes rows wait
   */
  public Relation walk(Walk walk, List<Expression> arguments, Optional<String> heldBack) {
    List<Expression> columns = rows.references();
    ToIntFunction<Expression> column = value -> Numbering.indexAdding(value, columns);
    List<SortKey> keys =
        order.stream()
            .skip(extent == Extent.EVENT_TIME ? 1 : 0)
            .map(key -> new SortKey(column.applyAsInt(key.value), key.descending, key.nullsFirst))
            .toList();
    Sequencing sequencing =
        new Sequencing(
            partition.stream().map(column::applyAsInt).toList(),
            column.applyAsInt(time()),
            extent,
            keys,
            !order.isEmpty() && order.get(0).descending && isTime(rows, order.get(0).value),
            List.of(),
            arguments.stream().map(column::applyAsInt).toList(),
            Plan.Limit.ALL);
    List<String> names = columns.stream().map(this::name).toList();
    Plan plan = new Plan.Sequence(rows.project(columns, names).plan(), sequencing, walk);
    List<TimeRole> roles = new ArrayList<>();
    for (Expression value : columns) {
      TimeRole role = roleAfter(value);
      roles.add(heldBack.map(role::lost).orElse(role));
    }
    walk.results().forEach(result -> roles.add(new TimeRole.None("a query computes it")));
    return new Relation(plan, roles, rows.waits()).without(width, columns.size());
  }

  /** As {@link #walk}, with what to say if that would wait for the end of endless rows. */
  public Relation walk(
      Walk walk, List<Expression> arguments, Optional<String> heldBack, Refusal ifEndless) {
    Relation walked = walk(walk, arguments, heldBack);
    if (extent != Extent.ALL_TIME) {
      return walked;
    }
    Plan plan = walked.plan();
    var step = (Plan.Sequence) (plan instanceof Plan.Project project ? project.input() : plan);
    Waits waits =
        FirstRows.isNumbering(step)
            ? rows.waits()
                .plus(
                    new Waits.Numbering(
                        step,
                        ifEndless.advise(
                            "Or keep only the first rows, as with QUALIFY ROW_NUMBER() OVER (...) <= 10")))
            : rows.waits().plus(rows.plan(), ifEndless);
    return new Relation(plan, walked.roles(), waits);
  }

  private String name(Expression value) {
    if (value instanceof Expression.Reference column) {
      return rows.names().get(column.index());
    }
    return value.equals(Window.LAST_INSTANT) ? Window.ALL_TIME_NAME : value.describe(rows.names());
  }

  private Expression time() {
    if (extent == Extent.ALL_TIME) {
      return Window.LAST_INSTANT;
    }
    Expression time =
        extent == Extent.WINDOW ? windowKey(rows, partition).orElseThrow() : order.get(0).value;
    return rows.roleOf(time) instanceof TimeRole.OfWindow column
        ? new ShiftedTime(time, column.microsTo(Part.TIME)).expression()
        : time;
  }

  private TimeRole roleAfter(Expression column) {
    TimeRole role = rows.roleOf(column);
    if (extent == Extent.ALL_TIME) {
      return role.lost(Waits.heldBackBy("an order other than that of time"));
    }
    if (role instanceof TimeRole.OfWindow || column.equals(time())) {
      return role;
    }
    return role.lost(
        extent == Extent.WINDOW
            ? "it was held back until its window closed. Use window_time"
            : "its rows were put in order of another time");
  }

  private static boolean isTime(Relation rows, Expression value) {
    TimeRole role = rows.roleOf(value);
    return role.isEventTime() || role instanceof TimeRole.OfWindow;
  }

  private static Optional<Expression> windowKey(Relation rows, List<Expression> partition) {
    return partition.stream()
        .filter(key -> rows.roleOf(key) instanceof TimeRole.OfWindow)
        .findFirst();
  }
}
