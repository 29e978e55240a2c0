package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.AND;
import static dev.strum.columns.expression.ScalarFunction.CASE;
import static dev.strum.columns.expression.ScalarFunction.COALESCE;
import static dev.strum.columns.expression.ScalarFunction.EQUAL;
import static dev.strum.columns.expression.ScalarFunction.GREATER;
import static dev.strum.columns.expression.ScalarFunction.GREATER_OR_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.GREATEST;
import static dev.strum.columns.expression.ScalarFunction.IS_DISTINCT_FROM;
import static dev.strum.columns.expression.ScalarFunction.IS_NULL;
import static dev.strum.columns.expression.ScalarFunction.IS_TRUE;
import static dev.strum.columns.expression.ScalarFunction.LEAST;
import static dev.strum.columns.expression.ScalarFunction.LESS;
import static dev.strum.columns.expression.ScalarFunction.LESS_OR_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.NOT;
import static dev.strum.columns.expression.ScalarFunction.NOT_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.OR;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Instants;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.UnaryOperator;

/** Comparisons, truth values and choices between values. */
public final class Logic {
  private Logic() {}

  static void define(Functions functions) {
    Map.of(
            "=",
            EQUAL,
            "<>",
            NOT_EQUAL,
            "<",
            LESS,
            "<=",
            LESS_OR_EQUAL,
            ">",
            GREATER,
            ">=",
            GREATER_OR_EQUAL,
            "IS DISTINCT FROM",
            IS_DISTINCT_FROM)
        .forEach(
            (name, comparison) -> functions.add(name, 2, 2, given -> compare(comparison, given)));
    functions.add("IS NOT DISTINCT FROM", 2, 2, given -> not(compare(IS_DISTINCT_FROM, given)));
    functions.add("BETWEEN ASYMMETRIC", 3, 3, given -> between(given, 1, 2));
    functions.add("NOT BETWEEN ASYMMETRIC", 3, 3, given -> not(between(given, 1, 2)));
    functions.add("BETWEEN SYMMETRIC", 3, 3, Logic::betweenEitherWay);
    functions.add("NOT BETWEEN SYMMETRIC", 3, 3, given -> not(betweenEitherWay(given)));
    functions.add("NOT", 1, 1, given -> not(given.truth(0)));
    functions.add("IS NULL", 1, 1, given -> call(IS_NULL, Type.BOOLEAN, given.get(0)));
    functions.add("IS NOT NULL", 1, 1, given -> isKnown(given.get(0)));
    defineTruthTest(functions, "TRUE", truth -> call(IS_TRUE, Type.BOOLEAN, truth));
    defineTruthTest(functions, "FALSE", Logic::isFalse);
    defineTruthTest(functions, "UNKNOWN", truth -> call(IS_NULL, Type.BOOLEAN, truth));
    functions.add("COALESCE", 1, Functions.MANY, given -> given.callOnAlike(COALESCE));
    functions.add("NVL", 2, 2, given -> given.callOnAlike(COALESCE));
    functions.add("IFNULL", 2, 2, given -> given.callOnAlike(COALESCE));
    functions.add("GREATEST", 1, Functions.MANY, given -> given.callOnAlike(GREATEST));
    functions.add("LEAST", 1, Functions.MANY, given -> given.callOnAlike(LEAST));
    functions.add("IF", 3, 3, given -> choice(List.of(given.truth(0)), given.pair(1, 2).alike()));
    functions.add("NULLIF", 2, 2, Logic::nullIf);
  }

  public static Expression compare(ScalarFunction comparison, Arguments pair) {
    boolean areTimestamps =
        pair.values().stream().allMatch(value -> value.type().kind() == Type.Kind.TIMESTAMP)
            && !Instants.shiftsBetween(pair.get(0).type(), pair.get(1).type());
    return new Expression.Call(
        comparison, areTimestamps ? pair.values() : pair.comparable(), Type.BOOLEAN);
  }

  /** Takes values of one type. */
  public static Expression equal(Expression left, Expression right) {
    return call(EQUAL, Type.BOOLEAN, left, right);
  }

