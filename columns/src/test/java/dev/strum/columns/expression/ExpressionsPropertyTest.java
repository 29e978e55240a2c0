package dev.strum.columns.expression;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.EnumSet;
import java.util.List;
import java.util.Random;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.api.Test;

class ExpressionsPropertyTest {
  private static final List<Long> EXTREME_LONGS =
      List.of(Long.MIN_VALUE, Long.MIN_VALUE + 1, -1L, 0L, 1L, Long.MAX_VALUE - 1, Long.MAX_VALUE);
  private static final List<Double> EXTREME_DOUBLES =
      Stream.of(0.0, Double.MIN_VALUE, 1.0, Double.MAX_VALUE, Double.POSITIVE_INFINITY, Double.NaN)
          .flatMap(value -> Stream.of(value, Math.copySign(value, -1)))
          .toList();
  private static final List<String> NAMES =
      IntStream.range(0, RandomExpressions.TYPES.size()).mapToObj(i -> "c" + i).toList();

  @Property(tries = 6_000, seed = "1", shrinking = ShrinkingMode.OFF)
  void randomExpressionsAgreeWithThePlainInterpreter(@ForAll Random source) {
    RandomExpressions random = new RandomExpressions(source.nextLong());
    Expression expression = random.expression();
    Evaluator evaluator = Expressions.evaluator(expression);
    Condition condition =
        expression.type().equals(Type.BOOLEAN) ? Expressions.condition(expression) : null;
    for (Batch batch : List.of(random.batch(), random.batch())) {
      check(
          expression,
          batch,
          plain -> plain.value(expression),
          rows -> Example.values(evaluator.evaluate(rows), expression.type()));
      if (condition != null) {
        check(
            expression,
            batch,
            plain -> plain.is(expression, true),
            rows -> truths(condition, rows));
      }
    }
  }

  @Property(tries = 5_000, seed = "1")
  void doublesRoundAsTheDigitsTheyPrintAs(
      @ForAll @LongRange(min = -(1L << 52), max = 1L << 52) long steps,
      @ForAll @IntRange(max = 18) int digits) {
    for (long unscaled : new long[] {10 * steps, 10 * steps + 5}) {
      double edge = BigDecimal.valueOf(unscaled, digits + 1).doubleValue();
      for (double value : new double[] {Math.nextDown(edge), edge, Math.nextUp(edge)}) {
        BigDecimal printed = BigDecimal.valueOf(value);
        assertThat(Example.of(ScalarFunction.ROUND, Type.DOUBLE, value, digits).overColumns())
            .isEqualTo(printed.setScale(digits, RoundingMode.HALF_UP).doubleValue());
        assertThat(Example.of(ScalarFunction.TRUNCATE, Type.DOUBLE, value, digits).overColumns())
            .isEqualTo(printed.setScale(digits, RoundingMode.DOWN).doubleValue());
      }
    }
  }

  @Test
  void comparisonsOfExtremesAgreeWithThePlainInterpreter() {
    for (Type type : List.of(Type.BIGINT, Type.DOUBLE)) {
      List<?> extremes = type.equals(Type.BIGINT) ? EXTREME_LONGS : EXTREME_DOUBLES;
      Batch batch = Values.toBatch(List.of(type), extremes.stream().map(List::of).toList());
      Expression column = new Expression.Reference(0, type);
      for (ScalarFunction function :
          EnumSet.range(ScalarFunction.EQUAL, ScalarFunction.GREATER_OR_EQUAL)) {
        for (Object constant : extremes) {
          Expression literal = new Expression.Literal(constant, type);
          for (Expression comparison :
              List.of(
                  Expression.call(function, Type.BOOLEAN, column, literal),
                  Expression.call(function, Type.BOOLEAN, literal, column))) {
            assertThat(truths(Expressions.condition(comparison), batch))
                .as("%s", comparison.describe(NAMES))
                .isEqualTo(
                    extremes.stream()
                        .map(value -> new PlainInterpreter(List.of(value)).value(comparison))
                        .toList());
          }
        }
      }
    }
  }

  /** A row with no value must fail, alone or in company, and the others must agree without it. */
  private static void check(
      Expression expression,
      Batch batch,
      Function<PlainInterpreter, Object> plain,
      Function<Batch, List<Object>> vectorized) {
    String description = expression.describe(NAMES) + " as " + expression.type();
    List<List<Object>> rows = Values.toRows(RandomExpressions.TYPES, batch);
    List<Object> expected = new ArrayList<>();
    int[] sound = new int[batch.size()];
    for (int row = 0; row < batch.size(); row++) {
      try {
        sound[expected.size()] = row;
        expected.add(plain.apply(new PlainInterpreter(rows.get(row))));
      } catch (ArithmeticException noValue) {
        for (Batch failing : List.of(batch, batch.gather(new int[] {row}, 1))) {
          assertThatThrownBy(() -> vectorized.apply(failing), "%s", description)
              .isInstanceOf(UserException.class);
        }
      }
    }
    assertThat(vectorized.apply(batch.filter(sound, expected.size())))
        .as("%s", description)
        .isEqualTo(expected);
  }

  private static List<Object> truths(Condition condition, Batch batch) {
    int[] buffer = new int[batch.size()];
    int[] positions = Arrays.copyOf(buffer, condition.select(batch, buffer));
    assertThat(positions).isSorted().doesNotHaveDuplicates();
    return IntStream.range(0, batch.size())
        .<Object>mapToObj(row -> Arrays.binarySearch(positions, row) >= 0)
        .toList();
  }
}
