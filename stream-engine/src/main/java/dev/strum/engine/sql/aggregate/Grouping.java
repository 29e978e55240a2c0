package dev.strum.engine.sql.aggregate;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.sequence.Windowing;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.jspecify.annotations.Nullable;

/**
 * The keys and aggregates of one SELECT.
 *
 * <p>Call {@link #groupBy} first. Expressions are then bound over the input, with each aggregate as
 * a further column after the input's own, and {@link #overGroups} rewrites them over the groups.
 */
public final class Grouping implements ExpressionBinder.Groups {
  /** Stands in for the groups of a SELECT that has no GROUP BY, HAVING or aggregate. */
  public static final ExpressionBinder.Groups NONE =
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
  private final Relation unwindowed;
  private final List<Expression> keys = new ArrayList<>();
  private final List<Aggregation> aggregations = new ArrayList<>();

  /**
   * The keys that each grouping set shows. With more than one, a set's number comes before the
   * aggregates.
   */
  private List<List<Expression>> sets = List.of(List.of());

  private @Nullable OrderedAggregates ordered;
  private Relation input;

  /** The window of the older form, GROUP BY TUMBLE(...). Its columns are the input's last. */
  private @Nullable Windowing groupWindow;

  public Grouping(Relation input, Scope scope) {
    this.input = input;
    unwindowed = input;
    this.scope = scope;
  }

  /** Each distinct combination of the first so many columns, and then aggregates of its rows. */
  public static Relation distinct(Relation rows, int width, List<AggregateCall> calls) {
    List<Integer> keys = IntStream.range(0, width).boxed().collect(Collectors.toList());
    List<Expression> columns = rows.references();
    rows.project(columns.subList(0, width))
        .windowColumn(Part.END)
        .ifPresent(end -> Numbering.indexAdding(Numbering.indexAdding(end, columns), keys));
    List<String> names = new ArrayList<>(rows.names());
    names.addAll(Collections.nCopies(columns.size() - names.size(), "window_end"));
    Relation groups = aggregate(rows.project(columns, names), keys, calls);
    List<Expression> kept = groups.references();
    kept.subList(width, keys.size()).clear();
    return groups.project(kept);
  }

  /** Takes the keys that every group has besides those that are written. */
  public void groupBy(List<SqlNode> nodes, List<Expression> parameters, ExpressionBinder binder) {
    List<SqlNode> plain = new ArrayList<>();
    for (SqlNode node : nodes.stream().flatMap(Grouping::flattened).toList()) {
      if (!(node instanceof SqlCall call && GroupFunctions.isWindow(call))) {
        plain.add(node);
      } else if (groupWindow == null) {
        groupWindow = Windowing.ofGroupWindow(call, input, binder);
      } else {
        throw Refusal.invalid(call, "GROUP BY takes one window");
      }
    }
    sets = new GroupingSets(node -> key(node, binder)).product(plain);
    if (sets.size() > 1 && !parameters.isEmpty()) {
      throw Refusal.unsupported(plain.get(0), "a correlated subquery with grouping sets");
    }
    sets =
        sets.stream()
            .map(set -> Stream.concat(parameters.stream(), set.stream()).distinct().toList())
            .toList();
    int width = input.width();
    if (groupWindow != null) {
      if (sets.size() > 1 && groupWindow.window().kind() == Window.Kind.SESSION) {
        throw Refusal.unsupported(plain.get(0), "SESSION in a GROUP BY with grouping sets")
            .advise("Select from TABLE(SESSION(...))");
      }
      input = groupWindow.assign(input, sets.get(0));
    }
    List<Expression> bounds = input.references().subList(width, input.width());
    List<List<Expression>> written =
        sets.stream().map(set -> Stream.concat(set.stream(), bounds.stream()).toList()).toList();
    sets = written.stream().map(set -> shownKeys(set, written)).toList();
    sets.forEach(set -> set.forEach(key -> Numbering.indexAdding(key, keys)));
  }

  private static Stream<SqlNode> flattened(SqlNode node) {
    return node.getKind() == SqlKind.ROW
        ? ((SqlCall) node).getOperandList().stream().flatMap(Grouping::flattened)
        : Stream.of(node);
  }

  private static Expression key(SqlNode node, ExpressionBinder binder) {
    if (node instanceof SqlNumericLiteral) {
      throw Refusal.unsupported(node, "GROUP BY a position").advise("Name the column");
    }
    return binder.bind(node);
  }

  /**
   * A window's end may be selected without being written, but is NULL if only other sets name it.
   */
  private List<Expression> shownKeys(List<Expression> set, List<List<Expression>> written) {
    return withWindowEnd(set).stream()
        .filter(
            key -> set.contains(key) || written.stream().noneMatch(other -> other.contains(key)))
        .toList();
  }

  /** Any one column of a window decides the others, so its end is a key whenever one is. */
  private List<Expression> withWindowEnd(List<Expression> set) {
    List<Expression> all = new ArrayList<>(set);
    for (Expression key : set) {
      if (input.roleOf(key) instanceof TimeRole.OfWindow column
          && all.stream().noneMatch(other -> input.roleOf(other).is(Part.END))) {
        all.add(
            input
                .windowColumn(Part.END)
                .orElse(new ShiftedTime(key, column.microsTo(Part.END)).expression()));
      }
    }
    return all;
  }

