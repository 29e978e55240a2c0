package dev.strum.engine.sql.relation;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Calculations;
import dev.strum.engine.plan.Parts;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Instants;
import java.util.List;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlNode;

/** What NOW() and its like mean in a whole query. */
public final class QueryClock {
  private static final List<ScalarFunction> FUNCTIONS =
      List.of(ScalarFunction.NOW, ScalarFunction.PROCTIME, ScalarFunction.CURRENT_WATERMARK);

  private QueryClock() {}

  /**
   * Decides what the clock says in a query that is to run. If all its tables end, that is one time
   * throughout, and there is no watermark, since no row is late.
   */
  public static Relation settle(Relation rows, Predicate<Table> ends, SqlNode query) {
    Plan plan = rows.plan();
    if (!asksTime(plan)) {
      return rows;
    }
    return new Relation(
        settle(plan, plan.tables().stream().allMatch(ends), query), rows.roles(), rows.waits());
  }

  private static Plan settle(Plan plan, boolean ends, SqlNode query) {
    Plan logged = ProcessingTime.fromLog(plan);
    Plan step =
        logged.withInputs(
            logged.inputs().stream().map(input -> settle(input, ends, query)).toList());
    if (!Calculations.of(step).isEmpty()) {
      return ends ? Calculations.change(step, QueryClock::stopped) : step;
    }
    Plan alone =
        step.withInputs(
            step.inputs().stream()
                .<Plan>map(input -> new Plan.Constant(input.schema(), List.of()))
                .toList());
    if (asksTime(alone)) {
      throw Refusal.unsupported(
              query, "NOW() and its like in a pattern, or in a condition on both sides of a join,")
          .advise("Select it in a subquery, and use that column");
    }
    return step;
  }

  private static Expression stopped(Expression expression) {
    return expression
        .at(Instants.statementStart())
        .replace(
            call ->
                call.function() == ScalarFunction.CURRENT_WATERMARK && !call.arguments().isEmpty()
                    ? new Expression.Literal(null, call.type())
                    : call);
  }

  private static boolean asksTime(Plan plan) {
    return Parts.calls(plan).anyMatch(call -> FUNCTIONS.contains(call.function()));
  }
}
