package dev.strum.columns.expression;

/** Turns expressions into loops over columns. */
public final class Expressions {
  private Expressions() {}

  public static Evaluator evaluator(Expression expression) {
    Node node = Nodes.compile(Simplifier.simplify(expression));
    return batch -> node.evaluate(batch, Rows.first(batch.size()));
  }

  public static Condition condition(Expression expression) {
    Filter filter = Filters.compile(Simplifier.simplify(expression), true);
    return (batch, positions) -> filter.select(batch, Rows.first(batch.size()), positions).count();
  }
}
