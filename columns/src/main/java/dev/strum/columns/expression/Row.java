package dev.strum.columns.expression;

import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The arguments of a call in one row, for rare functions and for errors. */
record Row(Operands operands, int position) {
  int count() {
    return operands.count();
  }

  Type resultType() {
    return operands.call().type();
  }

  @Nullable Object value(int index) {
    return Values.get(operands.column(index), operands.type(index), position);
  }

  long integer(int index) {
    return operands.longs(index)[position];
  }

  double real(int index) {
    return operands.doubles(index)[position];
  }

  String string(int index) {
    return operands.bytes(index).string(position);
  }

  LocalDateTime dateTime(int index) {
    return Values.toDateTime(integer(index));
  }

  /** A BOOLEAN, an integer or a DECIMAL. */
  BigDecimal decimal(int index) {
    return operands.type(index).kind() == Type.Kind.DECIMAL
        ? (BigDecimal) Objects.requireNonNull(value(index))
        : BigDecimal.valueOf(integer(index));
  }

  UserException overflow() {
    return error(Category.OVERFLOW, "overflows " + resultType());
  }

  /** An error that shows the call with this row's values, followed by {@code complaint}. */
  UserException error(Category category, String complaint) {
    List<Expression> values = IntStream.range(0, count()).mapToObj(this::shown).toList();
    Expression call = new Expression.Call(operands.call().function(), values, resultType());
    return new UserException(category, call.describe(List.of()) + " " + complaint);
  }

  private Expression shown(int index) {
    Object value = value(index);
    return new Expression.Literal(
        value instanceof String text ? SqlText.abbreviate(text) : value, operands.type(index));
  }
}
