package dev.strum.columns.expression;

import static dev.strum.columns.expression.ScalarFunction.*;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.DoubleColumnBuilder;
import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression.Call;
import dev.strum.columns.expression.Expression.Literal;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.time.LocalDateTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Well-typed random expressions, and awkward batches for them. */
final class RandomExpressions {
  private static final Type TIME = Type.timestamp(6);

  /** The types of the input's columns, twice over so that columns meet others of their type. */
  static final List<Type> TYPES =
      Stream.generate(
              () ->
                  List.of(
                      Type.BOOLEAN,
                      Type.TINYINT,
                      Type.SMALLINT,
                      Type.INT,
                      Type.BIGINT,
                      Type.FLOAT,
                      Type.DOUBLE,
                      Type.decimal(5, 2),
                      Type.decimal(18, 0),
                      Type.decimal(18, 12),
                      Type.decimal(38, 10),
                      Type.STRING,
                      TIME))
          .limit(2)
          .flatMap(List::stream)
          .toList();

  private final Random random;

  RandomExpressions(long seed) {
    random = new Random(seed);
  }

  /** Its arrays are longer than it is, and its NULL slots hold anything. */
  Batch batch() {
    int size = pick(0, 1, 7, 40);
    List<Column> columns = new ArrayList<>();
    for (Type type : TYPES) {
      ColumnBuilder builder = ColumnBuilder.of(type, size + 3);
      boolean[] nulls = random.nextBoolean() ? new boolean[size + random.nextInt(3)] : null;
      for (int row = 0; row < size; row++) {
        if (nulls != null && random.nextInt(4) == 0) {
          nulls[row] = true;
          appendGarbage(builder, type);
        } else {
          Values.append(builder, type, value(type));
        }
      }
      columns.add(builder.build().withNulls(nulls));
    }
    return new Batch(columns, size);
  }

  Expression expression() {
    return expression(random.nextInt(3) == 0 ? Type.BOOLEAN : type(any -> true), pick(1, 2, 4));
  }

  private void appendGarbage(ColumnBuilder builder, Type type) {
    if (builder instanceof LongColumnBuilder longs) {
      longs.append(pick(0L, -1L, Long.MIN_VALUE, Long.MAX_VALUE, random.nextLong()));
    } else if (builder instanceof DoubleColumnBuilder doubles) {
      doubles.append(pick(Double.NaN, 1e300, Double.longBitsToDouble(random.nextLong())));
    } else {
      Values.append(builder, type, value(type));
    }
  }

  private Expression expression(Type type, int depth) {
    if (depth == 0 || random.nextInt(8) == 0) {
      int index = random.nextBoolean() ? TYPES.indexOf(type) : TYPES.lastIndexOf(type);
      return random.nextInt(3) == 0 ? literal(type) : new Expression.Reference(index, type);
    }
    int below = depth - 1;
    if (random.nextInt(4) == 0) {
      return choice(type, below);
    }
    return switch (type.kind()) {
      case BOOLEAN -> predicate(below);
      case STRING -> call(CONCAT, type, below, type, type);
      case TIMESTAMP ->
          random.nextBoolean()
              ? call(ADD_MICROS, type, below, type, Type.BIGINT)
              : ofTime(pick(FLOOR_TIME, CEIL_TIME), type, below);
      default -> number(type, below);
    };
  }

  private Expression choice(Type type, int depth) {
    return switch (random.nextInt(5)) {
      case 0 -> call(CASE, type, depth, Type.BOOLEAN, type, Type.BOOLEAN, type, type);
      case 1 -> call(CASE, type, depth, Type.BOOLEAN, type, type);
      case 2 ->
          Expression.call(
              CASE,
              type,
              expression(Type.BOOLEAN, depth),
              expression(type, depth),
              new Literal(null, type));
      default -> call(pick(COALESCE, COALESCE, GREATEST, LEAST), type, depth, type, type, type);
    };
  }

  private Expression predicate(int depth) {
    Type truth = Type.BOOLEAN;
    Type any = type(type -> true);
    return switch (random.nextInt(9)) {
      case 0 -> call(pick(AND, OR), truth, depth, truth, truth);
      case 1 -> call(pick(AND, OR), truth, depth, truth, truth, truth);
      case 2 -> call(pick(NOT, NOT, IS_TRUE), truth, depth, truth);
      case 3 ->
          Expression.call(
              IN, truth, expression(any, depth), literal(any), literal(any), literal(any));
      case 4 -> call(LIKE, truth, depth, Type.STRING, Type.STRING);
      case 5 ->
          random.nextBoolean()
              ? call(IS_NULL, truth, depth, any)
              : call(IS_DISTINCT_FROM, truth, depth, any, any);
      default ->
          call(
              pick(EQUAL, NOT_EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL),
              truth,
              depth,
              any,
              any);
    };
  }

