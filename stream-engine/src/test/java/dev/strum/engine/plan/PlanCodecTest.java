package dev.strum.engine.plan;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.fasterxml.jackson.databind.ObjectMapper;
import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Query;
import dev.strum.engine.sql.Scenario;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.sql.Surroundings;
import java.io.IOException;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.RecordComponent;
import java.math.BigDecimal;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PlanCodecTest {
  private static final Path GOLDEN = Path.of("src/test/resources/plan/format-1.json");

  /** A query with each kind of stage, step and constant, and beside it all enums' constants. */
  private record Golden(
      Query query,
      List<ScalarFunction> functions,
      List<AggregateCall.Function> aggregates,
      List<Walk> walks,
      List<RowPattern.Target> targets,
      List<Window.Kind> windows,
      List<Sequencing.Extent> extents,
      List<JoinKind> joins,
      List<Type.Kind> types) {}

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
  void storesEveryScenariosPlan() throws IOException {
    var asInAScript =
        new Surroundings() {
          @Override
          public boolean endsStreams() {
            return true;
          }
        };
    List<Plan> plans = new ArrayList<>();
    for (Scenario scenario : Iterables.filter(Scenario.all(), Scenario::succeeds)) {
      String script = Scenario.tables() + scenario.script();
      // Only a ring knows what a stream's rejects look like.
      if (!script.toLowerCase(Locale.ROOT).contains("_rejects")) {
        new SqlCompiler(table -> {})
            .check(script, scenario.title(), asInAScript, 0)
            .after(-1)
            .forEach(statement -> planOf(statement).ifPresent(plans::add));
      }
    }
    assertThat(plans).hasSizeGreaterThan(100);
    for (Plan plan : plans) {
      assertThat(roundTrip(plan, Plan.class)).isEqualTo(plan);
      for (Stage stage : Planner.orderedStages(plan)) {
        assertThat(roundTrip(stage, Stage.class)).isEqualTo(stage);
      }
    }
  }

  private static Optional<Plan> planOf(Statement statement) {
    if (statement instanceof Statement.Select select) {
      return Optional.of(select.plan());
    }
    if (statement instanceof Statement.Insert insert) {
      return Optional.of(insert.plan());
    }
    return statement instanceof Statement.StartQuery start
        ? Optional.of(start.plan())
        : Optional.empty();
  }

  /** If this fails, so would a node that reads what an earlier version stored. */
  @Test
  void readsAndWritesTheFirstFormat() throws IOException {
    ByteString stored = ByteString.copyFromUtf8("\1" + Files.readString(GOLDEN));
    ByteString again = PlanCodec.encode(PlanCodec.decode(stored, Golden.class));
    assertThat(new ObjectMapper().readTree(again.substring(1).newInput()))
        .isEqualTo(new ObjectMapper().readTree(GOLDEN.toFile()));
  }

  @Test
  void theGoldenFileHasEveryVariant() throws IOException {
    Stream<String> names =
        Streams.stream(Traverser.forGraph(PlanCodecTest::partsOf).breadthFirst(Golden.class))
            .flatMap(PlanCodecTest::variantsOf);
    assertThat(Files.readString(GOLDEN)).contains(names.map(name -> '"' + name + '"').toList());
  }

  private static List<java.lang.reflect.Type> partsOf(java.lang.reflect.Type type) {
    if (type instanceof ParameterizedType generic) {
      return List.of(generic.getActualTypeArguments());
    }
    Class<?> plain = (Class<?>) type;
    if (plain.isRecord()) {
      return Arrays.stream(plain.getRecordComponents())
          .map(RecordComponent::getGenericType)
          .toList();
    }
    return plain.isSealed() ? List.of(plain.getPermittedSubclasses()) : List.of();
  }

  private static Stream<String> variantsOf(java.lang.reflect.Type type) {
    if (type instanceof Class<?> plain && plain.isEnum()) {
      return Arrays.stream(plain.getEnumConstants()).map(constant -> ((Enum<?>) constant).name());
    }
    return type instanceof Class<?> plain && plain.isSealed()
        ? Arrays.stream(plain.getPermittedSubclasses())
            .filter(Class::isRecord)
            .map(Class::getSimpleName)
        : Stream.empty();
  }

  @Test
  void takesNoBytesOrNoValueForDamage() {
    for (String stored : List.of("", "\0{}", "\1null")) {
      assertThatThrownBy(() -> PlanCodec.decode(ByteString.copyFromUtf8(stored), Table.class))
          .hasMessageContaining("is damaged");
    }
  }

  @Test
  void refusesANewerFormat() {
    ByteString newer = ByteString.copyFromUtf8("\2anything");
    assertThatThrownBy(() -> PlanCodec.decode(newer, Table.class))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("a newer Strum stored this definition in format 2");
  }
}
