package dev.strum.engine.sql.syntax;

import dev.strum.columns.UserException.Category;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import java.util.List;
import java.util.function.Function;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * How large SQL may be. Views and computed columns are copied to each place that names them, so
 * short text can make a huge tree, and every later stage walks these trees by recursion.
 */
public final class Limits {
  /** Of parentheses and CASEs inside one another. */
  public static final int MAX_NESTING = 100;

  /** Of tokens with no comma between them. Calcite orders operators in quadratic time. */
  public static final int MAX_RUN_OF_TOKENS = 20_000;

  /** Of an expression or a plan, as a tree. */
  public static final int MAX_DEPTH = 500;

  private static final int MAX_EXPRESSION_PARTS = 200_000;
  private static final int MAX_PLAN_STEPS = 10_000;

  private Limits() {}

  public static Refusal exceeded(SqlParserPos place, String cause) {
    return new Refusal(Category.LIMIT_EXCEEDED, place, cause);
  }

  public static Refusal tooDeep(SqlParserPos place, int limit) {
    return exceeded(place, "this SQL is nested too deeply: the limit is " + limit + " levels");
  }

  public static void check(Expression expression, SqlNode node) {
    check(expression, node, MAX_EXPRESSION_PARTS, MAX_DEPTH);
  }

  public static void check(Expression expression, SqlNode node, int maxParts, int maxDepth) {
    Function<Expression, List<Expression>> arguments =
        part -> part instanceof Expression.Call call ? call.arguments() : List.of();
    if (spend(maxParts, expression, arguments, 1, maxDepth, node) < 0) {
      throw exceeded(
          node.getParserPosition(),
          "written out, this expression has more than " + maxParts + " parts");
    }
  }

  public static void check(Plan plan, SqlNode node) {
    if (spend(MAX_PLAN_STEPS, plan, Plan::inputs, 1, MAX_DEPTH, node) < 0) {
      throw exceeded(
          node.getParserPosition(),
          "with its views written out, this query has more than " + MAX_PLAN_STEPS + " steps");
    }
  }

  /** What is left of a budget at one for each node of a tree; negative once it has run out. */
  private static <T> int spend(
      int budget, T tree, Function<T, List<T>> children, int depth, int maxDepth, SqlNode node) {
    if (depth > maxDepth) {
      throw tooDeep(node.getParserPosition(), maxDepth);
    }
    int left = budget - 1;
    for (T child : children.apply(tree)) {
      if (left < 0) {
        break;
      }
      left = spend(left, child, children, depth + 1, maxDepth, node);
    }
    return left;
  }
}