  private Expression number(Type type, int depth) {
    if (type.equals(Type.BIGINT) && random.nextInt(4) == 0) {
      return ofTime(EXTRACT, type, depth);
    }
    Predicate<Type> alike =
        other ->
            type.kind() == Type.Kind.DECIMAL ? other.kind() == type.kind() : other.equals(type);
    return switch (random.nextInt(6)) {
      case 0 -> call(pick(NEGATE, ABS, SIGN, FLOOR, CEIL), type, depth, type(alike));
      case 1 -> call(pick(ROUND, TRUNCATE), type, depth, type(alike), Type.TINYINT);
      case 2 ->
          call(
              pick(CAST, TRY_CAST),
              type,
              depth,
              type(other -> !other.equals(Type.STRING) && !other.equals(TIME)));
      default ->
          call(
              pick(ADD, SUBTRACT, MULTIPLY, DIVIDE, MODULO), type, depth, type(alike), type(alike));
    };
  }

  private Expression ofTime(ScalarFunction function, Type type, int depth) {
    Literal unit = new Literal(pick(Unit.values()).name(), Type.STRING);
    return Expression.call(function, type, unit, expression(TIME, depth));
  }

  private Call call(ScalarFunction function, Type type, int depth, Type... arguments) {
    return new Call(function, Stream.of(arguments).map(a -> expression(a, depth)).toList(), type);
  }

  private Literal literal(Type type) {
    return new Literal(random.nextInt(8) == 0 ? null : value(type), type);
  }

  private Object value(Type type) {
    return switch (type.kind()) {
      case BOOLEAN -> random.nextBoolean();
      case TINYINT -> integer(Byte.SIZE);
      case SMALLINT -> integer(Short.SIZE);
      case INT -> integer(Integer.SIZE);
      case BIGINT -> integer(Long.SIZE);
      case FLOAT -> (double) (float) real();
      case DOUBLE -> real();
      case DECIMAL -> decimal(type);
      case STRING -> text();
      default -> time();
    };
  }

  private long integer(int bits) {
    long max = Long.MAX_VALUE >> (Long.SIZE - bits);
    return random.nextInt(3) > 0
        ? random.nextInt(-3, 5)
        : pick(max, -max - 1, max - 1, random.nextLong() >> random.nextInt(Long.SIZE - bits, 64));
  }

  private double real() {
    double tie = random.nextInt(-100_000, 100_000) * 5 / pick(10.0, 100.0, 1000.0, 1e5);
    return switch (random.nextInt(6)) {
      case 0 ->
          pick(Double.NaN, -Double.NaN, Double.longBitsToDouble(-1), -0.0, 0.0, 1 / 0.0, -1 / 0.0);
      case 1 -> pick(Double.MAX_VALUE, Double.MIN_VALUE, 0x1p63, -0x1p63, 0x1p31, -128.9, 1e14);
      case 2 -> random.nextGaussian() * Math.pow(10, random.nextInt(-5, 20));
      case 3 -> random.nextInt(-2, 3);
      default -> pick(tie, tie, Math.nextUp(tie), Math.nextDown(tie));
    };
  }

  private BigDecimal decimal(Type type) {
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    BigInteger unscaled =
        pick(
            limit.subtract(BigInteger.ONE),
            new BigInteger(random.nextInt(128), random).mod(limit),
            BigInteger.valueOf(5L * random.nextInt(1000)),
            BigInteger.TEN.pow(type.scale()).multiply(BigInteger.valueOf(random.nextInt(3))));
    return new BigDecimal(random.nextBoolean() ? unscaled : unscaled.negate(), type.scale());
  }

  private String text() {
    StringBuilder text = new StringBuilder();
    for (int i = random.nextInt(5); i > 0; i--) {
      text.append(pick("a", "a", "b", "%", "%", "_", "é", "ê", "\uFFFD", "😀"));
    }
    return text.toString();
  }

  private LocalDateTime time() {
    LocalDateTime newYear = LocalDateTime.of(pick(0, 1970, 2024, 2024, 9999), 1, 1, 0, 0);
    return newYear
        .plusDays(pick(0, 0, 1, 59, 91, 364, random.nextInt(364)))
        .plus(pick(0L, 1L, Micros.PER_DAY - 1, random.nextLong(Micros.PER_DAY)), ChronoUnit.MICROS);
  }

  private Type type(Predicate<Type> wanted) {
    return pick(TYPES.stream().filter(wanted).toArray(Type[]::new));
  }

  @SafeVarargs
  private <T> T pick(T... choices) {
    return choices[random.nextInt(choices.length)];
  }
}
