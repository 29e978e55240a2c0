package dev.strum.engine.sql;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.TimeRole.Part;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/**
 * The keys and aggregates of one SELECT.
 *
 * <p>Call {@link #groupBy} first. Expressions are then bound over the input, with each aggregate as
 * a further column after the input's own, and {@link #overGroups} rewrites them over the groups.
 */
final class Grouping implements ExpressionBinder.Groups {
  private static final String ADVICE =
      "Select from TABLE(TUMBLE(...)) or TABLE(HOP(...)), and group by window_start and window_end";

  /** Stands in for the groups of a SELECT that has no GROUP BY, HAVING or aggregate. */
  static final ExpressionBinder.Groups NONE =
      new ExpressionBinder.Groups() {
        @Override
        public Expression aggregate(SqlCall call) {
          throw new IllegalStateException("a SELECT with an aggregate is grouped");
        }

        @Override
        public Expression windowColumn(SqlCall call, Part part) {
          throw lacksWindow(call);
        }
      };

  private final Scope scope;
  private final List<Expression> keys = new ArrayList<>();
  private final List<Aggregation> aggregations = new ArrayList<>();
  private Relation input;

  /** The window of the older form, GROUP BY TUMBLE(...). Its columns are the input's last. */
  private @Nullable Windowing groupWindow;

  Grouping(Relation input, Scope scope) {
    this.input = input;
    this.scope = scope;
  }

  static Relation distinct(Relation rows, SqlNode select) {
    List<Expression> keys = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    rows.windowColumn(Part.END)
        .filter(end -> !keys.contains(end))
        .ifPresent(
            end -> {
              keys.add(end);
              names.add("window_end");
            });
    return aggregate(
            rows.project(keys, names),
            keys.size(),
            List.of(),
            select,
            "SELECT DISTINCT without a window")
        .project(rows.references(), rows.names());
  }

  /** Any one column of a window decides the others, so its end is a key whenever one is. */
  void groupBy(List<SqlNode> nodes, ExpressionBinder binder) {
    addKeys(nodes, binder);
    for (Expression key : List.copyOf(keys)) {
      if (input.roleOf(key) instanceof TimeRole.OfWindow column
          && keys.stream().noneMatch(other -> input.roleOf(other).is(Part.END))) {
        keys.add(
            input
                .windowColumn(Part.END)
                .orElse(new ShiftedTime(key, column.microsTo(Part.END)).expression()));
      }
    }
  }

  private void addKeys(List<SqlNode> nodes, ExpressionBinder binder) {
    for (SqlNode node : nodes) {
      switch (node.getKind()) {
        case ROLLUP, CUBE, GROUPING_SETS, GROUP_BY_DISTINCT ->
            throw Refusal.unsupported(node, node.getKind().name().replace('_', ' '));
        case ROW -> addKeys(((SqlCall) node).getOperandList(), binder);
        default -> addKey(node, binder);
      }
    }
  }

  private void addKey(SqlNode node, ExpressionBinder binder) {
    if (node instanceof SqlNumericLiteral) {
      throw Refusal.unsupported(node, "GROUP BY a position").advise("Name the column");
    }
    if (node instanceof SqlCall call && Windowing.isGroupWindow(call)) {
      if (groupWindow != null) {
        throw Refusal.invalid(call, "GROUP BY takes one window");
      }
      groupWindow = Windowing.ofGroupWindow(call, input, binder);
      int width = input.width();
      input = groupWindow.assign(input);
      keys.addAll(input.references().subList(width, input.width()));
    } else if (!(node instanceof SqlNodeList)) {
      indexAdding(binder.bind(node), keys);
    }
  }

  @Override
  public Expression aggregate(SqlCall call) {
    Aggregation aggregation = Aggregation.of(call, new ExpressionBinder(scope::resolve));

    return new Expression.Reference(
        input.width() + indexAdding(aggregation, aggregations), aggregation.type());
  }

  @Override
  public Expression windowColumn(SqlCall call, Part part) {
    if (!Windowing.ofGroupWindow(call, input, new ExpressionBinder(scope::resolve))
        .equals(groupWindow)) {
      throw lacksWindow(call);
    }
    return input
        .references()
        .get(input.width() - Part.values().length + List.of(Part.values()).indexOf(part));
  }

