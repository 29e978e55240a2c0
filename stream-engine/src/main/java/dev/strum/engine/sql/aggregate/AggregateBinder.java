package dev.strum.engine.sql.aggregate;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.columns.plugin.JavaFunction;
import dev.strum.columns.plugin.JavaMethod;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.function.JavaFunctions;
import dev.strum.engine.sql.function.JsonFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.function.NestedValues;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Binds one call of an aggregate function, as an expression over one {@link Aggregation} or more.
 */
public final class AggregateBinder {
  /**
   * A group, a frame or a match.
   *
   * @param results gives a reference to an aggregate of its rows
   * @param order gives what they rise by, and is asked only by a function that lists them
   */
  public record Rows(Function<Aggregation, Expression> results, Supplier<List<Expression>> order) {}

  private final Modified function;
  private final ExpressionBinder binder;
  private final Rows rows;

  private AggregateBinder(Modified function, ExpressionBinder binder, Rows rows) {
    this.function = function;
    this.binder = binder;
    this.rows = rows;
  }

  public static Expression bind(Modified function, ExpressionBinder binder, Rows rows) {
    AggregateBinder call = new AggregateBinder(function, binder, rows);
    Optional<GroupFunctions.Compound> compound = GroupFunctions.compound(function.call());
    if (!compound.equals(Optional.of(GroupFunctions.Compound.ARRAY_AGG))) {
      function.plain();
    }
    if (compound.isPresent()) {
      return call.compound(compound.get());
    }
    return JavaFunctions.calledBy(function.call())
        .filter(JavaFunction::isAggregate)
        .map(call::java)
        .orElseGet(() -> rows.results.apply(Aggregation.of(function.written(), binder)));
  }

  private Expression compound(GroupFunctions.Compound compound) {
    return switch (compound) {
      case MEDIAN -> median();
      case PERCENTILE -> percentiles(AggregateCall.Function.PERCENTILE);
      case APPROX_PERCENTILE -> percentiles(AggregateCall.Function.APPROX_PERCENTILE);
      case MIN_BY -> extremeBy(AggregateCall.Function.MIN);
      case MAX_BY -> extremeBy(AggregateCall.Function.MAX);
      case COLLECT -> multiset();
      case ARRAY_AGG -> array();
      case LISTAGG -> list();
      case JSON_ARRAYAGG -> jsonArray();
      case JSON_OBJECTAGG -> jsonObject();
    };
  }

  private Expression median() {
    return percentile(AggregateCall.Function.PERCENTILE, arguments(1, 1).real(0), 0.5);
  }

  private Expression percentiles(AggregateCall.Function kind) {
    Arguments given = arguments(2, 2);
    SqlNode node = given.nodes().get(1);
    Object constant = ExpressionBinder.constant(node, "a percentile's fraction");
    List<Expression> results = new ArrayList<>();
    for (Object each :
        constant instanceof List<?> several
                && given.get(1).type().kind() == Type.Kind.ARRAY
                && !several.isEmpty()
            ? several
            : Collections.singletonList(constant)) {
      if (!(each instanceof Number fraction
          && fraction.doubleValue() >= 0
          && fraction.doubleValue() <= 1)) {
        throw Refusal.invalid(
            node, "a percentile's fraction is a number from 0 to 1, or an ARRAY of them");
      }
      results.add(percentile(kind, given.real(0), fraction.doubleValue()));
    }
    return constant instanceof List
        ? Logic.onlyIf(
            Logic.isKnown(results.get(0)),
            new Expression.Call(ScalarFunction.NEST, results, Type.array(Type.DOUBLE)))
        : results.get(0);
  }

  private Expression percentile(AggregateCall.Function kind, Expression value, double fraction) {
    return add(kind, value, Type.DOUBLE, new Expression.Literal(fraction, Type.DOUBLE));
  }