  @Override
  public Expression aggregate(SqlCall call) {
    ExpressionBinder binder = new ExpressionBinder(scope::resolve);
    Modified function = Modified.of(call);
    if (GroupFunctions.GROUPING.contains(function.name())) {
      function.plain().refuseFilter();
      Expression setNumber = new Expression.Reference(input.width(), Type.INT);
      return function.name().equals(GroupFunctions.GROUP_ID)
          ? GroupingSets.groupId(binder.arguments(call), sets, setNumber)
          : GroupingSets.grouping(binder.arguments(call), sets, setNumber);
    }
    if (!GroupFunctions.ORDERED.contains(function.name())) {
      if (GroupFunctions.ANALYTIC.contains(function.name())) {
        return binder.bind(function.call());
      }
      return AggregateBinder.bind(
          function, binder, new AggregateBinder.Rows(this::add, () -> ordered().order(call)));
    }
    return ordered().bind(function, binder);
  }

  private OrderedAggregates ordered() {
    if (ordered == null) {
      ordered =
          new OrderedAggregates(input, sets.stream().map(this::withWindowEnd).toList(), this::add);
    }
    return ordered;
  }

  private Expression add(Aggregation aggregation) {
    return new Expression.Reference(
        firstAggregate() + Numbering.indexAdding(aggregation, aggregations), aggregation.type());
  }

  /** What to put in place of NULL for each aggregate of a group that has no rows. */
  public List<Expression> ofNoRows() {
    return aggregations.stream().map(Aggregation::ofNoRows).toList();
  }

  private int firstAggregate() {
    return input.width() + (sets.size() > 1 ? 1 : 0);
  }

  /** How many columns the expressions that were bound so far may refer to. */
  public int width() {
    return firstAggregate() + aggregations.size();
  }

  @Override
  public Expression windowColumn(SqlCall call, Part part) {
    if (!Windowing.ofGroupWindow(call, unwindowed, new ExpressionBinder(scope::resolve))
        .equals(groupWindow)) {
      throw lacksWindow(call);
    }
    return input
        .references()
        .get(input.width() - Part.values().length + List.of(Part.values()).indexOf(part));
  }

  /** A row for each group: the keys, then all aggregates that were bound. */
  public Relation groups() {
    Relation source = ordered == null ? input : ordered.rows();
    List<String> sourceNames = source.names();
    List<Expression> columns = new ArrayList<>(keys);
    List<AggregateCall> calls = new ArrayList<>();
    for (Aggregation aggregation : aggregations) {
      calls.add(
          aggregation.planned(
              aggregation.describe(sourceNames), value -> Numbering.indexAdding(value, columns)));
    }
    Relation rows =
        source.project(
            columns, columns.stream().map(column -> column.describe(sourceNames)).toList());
    if (sets.size() == 1) {
      return aggregate(rows, sets.get(0).stream().map(keys::indexOf).toList(), calls);
    }
    Relation shared = new Relation(new Plan.Shared(rows.plan()), rows.roles(), rows.waits());
    List<Relation> branches = new ArrayList<>();
    for (List<Expression> set : sets) {
      List<Integer> own = withWindowEnd(set).stream().map(keys::indexOf).toList();
      Relation groups = aggregate(shared, own, calls);
      branches.add(padded(groups, set, branches.size(), rows.names()));
    }
    return Relation.union(branches);
  }

  /** One set's groups, with NULL for the keys that it lacks, and with its number. */
  private Relation padded(
      Relation groups, List<Expression> set, int number, List<String> keyNames) {
    List<Expression> columns = new ArrayList<>();
    for (Expression key : keys) {
      columns.add(
          set.contains(key)
              ? groups.plan().column(set.indexOf(key))
              : new Expression.Literal(null, key.type()));
    }
    columns.add(Literals.integer(number));
    int firstAggregate = groups.width() - aggregations.size();
    columns.addAll(groups.references().subList(firstAggregate, groups.width()));
    List<String> names = new ArrayList<>(keyNames.subList(0, keys.size()));
    names.add("grouping set");
    names.addAll(groups.names().subList(firstAggregate, groups.width()));
    return groups.project(columns, names);
  }

  public Expression overGroups(Expression expression, SqlNode node) {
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

  private static Relation aggregate(Relation rows, List<Integer> keys, List<AggregateCall> calls) {
    Optional<Integer> end =
        keys.stream().filter(key -> rows.roles().get(key).is(Part.END)).findFirst();
    if (end.isEmpty()) {
      return aggregateAllTime(rows, keys, calls);
    }
    List<TimeRole> roles = new ArrayList<>();
    for (TimeRole role : keys.stream().map(rows.roles()::get).toList()) {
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
      Relation rows, List<Integer> keys, List<AggregateCall> calls) {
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
                width,
                new TimeRole.None("grouping without a window gives its rows in no order of time")),
            rows.waits());
    return groups.project(groups.references().subList(1, width), groups.names().subList(1, width));
  }
}
