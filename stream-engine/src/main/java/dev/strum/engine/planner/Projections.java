package dev.strum.engine.planner;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Reference;
import dev.strum.engine.plan.Plan;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Small tools for rearranging columns. */
final class Projections {
  private Projections() {}

  static List<Integer> range(int from, int to) {
    return IntStream.range(from, to).boxed().toList();
  }

  static <T> List<T> concat(List<T> first, List<T> second) {
    return Stream.concat(first.stream(), second.stream()).toList();
  }

  /** The columns, each once, with a certain one last. */
  static List<Integer> endingIn(List<Integer> columns, int last) {
    return concat(
        columns.stream().filter(column -> column != last).distinct().toList(), List.of(last));
  }

  /** These columns of a plan, in this order. */
  static Plan select(Plan plan, List<Integer> columns) {
    Schema schema = plan.schema();
    if (columns.equals(range(0, schema.size()))) {
      return plan;
    }
    return project(
        plan,
        columns.stream().map(plan::column).toList(),
        columns.stream().map(column -> schema.field(column).name()).toList());
  }

  /** A projection, merged with one below it if that computes nothing twice. */
  static Plan project(Plan input, List<Expression> expressions, List<String> names) {
    if (input instanceof Plan.Project below
        && (below.expressions().stream().noneMatch(Expression.Call.class::isInstance)
            || onlyPicks(expressions))) {
      List<Expression> merged =
          expressions.stream()
              .map(above -> above.substitute(column -> below.expressions().get(column.index())))
              .toList();
      return project(below.input(), merged, names);
    }
    return new Plan.Project(input, expressions, names);
  }

  /** Where these columns are, once their input has been narrowed to the {@code kept} ones. */
  static List<Integer> narrowed(List<Integer> columns, List<Integer> kept) {
    return columns.stream().map(kept::indexOf).toList();
  }

  /** Whether each is a literal, or a column that no other is. */
  private static boolean onlyPicks(List<Expression> expressions) {
    List<Expression> varying =
        expressions.stream().filter(each -> !(each instanceof Expression.Literal)).toList();
    return varying.stream().filter(Reference.class::isInstance).distinct().count()
        == varying.size();
  }
}
