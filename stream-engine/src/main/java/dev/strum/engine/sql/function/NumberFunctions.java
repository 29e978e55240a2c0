package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.ABS;
import static dev.strum.columns.expression.ScalarFunction.ACOS;
import static dev.strum.columns.expression.ScalarFunction.ADD;
import static dev.strum.columns.expression.ScalarFunction.ASIN;
import static dev.strum.columns.expression.ScalarFunction.ATAN;
import static dev.strum.columns.expression.ScalarFunction.ATAN2;
import static dev.strum.columns.expression.ScalarFunction.BITAND;
import static dev.strum.columns.expression.ScalarFunction.BITOR;
import static dev.strum.columns.expression.ScalarFunction.BITXOR;
import static dev.strum.columns.expression.ScalarFunction.CBRT;
import static dev.strum.columns.expression.ScalarFunction.CEIL;
import static dev.strum.columns.expression.ScalarFunction.CEIL_TIME;
import static dev.strum.columns.expression.ScalarFunction.COS;
import static dev.strum.columns.expression.ScalarFunction.COSH;
import static dev.strum.columns.expression.ScalarFunction.COT;
import static dev.strum.columns.expression.ScalarFunction.DEGREES;
import static dev.strum.columns.expression.ScalarFunction.DIVIDE;
import static dev.strum.columns.expression.ScalarFunction.EXP;
import static dev.strum.columns.expression.ScalarFunction.FLOOR;
import static dev.strum.columns.expression.ScalarFunction.FLOOR_TIME;
import static dev.strum.columns.expression.ScalarFunction.LN;
import static dev.strum.columns.expression.ScalarFunction.LOG10;
import static dev.strum.columns.expression.ScalarFunction.LOG2;
import static dev.strum.columns.expression.ScalarFunction.MODULO;
import static dev.strum.columns.expression.ScalarFunction.MULTIPLY;
import static dev.strum.columns.expression.ScalarFunction.NEGATE;
import static dev.strum.columns.expression.ScalarFunction.POWER;
import static dev.strum.columns.expression.ScalarFunction.RADIANS;
import static dev.strum.columns.expression.ScalarFunction.ROUND;
import static dev.strum.columns.expression.ScalarFunction.SIGN;
import static dev.strum.columns.expression.ScalarFunction.SIN;
import static dev.strum.columns.expression.ScalarFunction.SINH;
import static dev.strum.columns.expression.ScalarFunction.SQRT;
import static dev.strum.columns.expression.ScalarFunction.SUBTRACT;
import static dev.strum.columns.expression.ScalarFunction.TAN;
import static dev.strum.columns.expression.ScalarFunction.TANH;
import static dev.strum.columns.expression.ScalarFunction.TRUNCATE;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import dev.strum.engine.sql.value.NumberTypes;
import java.util.List;
import java.util.Map;

/** Arithmetic and the mathematical functions. */
final class NumberFunctions {
  static final Expression PI = new Expression.Literal(Math.PI, Type.DOUBLE);

  private NumberFunctions() {}

