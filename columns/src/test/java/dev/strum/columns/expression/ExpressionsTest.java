package dev.strum.columns.expression;

import static dev.strum.columns.Type.BOOLEAN;
import static dev.strum.columns.Type.DATE;
import static dev.strum.columns.Type.DOUBLE;
import static dev.strum.columns.Type.INT;
import static dev.strum.columns.Type.STRING;
import static dev.strum.columns.expression.Example.call;
import static dev.strum.columns.expression.ScalarFunction.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression.Reference;
import java.time.LocalDate;
import java.util.Arrays;
import java.util.List;
import org.junit.jupiter.api.Test;

class ExpressionsTest {
  private static final Reference N = new Reference(0, INT);
  private static final Reference NAME = new Reference(1, STRING);
  private static final Reference TIME = new Reference(2, Type.timestamp(3));

  @Test
  void aFailingConstantFailsOnlyWhenARowReachesIt() {
    Evaluator evaluator =
        Expressions.evaluator(
            call(CASE, INT, call(LESS, BOOLEAN, N, 0), call(DIVIDE, INT, 1, 0), N));

    assertThat(evaluator.evaluate(numbers()).size()).isZero();
    assertThat(((LongColumn) evaluator.evaluate(numbers(4, 5))).values()).startsWith(4, 5);
    assertThatThrownBy(() -> evaluator.evaluate(numbers(4, -5)))
        .hasMessage("1 / 0 is a division by zero");
  }

  @Test
  void batchesShareTheColumnOfAConstant() {
    Evaluator evaluator = Expressions.evaluator(call(ADD, INT, 1, 2));
    LongColumn first = (LongColumn) evaluator.evaluate(new Batch(List.of(), 3));
    LongColumn second = (LongColumn) evaluator.evaluate(new Batch(List.of(), 2));

    assertThat(second.size()).isEqualTo(2);
    assertThat(second.values()).isSameAs(first.values()).containsOnly(3);
  }

  @Test
  void eachRowIsReadByItsOwnPattern() {
    Expression parse = call(TO_DATE, DATE, new Reference(0, STRING), NAME);

    assertThat(
            evaluate(
                parse,
                List.of(STRING, STRING),
                List.of("1/2/2024", "d/M/yyyy"),
                List.of("1/2/2024", "M/d/yyyy")))
        .containsExactly(LocalDate.of(2024, 2, 1), LocalDate.of(2024, 1, 2));
  }

  @Test
  void eachRowGetsItsOwnDay() {
    Expression make = call(MAKE_DATE, DATE, N, new Reference(1, INT), new Reference(2, INT));

    assertThat(
            evaluate(
                make,
                List.of(INT, INT, INT),
                List.of(2023, 1, 1),
                Arrays.asList(2024, 1, null),
                List.of(2024, 1, 1),
                List.of(2024, 2, 1),
                List.of(2024, 2, 2),
                List.of(2024, 2, 2)))
        .map(String::valueOf)
        .containsExactly(
            "2023-01-01", "null", "2024-01-01", "2024-02-01", "2024-02-02", "2024-02-02");
  }

  @Test
  void aBadPatternIsAnErrorAndNotNull() {
    assertThatThrownBy(Example.of(TO_DATE, DATE, "2024", "yyyy{")::overColumns)
        .isInstanceOf(UserException.class)
        .hasMessageContaining("yyyy{");
  }

  @Test
  void aBatchOfHugeTextsIsRefused() {
    Evaluator evaluator = Expressions.evaluator(call(REPEAT, STRING, "x", 1_000_000));

    assertThatThrownBy(() -> evaluator.evaluate(new Batch(List.of(), Batch.TARGET_ROWS)))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("over the limit of 128 MiB");
  }

  @Test
  void aTimeIsNoNumber() {
    assertThatThrownBy(() -> Expressions.evaluator(call(CAST, INT, TIME)))
        .hasMessage("cannot cast TIMESTAMP(3) to INT");
  }

  @Test
  void descriptionsGroupOnlyWhereSqlNeedsIt() {
    Expression difference = call(SUBTRACT, INT, N, 1);
    Expression either = call(OR, BOOLEAN, call(IS_NULL, BOOLEAN, N), call(IN, BOOLEAN, N, 1, INT));

    assertThat(describe(call(SUBTRACT, INT, difference, difference))).isEqualTo("n - 1 - (n - 1)");
    assertThat(describe(call(GREATER, BOOLEAN, call(MULTIPLY, INT, difference, -2), difference)))
        .isEqualTo("(n - 1) * -2 > n - 1");
    assertThat(describe(call(AND, BOOLEAN, either, call(NOT, BOOLEAN, either), true)))
        .isEqualTo("(n IS NULL OR n IN (1, NULL)) AND NOT (n IS NULL OR n IN (1, NULL)) AND TRUE");
  }

  @Test
  void descriptionsUseTheSpellingsOfSql() {
    assertThat(
            describe(
                call(CASE, DOUBLE, call(LIKE, BOOLEAN, NAME, "it's%"), call(CAST, DOUBLE, N), 0.5)))
        .isEqualTo("CASE WHEN name LIKE 'it''s%' THEN CAST(n AS DOUBLE) ELSE 0.5 END");
    assertThat(
            describe(
                call(
                    ADD_MICROS,
                    TIME.type(),
                    call(FLOOR_TIME, TIME.type(), "DAY", TIME),
                    -90_000_000L)))
        .isEqualTo("FLOOR(ts TO DAY) - INTERVAL '90' SECOND");
    assertThat(describe(call(ADD_MONTHS, DATE, LocalDate.of(2024, 1, 31), N)))
        .isEqualTo("DATE '2024-01-31' + n * INTERVAL '1' MONTH");
    assertThat(describe(call(TIMESTAMP_DIFF, Type.BIGINT, "HOUR", TIME, TIME)))
        .isEqualTo("TIMESTAMPDIFF(HOUR, ts, ts)");
  }

  private static String describe(Expression expression) {
    return expression.describe(List.of("n", "name", "ts"));
  }

  private static Batch numbers(long... values) {
    return new Batch(List.of(LongColumn.of(values)), values.length);
  }

  private static List<Object> evaluate(Expression expression, List<Type> types, List<?>... rows) {
    return Example.values(
        Expressions.evaluator(expression).evaluate(Values.toBatch(types, List.of(rows))),
        expression.type());
  }
}
