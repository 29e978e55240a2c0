package dev.strum.engine.sql.value;

import dev.strum.columns.Batch;
import dev.strum.columns.Blob;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Literal;
import dev.strum.columns.expression.Expressions;
import dev.strum.engine.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlUnknownLiteral;
import org.apache.calcite.util.BitString;

/** Constants: those that are written, and those that are worked out before a query runs. */
public final class Literals {
  public static final Literal TRUE = new Literal(true, Type.BOOLEAN);
  public static final Literal FALSE = new Literal(false, Type.BOOLEAN);

  private Literals() {}

  public static Literal text(String text) {
    return new Literal(text, Type.STRING);
  }

  public static Literal integer(long value) {
    return new Literal(value, Type.INT.holds(value) ? Type.INT : Type.BIGINT);
  }

  public static Literal bigint(long value) {
    return new Literal(value, Type.BIGINT);
  }

  /** Some value of a type, which is the same for all types that can be compared with it. */
  public static Literal anyOf(Type type) {
    Object value =
        switch (type.kind()) {
          case BOOLEAN -> false;
          case TINYINT, SMALLINT, INT, BIGINT -> 0L;
          case FLOAT, DOUBLE -> 0.0;
          case DECIMAL -> BigDecimal.ZERO.setScale(type.scale());
          case STRING -> "";
          case ARRAY, MAP, MULTISET -> new ArrayList<>();
          case ROW -> new ArrayList<>(Collections.nCopies(type.parts().size(), null));
          case BYTES -> Blob.ofHex("");
          case TIME -> LocalTime.MIDNIGHT;
          case DATE -> LocalDate.EPOCH;
          case TIMESTAMP -> LocalDate.EPOCH.atStartOfDay();
        };
    return new Literal(value, type);
  }

  public static Expression of(SqlLiteral literal) {
    if (literal instanceof SqlNumericLiteral number) {
      return number(number);
    }
    if (literal instanceof SqlUnknownLiteral tagged) {
      return time(tagged);
    }
    return switch (literal.getTypeName()) {
      case NULL -> Conversions.NULL;
      case BOOLEAN -> new Literal(literal.getValue(), Type.BOOLEAN);
      case CHAR -> text(literal.getValueAs(String.class));
      case BINARY -> binary(literal);
      case SYMBOL -> text(String.valueOf(literal.getValue()));
      default ->
          throw Refusal.unsupported(literal, "this form of " + literal.getTypeName() + " literal");
    };
  }

  /** The value of an expression that reads no column, by the same kernels that would run it. */
  public static Literal evaluate(Expression constant, SqlNode node) {
    if (constant instanceof Literal literal) {
      return literal;
    }
    try {
      Batch oneRow = new Batch(List.of(), 1);
      return new Literal(
          Values.get(
              Expressions.evaluator(constant.at(Instants.statementStart())).evaluate(oneRow),
              constant.type(),
              0),
          constant.type());
    } catch (UserException error) {
      throw Refusal.of(error, node);
    }
  }

  /** As {@link #evaluate} if the expression reads no column, and otherwise the expression. */
  public static Expression fold(Expression expression, SqlNode node) {
    return expression.references().isEmpty() ? evaluate(expression, node) : expression;
  }

  private static Literal number(SqlNumericLiteral literal) {
    BigDecimal value = literal.getValueAs(BigDecimal.class);
    int precision = Math.max(value.precision(), value.scale() + 1);
    if (!literal.isExact() || precision > Type.MAX_DECIMAL_PRECISION) {
      if (Double.isInfinite(value.doubleValue())) {
        throw Refusal.invalid(literal, "this number is too large for a DOUBLE");
      }
      return new Literal(value.doubleValue(), Type.DOUBLE);
    }
    return value.scale() == 0 && value.unscaledValue().bitLength() < Long.SIZE
        ? integer(value.longValue())
        : new Literal(value, Type.decimal(precision, value.scale()));
  }

  private static Literal binary(SqlLiteral literal) {
    BitString bits = literal.getValueAs(BitString.class);
    if (bits.getBitCount() % Byte.SIZE != 0) {
      throw Refusal.invalid(literal, "each byte needs two digits");
    }
    return new Literal(new Blob(bits.getAsByteArray()), Type.BYTES);
  }

  private static Expression time(SqlUnknownLiteral literal) {
    String text = literal.getValue();
    int fractionDigits = text.replaceFirst("^[^.]*\\.?(\\d*).*", "$1").length();
    int precision = Math.min(fractionDigits, Type.MAX_TIMESTAMP_PRECISION);
    Type type =
        switch (literal.tag) {
          case "DATE" -> Type.DATE;
          case "TIME" -> Type.timeOfDay(precision);
          case "TIMESTAMP" -> Type.timestamp(precision);
          case "TIMESTAMP WITH LOCAL TIME ZONE" -> Type.instant(precision);
          default -> throw Refusal.unsupported(literal, "the type " + literal.tag);
        };
    return Conversions.convert(text(text), type, literal);
  }
}