  static void define(Functions functions) {
    functions.add(
        "+", 1, 2, given -> given.count() == 1 ? given.number(0) : arithmetic(ADD, given));
    functions.add(
        "-",
        1,
        2,
        given -> given.count() == 1 ? inOwnType(NEGATE, given) : arithmetic(SUBTRACT, given));
    Map.of("*", MULTIPLY, "/", DIVIDE, "%", MODULO, "MOD", MODULO)
        .forEach(
            (name, operator) -> functions.add(name, 2, 2, given -> arithmetic(operator, given)));
    functions.add("ABS", 1, 1, given -> inOwnType(ABS, given));
    functions.add("SIGN", 1, 1, NumberFunctions::sign);
    functions.add(
        "FLOOR",
        1,
        2,
        given -> given.count() == 1 ? whole(FLOOR, given) : TimeFunctions.round(FLOOR_TIME, given));
    functions.add(
        "CEIL",
        1,
        2,
        given -> given.count() == 1 ? whole(CEIL, given) : TimeFunctions.round(CEIL_TIME, given));
    functions.add("ROUND", 1, 2, given -> round(ROUND, given));
    functions.add("TRUNCATE", 1, 2, given -> round(TRUNCATE, given));
    for (ScalarFunction function :
        List.of(
            SQRT, CBRT, EXP, LN, LOG2, LOG10, SIN, COS, TAN, COT, ASIN, ACOS, ATAN, SINH, COSH,
            TANH, DEGREES, RADIANS)) {
      functions.add(function.name(), 1, 1, given -> call(function, Type.DOUBLE, given.real(0)));
    }
    Map.of("POWER", POWER, "POW", POWER, "ATAN2", ATAN2)
        .forEach(
            (name, function) ->
                functions.add(
                    name,
                    2,
                    2,
                    given -> call(function, Type.DOUBLE, given.real(0), given.real(1))));
    for (ScalarFunction function : List.of(BITAND, BITOR, BITXOR)) {
      functions.add(function.name(), 2, 2, given -> bits(function, given));
    }
    functions.add(
        "BITNOT",
        1,
        1,
        given ->
            call(
                BITXOR,
                given.integer(0).type(),
                given.integer(0),
                new Expression.Literal(-1L, given.integer(0).type())));
    functions.add("LOG", 1, 2, NumberFunctions::log);
    functions.add("PI", 0, 0, given -> PI);
    functions.add("E", 0, 0, given -> new Expression.Literal(Math.E, Type.DOUBLE));
  }

  static Expression arithmetic(ScalarFunction operator, Arguments pair) {
    if (Conversions.isTemporal(pair.get(0).type())) {
      throw pair.refuse(0, "a number here, and this is " + pair.get(0).type())
          .advise(
              "Move a time with an INTERVAL, and measure between two with TIMESTAMPDIFF(SECOND, earlier, later)");
    }
    Type left = pair.number(0).type();
    Type right = pair.number(1).type();
    Type type = NumberTypes.wider(left, right);
    if (type.kind() != Type.Kind.DECIMAL) {
      return call(operator, type, pair.as(0, type), pair.as(1, type));
    }
    Expression first = pair.as(0, NumberTypes.asDecimal(left));
    Expression second = pair.as(1, NumberTypes.asDecimal(right));
    return call(
        operator, NumberTypes.ofDecimals(operator, first.type(), second.type()), first, second);
  }

  private static Expression bits(ScalarFunction function, Arguments pair) {
    Type type = NumberTypes.wider(pair.integer(0).type(), pair.integer(1).type());
    return call(function, type, pair.as(0, type), pair.as(1, type));
  }

  private static Expression inOwnType(ScalarFunction function, Arguments given) {
    return call(function, given.number(0).type(), given.number(0));
  }

  private static Expression sign(Arguments given) {
    Type type = given.number(0).type();
    boolean holdsOne = type.kind() != Type.Kind.DECIMAL || type.precision() > type.scale();
    return call(SIGN, holdsOne ? type : Type.decimal(1, 0), given.number(0));
  }

  private static Expression whole(ScalarFunction function, Arguments given) {
    return call(function, NumberTypes.rounded(given.number(0).type(), 0), given.number(0));
  }

  private static Expression round(ScalarFunction function, Arguments given) {
    Expression number = given.number(0);
    Expression digits = given.count() == 1 ? Literals.integer(0) : given.integer(1);
    Type type =
        digits instanceof Expression.Literal literal && literal.value() instanceof Long count
            ? NumberTypes.rounded(number.type(), count)
            : number.type();
    return call(function, type, number, digits);
  }

  /** LOG(x) is the natural logarithm, and LOG(base, x) has the base first. */
  private static Expression log(Arguments given) {
    Expression natural = call(LN, Type.DOUBLE, given.real(given.count() - 1));
    return given.count() == 1
        ? natural
        : call(DIVIDE, Type.DOUBLE, natural, call(LN, Type.DOUBLE, given.real(0)));
  }
}
