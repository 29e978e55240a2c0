package dev.strum.engine.sql.aggregate;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.AggregateCall.Function;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import dev.strum.engine.sql.value.NumberTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;

/**
 * One call of an aggregate function.
 *
 * @param argument NULL for the rows that a FILTER leaves out; absent for a count of all rows
 */
public record Aggregation(
    Function function,
    Optional<Expression> argument,
    boolean distinct,
    Type type,
    Optional<Expression.Literal> constant) {

  public Aggregation(
      Function function, Optional<Expression> argument, boolean distinct, Type type) {
    this(function, argument, distinct, type, Optional.empty());
  }

  static Aggregation of(SqlCall node, ExpressionBinder binder) {
    boolean isFiltered = node.getKind() == SqlKind.FILTER;
    SqlCall call = isFiltered ? node.operand(0) : node;
    Function function = GroupFunctions.plain(call).orElse(null);
    if (function == null) {
      binder.bind(call);
      throw Refusal.invalid(node, "FILTER applies only to an aggregate function");
    }
    boolean distinct = Modified.of(call).isDistinct();
    Expression argument = argument(function, call, binder);
    if (isFiltered) {
      argument = Logic.onlyIf(binder.condition(node.operand(1)), argument);
    }
    boolean countsRows =
        function == Function.COUNT
            && !distinct
            && argument instanceof Expression.Literal literal
            && literal.value() != null;
    return new Aggregation(
        function,
        countsRows ? Optional.empty() : Optional.of(argument),
        distinct,
        type(function, argument.type()));
  }

  Expression ofNoRows() {
    return switch (function) {
      case COUNT, APPROX_COUNT_DISTINCT -> Literals.bigint(0);
      case COLLECT -> Literals.anyOf(type);
      default -> new Expression.Literal(null, type);
    };
  }

  /** This call in a plan, given a way to number its argument. */
  public AggregateCall planned(String name, ToIntFunction<Expression> number) {
    return new AggregateCall(
        function,
        argument.stream().mapToInt(number).findAny(),
        distinct,
        new Schema.Field(name, type),
        constant);
  }

  /** This call for people, given the names of the input's columns. */
  String describe(List<String> names) {
    return function
        + (distinct ? "(DISTINCT " : "(")
        + argument.map(value -> value.describe(names)).orElse("*")
        + constant.map(value -> ", " + value.describe(names)).orElse("")
        + ")";
  }

  private static Expression argument(Function function, SqlCall call, ExpressionBinder binder) {
    if (function == Function.COUNT && call.operandCount() > 1) {
      return combination(binder.arguments(call));
    }
    if (function == Function.COUNT
        && call.operandCount() == 1
        && call.operand(0) instanceof SqlIdentifier star
        && star.isStar()
        && star.names.size() == 1) {
      return Literals.TRUE;
    }
    Arguments arguments = binder.arguments(call);
    arguments.checkCount(1, 1);
    return switch (function) {
      case SUM, AVG -> arguments.number(0);
      case VAR_POP, VAR_SAMP, STDDEV_POP, STDDEV_SAMP -> arguments.real(0);
      default -> arguments.get(0);
    };
  }

  /** One text for each combination of values, which is NULL if any of them is. */
  private static Expression combination(Arguments values) {
    List<Expression> parts = new ArrayList<>();
    for (Expression text : values.all(index -> values.as(index, Type.STRING))) {
      Expression length = Expression.call(ScalarFunction.CHAR_LENGTH, Type.INT, text);
      parts.addAll(
          List.of(
              Conversions.convert(length, Type.STRING, values.call()), Literals.text(":"), text));
    }
    return new Expression.Call(ScalarFunction.CONCAT, parts, Type.STRING);
  }

  private static Type type(Function function, Type argument) {
    boolean isDecimal = argument.kind() == Type.Kind.DECIMAL;
    if (function == Function.SUM && isDecimal) {
      return Type.decimal(Type.MAX_DECIMAL_PRECISION, argument.scale());
    }
    if (function == Function.AVG && isDecimal) {
      return Type.decimal(
          Type.MAX_DECIMAL_PRECISION, Math.max(argument.scale(), NumberTypes.MIN_QUOTIENT_SCALE));
    }
    if (function == Function.AVG && argument.isInteger()) {
      return Type.DOUBLE;
    }
    return function == Function.COUNT || function == Function.APPROX_COUNT_DISTINCT
        ? Type.BIGINT
        : argument;
  }
}
