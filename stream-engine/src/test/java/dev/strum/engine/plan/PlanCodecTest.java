package dev.strum.engine.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Query;
import dev.strum.engine.sql.SqlCompiler;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class PlanCodecTest {
  private record Constants(List<List<Object>> rows) {}

  private static <T> T roundTrip(T value, Class<T> type) {
    return PlanCodec.decode(PlanCodec.encode(value), type);
  }

  private static Object roundTripLiteral(Object value) {
    Expression literal = roundTrip(new Expression.Literal(value, Type.STRING), Expression.class);
    return ((Expression.Literal) literal).value();
  }

  @Test
  void constantsKeepTheirTypes() {
    List<Object> values =
        Arrays.asList(
            null,
            true,
            1L,
            Long.MIN_VALUE,
            1.0,
            new BigDecimal("1.500"),
            new BigDecimal("1E+3"),
            new BigDecimal("-0.00000000000000000000000000000000000001"),
            "",
            "NaN",
            "\0\"é😀\ud800",
            LocalDate.of(1, 1, 1),
            LocalDateTime.of(2024, 2, 29, 0, 0),
            LocalDateTime.of(9999, 12, 31, 23, 59, 59, 999_999_000));
    values.forEach(value -> assertThat(roundTripLiteral(value)).isEqualTo(value));
    Constants rows = new Constants(List.of(values));
    assertThat(roundTrip(rows, Constants.class)).isEqualTo(rows);
    assertThat(roundTripLiteral(new byte[] {0, -1})).isEqualTo(new byte[] {0, -1});
  }

  @Test
  void doublesKeepTheirBits() {
    for (long bits : new long[] {0, 1, Long.MIN_VALUE, 0x7ffL << 52, 0x7ff8L << 48, -1}) {
      Double value = (Double) roundTripLiteral(Double.longBitsToDouble(bits));
      assertThat(Double.doubleToRawLongBits(value)).isEqualTo(bits);
    }
  }

  @Test
  void storesTheDeepestExpression() {
    Expression deep = new Expression.Reference(0, Type.INT);
    for (int depth = 0; depth < 500; depth++) {
      deep = Expression.call(ScalarFunction.NEGATE, Type.INT, deep);
    }
    assertThat(PlanCodec.encode(roundTrip(deep, Expression.class)))
        .isEqualTo(PlanCodec.encode(deep));
  }

  @Test
  void storesAQuery() {
    Statement.Insert insert =
        (Statement.Insert)
            new SqlCompiler(table -> {})
                .compile(
                    """
                    CREATE TABLE t (k INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts) WITH ('a' = 'b');
                    CREATE TABLE u (n BIGINT) WITH ('a' = 'b');
                    INSERT INTO u SELECT COUNT(*) FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' DAY)
                    WHERE k > 1 GROUP BY window_start, window_end UNION ALL VALUES (1)
                    """,
                    "test")
                .get(0);
    Query query =
        new Query(
            "q",
            "SELECT",
            Planner.stages(insert.plan()),
            insert.table(),
            true,
            false,
            2,
            true,
            Optional.of(Duration.ofMillis(1500)));
    assertThat(roundTrip(query, Query.class)).isEqualTo(query);
  }

  @Test
  void refusesANewerFormat() {
    ByteString newer = ByteString.copyFromUtf8("\2anything");
    assertThatThrownBy(() -> PlanCodec.decode(newer, Table.class))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("a newer Strum stored this definition in format 2");
  }
}