  /**
   * A condition as others that mean the same together. IS NOT DISTINCT FROM becomes equalities that
   * are never unknown, which a join can hash.
   */
  public static List<Expression> asEqualities(Expression condition) {
    if (!(argumentOf(NOT, condition).orElse(condition) instanceof Expression.Call test)
        || test.equals(condition)
        || test.function() != IS_DISTINCT_FROM) {
      return List.of(condition);
    }
    List<UnaryOperator<Expression>> keys =
        List.of(
            value -> call(IS_NULL, Type.BOOLEAN, value),
            value -> call(COALESCE, value.type(), value, Literals.anyOf(value.type())));
    return keys.stream()
        .map(key -> equal(key.apply(test.arguments().get(0)), key.apply(test.arguments().get(1))))
        .toList();
  }

  public static Expression not(Expression truth) {
    return call(NOT, Type.BOOLEAN, truth);
  }

  public static Expression isKnown(Expression value) {
    return not(call(IS_NULL, Type.BOOLEAN, value));
  }

  public static Expression isFalse(Expression truth) {
    return call(IS_TRUE, Type.BOOLEAN, not(truth));
  }

  /** The truth that a condition tests, if the condition is that it IS NOT FALSE. */
  public static Optional<Expression> testedAsNotFalse(Expression condition) {
    return argumentOf(NOT, condition)
        .flatMap(isFalse -> argumentOf(IS_TRUE, isFalse))
        .flatMap(negation -> argumentOf(NOT, negation));
  }

  private static Optional<Expression> argumentOf(ScalarFunction function, Expression expression) {
    return expression instanceof Expression.Call call && call.function() == function
        ? Optional.of(call.arguments().get(0))
        : Optional.empty();
  }

  public static Expression and(List<Expression> truths) {
    return truths.size() == 1 ? truths.get(0) : new Expression.Call(AND, truths, Type.BOOLEAN);
  }

  public static Expression or(List<Expression> truths) {
    return truths.size() == 1 ? truths.get(0) : new Expression.Call(OR, truths, Type.BOOLEAN);
  }

  /** The parts of a condition that must all hold, in their order. */
  public static List<Expression> conjuncts(Expression condition) {
    return condition instanceof Expression.Call call && call.function() == AND
        ? call.arguments().stream().flatMap(part -> conjuncts(part).stream()).toList()
        : List.of(condition);
  }

  /** The result of the first condition that holds. The one further result is for when none does. */
  public static Expression choice(List<Expression> conditions, List<Expression> results) {
    List<Expression> arguments = new ArrayList<>();
    for (int i = 0; i < conditions.size(); i++) {
      arguments.add(conditions.get(i));
      arguments.add(results.get(i));
    }
    arguments.add(results.get(conditions.size()));
    return new Expression.Call(CASE, arguments, results.get(0).type());
  }

  /** A value where a condition holds, and otherwise NULL. */
  public static Expression onlyIf(Expression condition, Expression value) {
    return choice(List.of(condition), List.of(value, new Expression.Literal(null, value.type())));
  }

  private static void defineTruthTest(
      Functions functions, String value, UnaryOperator<Expression> test) {
    functions.add("IS " + value, 1, 1, given -> test.apply(given.truth(0)));
    functions.add("IS NOT " + value, 1, 1, given -> not(test.apply(given.truth(0))));
  }

  private static Expression between(Arguments given, int lower, int upper) {
    return and(
        List.of(
            compare(GREATER_OR_EQUAL, given.pair(0, lower)),
            compare(LESS_OR_EQUAL, given.pair(0, upper))));
  }

  private static Expression betweenEitherWay(Arguments given) {
    return or(List.of(between(given, 1, 2), between(given, 2, 1)));
  }

  private static Expression nullIf(Arguments given) {
    Expression value = given.get(0);
    return choice(
        List.of(compare(EQUAL, given)), List.of(new Expression.Literal(null, value.type()), value));
  }
}