  /** A row for each group: the keys, then all aggregates that were bound. */
  Relation groups(SqlNode place, String feature) {
    List<Expression> columns = new ArrayList<>(keys);
    List<AggregateCall> calls = new ArrayList<>();
    for (Aggregation aggregation : aggregations) {
      OptionalInt argument =
          aggregation
              .argument()
              .map(value -> OptionalInt.of(indexAdding(value, columns)))
              .orElse(OptionalInt.empty());
      Field result = new Field(aggregation.describe(input.names()), aggregation.type());
      calls.add(
          new AggregateCall(aggregation.function(), argument, aggregation.distinct(), result));
    }
    List<String> inputNames = input.names();
    List<String> names = columns.stream().map(column -> column.describe(inputNames)).toList();
    return aggregate(input.project(columns, names), keys.size(), calls, place, feature);
  }

  Expression overGroups(Expression expression, SqlNode node) {
    int key = keys.indexOf(expression);
    if (key >= 0) {
      return new Expression.Reference(key, expression.type());
    }
    if (expression instanceof Expression.Call call) {
      List<Expression> arguments = new ArrayList<>();
      for (Expression argument : call.arguments()) {
        // Some functions need a literal, even if it happens to be a key.
        arguments.add(
            argument instanceof Expression.Literal ? argument : overGroups(argument, node));
      }
      return new Expression.Call(call.function(), arguments, call.type());
    }
    if (expression instanceof Expression.Reference column) {
      if (column.index() < input.width()) {
        throw Refusal.invalid(
            node,
            "the column "
                + Refusal.quote(input.names().get(column.index()))
                + " must be in GROUP BY or inside an aggregate");
      }
      return new Expression.Reference(column.index() - input.width() + keys.size(), column.type());
    }
    return expression;
  }

  private static Refusal lacksWindow(SqlCall call) {
    return Refusal.invalid(
        call, Functions.name(call) + " needs a window with the same arguments in GROUP BY");
  }

  /** Groups by the first {@code keyCount} columns. */
  private static Relation aggregate(
      Relation rows, int keyCount, List<AggregateCall> calls, SqlNode place, String feature) {
    List<Integer> keys = IntStream.range(0, keyCount).boxed().toList();
    Optional<Integer> end =
        keys.stream().filter(key -> rows.roles().get(key).is(Part.END)).findFirst();
    if (end.isEmpty()) {
      return aggregateAllTime(
          rows,
          keys,
          calls,
          Refusal.unsupported(place, feature)
              .advise(Windowing.whyNoBounds(rows, keys).orElse(ADVICE)));
    }
    List<TimeRole> roles = new ArrayList<>();
    for (TimeRole role : rows.roles().subList(0, keyCount)) {
      roles.add(
          role instanceof TimeRole.OfWindow
              ? role
              : role.lost("grouping held it back until its window closed. Use window_time"));
    }
    calls.forEach(
        call ->
            roles.add(
                new TimeRole.None(
                    "it is an aggregate. Use window_time, which GROUP BY may list too")));
    return new Relation(
        new Plan.Aggregate(rows.plan(), keys, end.get(), List.copyOf(calls)), roles, rows.waits());
  }

  private static Relation aggregateAllTime(
      Relation rows, List<Integer> keys, List<AggregateCall> calls, Refusal ifEndless) {
    List<Expression> columns = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    List<Integer> timeAndKeys = new ArrayList<>(keys);
    columns.add(Window.LAST_INSTANT);
    names.add(Window.ALL_TIME_NAME);
    timeAndKeys.add(0, rows.width());
    Plan plan =
        new Plan.Aggregate(
            rows.project(columns, names).plan(),
            timeAndKeys,
            rows.width(),
            Optional.of(Window.ALL_TIME),
            List.copyOf(calls));
    int width = plan.schema().size();
    Relation groups =
        new Relation(
            plan,
            Collections.nCopies(
                width, new TimeRole.None(Waits.heldBackBy("grouping without a window"))),
            rows.waits().plus(rows.plan(), ifEndless));
    return groups.project(groups.references().subList(1, width), groups.names().subList(1, width));
  }

  /** Where an element is in a list, to which it is added if need be. */
  private static <T> int indexAdding(T element, List<T> list) {
    if (!list.contains(element)) {
      list.add(element);
    }
    return list.indexOf(element);
  }
}