  private Expression extremeBy(AggregateCall.Function extreme) {
    Arguments given = arguments(2, 2);
    Expression pair =
        Logic.onlyIf(Logic.isKnown(given.get(1)), row(List.of(given.get(1), given.get(0))));
    return NestedValues.field(add(extreme, pair, pair.type(), null), 1);
  }

  private Expression multiset() {
    Expression value = arguments(1, 1).get(0);
    Expression entry = Logic.onlyIf(Logic.isKnown(value), row(List.of(value)));
    return add(AggregateCall.Function.COLLECT, entry, Type.multiset(value.type()), null);
  }

  private Expression array() {
    return elements(arguments(1, 1).get(0), function.skipsNulls(false), rows.order.get());
  }

  private Expression list() {
    Arguments given = arguments(1, 2);
    if (given.count() > 1) {
      Object unused = ExpressionBinder.constant(given.nodes().get(1), "the separator");
    }
    return joined(
        given.text(0), given.count() > 1 ? given.text(1) : Literals.text(","), rows.order.get());
  }

  private Expression jsonArray() {
    return enclosed("[", json(arguments(1, 1).get(0)), "]", rows.order.get());
  }

  private Expression jsonObject() {
    Arguments given = arguments(2, 2);
    Expression key = call(ScalarFunction.JSON_QUOTE, Type.STRING, given.text(0));
    return enclosed("{", concat(key, Literals.text(":"), json(given.get(1))), "}", List.of());
  }

  private Expression java(JavaFunction declared) {
    Arguments given = binder.arguments(function.call());
    JavaMethod method = JavaFunctions.choose(declared, given);
    return add(
        AggregateCall.Function.JAVA,
        row(JavaFunctions.arguments(method, given)),
        declared.resultOf(method).result(),
        Literals.text(declared.className()));
  }

  /** A value as JSON, or NULL if it is to be left out. */
  private Expression json(Expression value) {
    Expression text = JsonFunctions.text(value);
    return function.name().endsWith("ABSENT_ON_NULL") ? text : orElse(text, "null");
  }

  private Expression enclosed(
      String open, Expression member, String close, List<Expression> order) {
    Expression members = orElse(joined(member, Literals.text(","), order), "");
    return concat(Literals.text(open), members, Literals.text(close));
  }

  private Expression joined(Expression text, Expression separator, List<Expression> order) {
    return call(ScalarFunction.ARRAY_JOIN, Type.STRING, elements(text, true, order), separator);
  }

  /** Rows are told apart by their order, so DISTINCT can only be applied to the result. */
  private Expression elements(Expression value, boolean skipsNulls, List<Expression> order) {
    Expression entry = row(Stream.concat(order.stream(), Stream.of(value)).toList());
    Expression counted =
        function.filtered(skipsNulls ? Logic.onlyIf(Logic.isKnown(value), entry) : entry, binder);
    Type type = Type.array(value.type());
    Expression all =
        rows.results.apply(
            new Aggregation(AggregateCall.Function.ARRAY_AGG, Optional.of(counted), false, type));
    return function.isDistinct() ? call(ScalarFunction.ARRAY_DISTINCT, type, all) : all;
  }

  private Expression add(
      AggregateCall.Function kind,
      Expression argument,
      Type type,
      Expression.@Nullable Literal constant) {
    return rows.results.apply(
        new Aggregation(
            kind,
            Optional.of(function.filtered(argument, binder)),
            function.isDistinct(),
            type,
            Optional.ofNullable(constant)));
  }

  private Arguments arguments(int least, int most) {
    Arguments given = binder.arguments(function.call());
    given.checkCount(least, most);
    return given;
  }

  private Expression row(List<Expression> fields) {
    return NestedValues.row(fields, function.call());
  }

  private static Expression orElse(Expression text, String ifNull) {
    return call(ScalarFunction.COALESCE, Type.STRING, text, Literals.text(ifNull));
  }

  private static Expression concat(Expression... texts) {
    return call(ScalarFunction.CONCAT, Type.STRING, texts);
  }
}
