package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression.Call;
import dev.strum.columns.expression.Expression.Literal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A call written with plain Java values, whose classes give their SQL types. */
record Example(Call call) {
  private static final Map<Class<?>, Type> TYPES =
      Map.of(
          Boolean.class, Type.BOOLEAN,
          Long.class, Type.BIGINT,
          Double.class, Type.DOUBLE,
          String.class, Type.STRING,
          LocalDate.class, Type.DATE,
          LocalDateTime.class, Type.timestamp(6));

  private static final Set<ScalarFunction> TAKE_A_UNIT =
      Set.of(
          ScalarFunction.EXTRACT,
          ScalarFunction.FLOOR_TIME,
          ScalarFunction.CEIL_TIME,
          ScalarFunction.TIMESTAMP_DIFF);

  static Example of(ScalarFunction function, Type type, Object... arguments) {
    return new Example(call(function, type, arguments));
  }

  static Call call(ScalarFunction function, Type type, Object... arguments) {
    return new Call(function, Stream.of(arguments).map(Example::expression).toList(), type);
  }

  static List<Object> values(Column column, Type type) {
    return IntStream.range(0, column.size())
        .mapToObj(row -> Values.get(column, type, row))
        .toList();
  }

  /** The result for a batch with no columns. */
  Object overLiterals() {
    return evaluate(call, new Batch(List.of(), 2));
  }

  /** The result when the arguments are columns. */
  Object overColumns() {
    List<Expression> arguments = new ArrayList<>();
    List<Object> row = new ArrayList<>();
    for (Expression argument : call.arguments()) {
      boolean isUnit = row.isEmpty() && TAKE_A_UNIT.contains(call.function());
      arguments.add(isUnit ? argument : new Expression.Reference(row.size(), argument.type()));
      row.add(((Literal) argument).value());
    }
    List<Type> types = arguments.stream().map(Expression::type).toList();
    return evaluate(
        new Call(call.function(), arguments, call.type()),
        Values.toBatch(types, List.of(row, row)));
  }

  @Override
  public String toString() {
    return call.describe(List.of());
  }

  private static Object evaluate(Call call, Batch batch) {
    return Values.get(Expressions.evaluator(call).evaluate(batch), call.type(), 1);
  }

  private static Expression expression(Object value) {
    if (value instanceof Expression expression) {
      return expression;
    } else if (value instanceof Type type) {
      return new Literal(null, type);
    } else if (value instanceof Integer integer) {
      return new Literal(integer.longValue(), Type.INT);
    } else if (value instanceof Float real) {
      return new Literal(real.doubleValue(), Type.FLOAT);
    } else if (value instanceof BigDecimal decimal) {
      int precision = Math.max(decimal.precision(), decimal.scale());
      return new Literal(decimal, Type.decimal(precision, decimal.scale()));
    }
    return new Literal(value, TYPES.get(value.getClass()));
  }
}
