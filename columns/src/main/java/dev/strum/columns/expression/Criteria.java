package dev.strum.columns.expression;

import dev.strum.columns.expression.Expression.Call;
import java.util.List;

/** Chooses the loop for a comparison, IN or LIKE. */
final class Criteria {
  private Criteria() {}

  static Criterion of(Call call) {
    return switch (call.function()) {
      case IN -> new Membership(call);
      case LIKE -> new Like(call);
      default -> Comparisons.of(call);
    };
  }

  /** The arguments of any call that must be evaluated for each batch: all but IN's list. */
  static List<Expression> operands(Call call) {
    return call.function() == ScalarFunction.IN ? call.arguments().subList(0, 1) : call.arguments();
  }
}
