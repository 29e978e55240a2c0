package dev.strum.columns.expression;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression.Call;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.DayOfWeek;
import java.time.LocalDateTime;
import java.time.temporal.ChronoField;
import java.time.temporal.ChronoUnit;
import java.time.temporal.IsoFields;
import java.time.temporal.TemporalAdjusters;
import java.time.temporal.TemporalUnit;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;

/**
 * What expressions mean for one row of Java objects. A row that has no value throws {@link
 * ArithmeticException}.
 */
record PlainInterpreter(List<Object> row) {
  /** A search for one truth value, in which NULL settles a row as well as the other one does. */
  boolean is(Expression expression, boolean wanted) {
    if (expression instanceof Call call) {
      List<Expression> arguments = call.arguments();
      switch (call.function()) {
        case AND, OR -> {
          return wanted == (call.function() == ScalarFunction.AND)
              ? arguments.stream().allMatch(argument -> is(argument, wanted))
              : arguments.stream().anyMatch(argument -> is(argument, wanted));
        }
        case NOT -> {
          return is(arguments.get(0), !wanted);
        }
        default -> {}
      }
    }
    return value(expression) instanceof Boolean truth && truth == wanted;
  }

  Object value(Expression expression) {
    if (expression instanceof Expression.Reference reference) {
      return row.get(reference.index());
    }
    if (expression instanceof Expression.Literal literal) {
      return literal.value();
    }
    Call call = (Call) expression;
    List<Expression> arguments = call.arguments();
    return switch (call.function()) {
      case AND -> connect(arguments, false);
      case OR -> connect(arguments, true);
      case IS_TRUE -> is(arguments.get(0), true);
      case CASE -> caseWhen(arguments);
      case COALESCE -> coalesce(arguments);
      default -> apply(call, new ArrayList<>(arguments.stream().map(this::value).toList()));
    };
  }

  private Boolean connect(List<Expression> arguments, boolean decisive) {
    Boolean result = !decisive;
    for (Expression argument : arguments) {
      Boolean truth = (Boolean) value(argument);
      if (truth == null) {
        result = null;
      } else if (truth == decisive) {
        return decisive;
      }
    }
    return result;
  }

  private Object caseWhen(List<Expression> arguments) {
    int i = 0;
    while (i + 1 < arguments.size() && !is(arguments.get(i), true)) {
      i += 2;
    }
    return value(arguments.get(Math.min(i + 1, arguments.size() - 1)));
  }

  private Object coalesce(List<Expression> arguments) {
    for (Expression argument : arguments) {
      Object value = value(argument);
      if (value != null) {
        return value;
      }
    }
    return null;
  }

  private static Object apply(Call call, List<Object> values) {
    Object x = values.get(0);
    Object y = values.get(values.size() - 1);
    return switch (call.function()) {
      case IS_NULL -> x == null;
      case IS_DISTINCT_FROM ->
          (x == null || y == null) ? (x != null || y != null) : compare(x, y) != 0;
      case IN -> {
        if (x != null && values.stream().skip(1).anyMatch(v -> v != null && compare(x, v) == 0)) {
          yield true;
        }
        yield values.contains(null) ? null : false;
      }
      default -> values.contains(null) ? null : strict(call, values, x, y);
    };
  }

  private static Object strict(Call call, List<Object> values, Object x, Object y) {
    return switch (call.function()) {
      case NOT -> !(Boolean) x;
      case EQUAL -> compare(x, y) == 0;
      case NOT_EQUAL -> compare(x, y) != 0;
      case LESS -> compare(x, y) < 0;
      case LESS_OR_EQUAL -> compare(x, y) <= 0;
      case GREATER -> compare(x, y) > 0;
      case GREATER_OR_EQUAL -> compare(x, y) >= 0;
      case GREATEST -> Collections.max(values, PlainInterpreter::compare);
      case LEAST -> Collections.min(values, PlainInterpreter::compare);
      case CONCAT -> (String) x + y;
      case LIKE -> ((String) x).matches(((String) y).replace("_", ".").replaceAll("%+", ".*"));
      case CAST -> cast(x, call.type());
      case TRY_CAST -> tryCast(x, call.type());
      case ADD_MICROS -> inRange(((LocalDateTime) x).plus((Long) y, ChronoUnit.MICROS));
      case EXTRACT -> extract((String) x, (LocalDateTime) y);
      case FLOOR_TIME -> inRange(floor((String) x, (LocalDateTime) y));
      case CEIL_TIME -> {
        LocalDateTime floor = floor((String) x, (LocalDateTime) y);
        yield inRange(floor.equals(y) ? floor : floor.plus(1, unit((String) x)));
      }
      default ->
          x instanceof Double real
              ? cast(approximate(call.function(), real, ((Number) y).doubleValue()), call.type())
              : cast(exact(call, decimal(x), decimal(y)), call.type());
    };
  }

