package dev.strum.engine.sql.sequence;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Sequencing.Extent;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.function.UnaryOperator;
import org.apache.calcite.sql.SqlNode;

/** The OVER calls of one query. Those with the same partition and order share one walk. */
public final class Overs {
  /** A PARTITION BY and an ORDER BY. */
  public record Spec(List<Expression> partition, List<Sequences.Key> order) {}

  /** The calls of one walk, and where the first of them stands. */
  private record Group(Spec spec, SqlNode node, List<Expression> arguments, List<OverCall> calls) {}

  private record Result(Spec spec, OverCall call) {}

  private final int firstColumn;
  private final Map<Spec, Group> groups = new LinkedHashMap<>();
  private final List<Result> results = new ArrayList<>();

  /** Takes the number that expressions are to know the first call's result by. */
  public Overs(int firstColumn) {
    this.firstColumn = firstColumn;
  }

  /**
   * Adds a call, and gives a reference to its result.
   *
   * @param call is given a way to number its arguments
   */
  public Expression add(
      Spec spec, SqlNode node, Function<ToIntFunction<Expression>, OverCall> call) {
    Group group =
        groups.computeIfAbsent(
            spec, key -> new Group(spec, node, new ArrayList<>(), new ArrayList<>()));
    OverCall made = call.apply(argument -> Numbering.indexAdding(argument, group.arguments));
    Numbering.indexAdding(made, group.calls);
    return new Expression.Reference(
        firstColumn + Numbering.indexAdding(new Result(spec, made), results), made.result().type());
  }

  /**
   * The rows with a further column for each call.
   *
   * @param resolve rewrites one of the calls' expressions over these rows
   */
  public Relation apply(Relation input, BiFunction<Expression, SqlNode, Expression> resolve) {
    List<Group> resolved = groups.values().stream().map(group -> resolved(group, resolve)).toList();
    List<Spec> specs = List.copyOf(groups.keySet());
    int[] firstResults = new int[resolved.size()];
    Relation rows = input;
    // Each walk needs times that those which make rows wait would take away.
    for (Group group :
        resolved.stream().sorted(Comparator.comparing(each -> wait(input, each))).toList()) {
      firstResults[resolved.indexOf(group)] = rows.width();
      rows = walk(rows, group);
    }
    List<Expression> columns = input.references();
    List<String> names = new ArrayList<>(input.names());
    for (Result result : results) {
      int group = specs.indexOf(result.spec);
      columns.add(
          rows.plan().column(firstResults[group] + resolved.get(group).calls.indexOf(result.call)));
      names.add(result.call.result().name());
    }
    return rows.project(columns, names);
  }

  private static Group resolved(Group group, BiFunction<Expression, SqlNode, Expression> resolve) {
    UnaryOperator<Expression> moved = value -> resolve.apply(value, group.node);
    return new Group(
        new Spec(
            group.spec.partition.stream().map(moved).toList(),
            group.spec.order.stream().map(key -> key.of(moved.apply(key.value()))).toList()),
        group.node,
        group.arguments.stream().map(moved).toList(),
        List.copyOf(group.calls));
  }

  private static int wait(Relation rows, Group group) {
    return switch (sequences(rows, group).extent()) {
      case EVENT_TIME -> rowsAhead(group) == 0 ? 0 : 2;
      case WINDOW -> 1;
      case ALL_TIME -> 3;
    };
  }

  private static long rowsAhead(Group group) {
    return new Walk.Over(group.calls).rowsAhead();
  }

  private static Sequences sequences(Relation rows, Group group) {
    return Sequences.soonest(
        rows,
        group.spec.partition,
        group.spec.order,
        rowsAhead(group) != Frame.UNBOUNDED_FOLLOWING);
  }

  private static Relation walk(Relation rows, Group group) {
    Sequences sequences = sequences(rows, group);
    Optional<String> heldBack =
        Optional.of("LEAD or FOLLOWING held it back until later rows came")
            .filter(why -> sequences.extent() == Extent.EVENT_TIME && rowsAhead(group) > 0);
    Refusal ifEndless =
        Sequences.followsTime(rows, group.spec.order)
            ? Refusal.unsupported(group.node, "a frame that ends at a later time, on live rows,")
                .advise("End it at CURRENT ROW or a count of ROWS, or put a window in PARTITION BY")
            : Refusal.unsupported(
                    group.node, "an OVER of live rows that follows neither time nor a window")
                .advise(Sequences.whyNotByTime(rows, group.spec.order))
                .advise("Or put window_start and window_end in PARTITION BY");
    return sequences.walk(new Walk.Over(group.calls), group.arguments, heldBack, ifEndless);
  }
}