  @SuppressWarnings("unchecked")
  private static int compare(Object x, Object y) {
    if (x instanceof String text) {
      return Arrays.compare(text.codePoints().toArray(), ((String) y).codePoints().toArray());
    }
    return x instanceof Double real
        ? Double.compare(real + 0.0, (Double) y + 0.0)
        : ((Comparable<Object>) x).compareTo(y);
  }

  private static double approximate(ScalarFunction function, double x, double y) {
    return switch (function) {
      case ADD -> x + y;
      case SUBTRACT -> x - y;
      case MULTIPLY -> x * y;
      case DIVIDE -> x / y;
      case MODULO -> x % y;
      case NEGATE -> -x;
      case ABS -> Math.abs(x);
      case SIGN -> Math.signum(x);
      case FLOOR -> Math.floor(x);
      case CEIL -> Math.ceil(x);
      default -> Double.isFinite(x) ? round(function, decimal(x), (int) y).doubleValue() : x;
    };
  }

  private static BigDecimal exact(Call call, BigDecimal x, BigDecimal y) {
    return switch (call.function()) {
      case ADD -> x.add(y);
      case SUBTRACT -> x.subtract(y);
      case MULTIPLY -> x.multiply(y);
      case DIVIDE -> x.divide(y, 50, RoundingMode.DOWN);
      case MODULO -> x.remainder(y);
      case NEGATE -> x.negate();
      case ABS -> x.abs();
      case SIGN -> BigDecimal.valueOf(x.signum());
      case FLOOR -> x.setScale(0, RoundingMode.FLOOR);
      case CEIL -> x.setScale(0, RoundingMode.CEILING);
      default -> round(call.function(), x, y.intValue());
    };
  }

  private static BigDecimal round(ScalarFunction function, BigDecimal x, int digits) {
    return x.setScale(
        digits, function == ScalarFunction.ROUND ? RoundingMode.HALF_UP : RoundingMode.DOWN);
  }

  private static BigDecimal decimal(Object value) {
    if (value instanceof Double real && !Double.isFinite(real)) {
      throw new ArithmeticException();
    }
    return new BigDecimal(value instanceof Boolean truth ? (truth ? "1" : "0") : value.toString());
  }

  private static Object tryCast(Object value, Type type) {
    try {
      return cast(value, type);
    } catch (ArithmeticException e) {
      return null;
    }
  }

  private static Object cast(Object value, Type type) {
    if (type.layout() == Type.Layout.DOUBLE) {
      double real = value instanceof Double same ? same : decimal(value).doubleValue();
      return type.equals(Type.FLOAT) ? (double) (float) real : real;
    }
    BigDecimal number = decimal(value);
    if (type.isInteger()) {
      BigDecimal unrounded = value instanceof Double real ? new BigDecimal(real) : number;
      long integer = unrounded.toBigInteger().longValueExact();
      return require(type.holds(integer), integer);
    }
    BigDecimal rounded = number.setScale(type.scale(), RoundingMode.HALF_UP);
    return require(rounded.precision() <= type.precision(), rounded);
  }

  private static long extract(String unit, LocalDateTime time) {
    return time.getLong(
        switch (unit) {
          case "MICROSECOND" -> ChronoField.MICRO_OF_SECOND;
          case "MILLISECOND" -> ChronoField.MILLI_OF_SECOND;
          case "SECOND" -> ChronoField.SECOND_OF_MINUTE;
          case "MINUTE" -> ChronoField.MINUTE_OF_HOUR;
          case "HOUR" -> ChronoField.HOUR_OF_DAY;
          case "DAY" -> ChronoField.DAY_OF_MONTH;
          case "WEEK" -> IsoFields.WEEK_OF_WEEK_BASED_YEAR;
          case "MONTH" -> ChronoField.MONTH_OF_YEAR;
          case "QUARTER" -> IsoFields.QUARTER_OF_YEAR;
          default -> ChronoField.YEAR;
        });
  }

  private static LocalDateTime floor(String unit, LocalDateTime time) {
    LocalDateTime day = time.truncatedTo(ChronoUnit.DAYS);
    return switch (unit) {
      case "WEEK" -> day.with(TemporalAdjusters.previousOrSame(DayOfWeek.SUNDAY));
      case "MONTH" -> day.withDayOfMonth(1);
      case "QUARTER" -> day.with(IsoFields.DAY_OF_QUARTER, 1);
      case "YEAR" -> day.withDayOfYear(1);
      default -> time.truncatedTo(unit(unit));
    };
  }

  private static TemporalUnit unit(String name) {
    return switch (name) {
      case "MICROSECOND" -> ChronoUnit.MICROS;
      case "MILLISECOND" -> ChronoUnit.MILLIS;
      case "QUARTER" -> IsoFields.QUARTER_YEARS;
      default -> ChronoUnit.valueOf(name + "S");
    };
  }

  private static Object inRange(LocalDateTime time) {
    return require(time.getYear() >= 0 && time.getYear() <= 9999, time);
  }

  private static Object require(boolean valid, Object value) {
    if (!valid) {
      throw new ArithmeticException();
    }
    return value;
  }
}
