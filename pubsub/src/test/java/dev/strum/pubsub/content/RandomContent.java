package dev.strum.pubsub.content;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.ABS;
import static dev.strum.columns.expression.ScalarFunction.AND;
import static dev.strum.columns.expression.ScalarFunction.EQUAL;
import static dev.strum.columns.expression.ScalarFunction.GREATER;
import static dev.strum.columns.expression.ScalarFunction.GREATER_OR_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.IN;
import static dev.strum.columns.expression.ScalarFunction.IS_DISTINCT_FROM;
import static dev.strum.columns.expression.ScalarFunction.IS_NULL;
import static dev.strum.columns.expression.ScalarFunction.IS_TRUE;
import static dev.strum.columns.expression.ScalarFunction.LESS;
import static dev.strum.columns.expression.ScalarFunction.LESS_OR_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.LIKE;
import static dev.strum.columns.expression.ScalarFunction.NOT;
import static dev.strum.columns.expression.ScalarFunction.NOT_EQUAL;
import static dev.strum.columns.expression.ScalarFunction.OR;
import static dev.strum.columns.expression.ScalarFunction.SQRT;
import static dev.strum.columns.expression.ScalarFunction.UPPER;

import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expression.Literal;
import dev.strum.columns.expression.Expression.Reference;
import dev.strum.columns.expression.Expressions;
import dev.strum.columns.expression.ScalarFunction;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.StringJoiner;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Conditions and events over so few fields and values that they often meet. */
final class RandomContent {
  private static final List<String> NAMES = List.of("a", "b", "c", "s", "t", "ok");
  private static final List<Type> TYPES =
      List.of(Type.DOUBLE, Type.DOUBLE, Type.DOUBLE, Type.STRING, Type.STRING, Type.BOOLEAN);
  private static final List<ScalarFunction> COMPARISONS =
      List.of(
          EQUAL,
          EQUAL,
          NOT_EQUAL,
          LESS,
          LESS_OR_EQUAL,
          GREATER,
          GREATER_OR_EQUAL,
          IS_DISTINCT_FROM);

  /** The last two have the same hash. */
  private static final List<String> TEXTS = List.of("", "a", "ab", "abc", "A", "é😀", "Aa", "BB");

  private static final List<String> PATTERNS = List.of("a%", "ab%", "a_", "%b%", "a%c", "Aa", "%");

  /** An event, with its fields as the row that SQL would see. */
  record Event(Fields fields, String payload, List<@Nullable Object> row) {
    /** By the kernels alone. */
    boolean satisfies(Expression test) {
      var truth = Expressions.evaluator(test).evaluate(Values.toBatch(TYPES, List.of(row)));
      return Boolean.TRUE.equals(Values.get(truth, Type.BOOLEAN, 0));
    }
  }

  final Random random;
  private final int spread;

  /** Draws numbers from about {@code spread} values. */
  RandomContent(long seed, int spread) {
    random = new Random(seed);
    this.spread = spread;
  }

  static Condition condition(Expression test) {
    return Condition.of(test.describe(NAMES), NAMES, test);
  }

  static Summary summary(List<Condition> conditions) {
    return Summary.NONE.with(conditions.stream().map(Condition::term).toList());
  }

  Event event() {
    StringJoiner json = new StringJoiner(", ", "{", "}");
    List<@Nullable Object> row = new ArrayList<>();
    for (int field = 0; field < NAMES.size(); field++) {
      Type type = random.nextInt(10) == 0 ? pick(TYPES) : TYPES.get(field);
      Object value = random.nextInt(10) == 0 ? null : value(type);
      if (value != null) {
        json.add(
            '"'
                + NAMES.get(field)
                + "\": "
                + (value instanceof String ? "\"" + value + '"' : value));
      }
      row.add(type.equals(TYPES.get(field)) ? value : null);
    }
    return new Event(
        Fields.of("t", ByteString.copyFromUtf8(json.toString())), json.toString(), row);
  }

  /** Of any form. */
  Expression test(int depth) {
    return switch (random.nextInt(depth == 0 ? 7 : 14)) {
      case 0, 1, 2 -> comparison();
      case 3 -> membership(operand(), 4);
      case 4 -> truth(LIKE, field(3 + random.nextInt(2)), new Literal(pick(PATTERNS), Type.STRING));
      case 5 -> truth(IS_NULL, operand());
      case 6 -> field(5);
      case 7, 8, 9 -> several(AND, () -> test(depth - 1));
      case 10, 11 -> several(OR, () -> test(depth - 1));
      case 12 -> truth(NOT, test(depth - 1));
      default -> truth(IS_TRUE, test(depth - 1));
    };
  }

  /** Of the forms that clauses hold well, and so seldom met. */
  Expression narrowTest() {
    return several(
        AND,
        () -> {
          Expression field = field(random.nextInt(3));
          double low = (Double) value(Type.DOUBLE);
          return random.nextBoolean()
              ? membership(field, 12)
              : truth(
                  AND,
                  truth(GREATER, field, new Literal(low, Type.DOUBLE)),
                  truth(LESS, field, new Literal(low + random.nextInt(spread / 8), Type.DOUBLE)));
        });
  }

  private Expression comparison() {
    Expression operand = operand();
    Expression other =
        operand.type().equals(Type.DOUBLE) && random.nextInt(8) == 0
            ? field(random.nextInt(3))
            : literal(operand.type());
    return random.nextBoolean()
        ? truth(pick(COMPARISONS), operand, other)
        : truth(pick(COMPARISONS), other, operand);
  }

  private Expression membership(Expression operand, int most) {
    Stream<Expression> list = Stream.generate(() -> literal(operand.type()));
    return new Expression.Call(
        IN,
        Stream.concat(Stream.of(operand), list.limit(1L + random.nextInt(most))).toList(),
        Type.BOOLEAN);
  }

  private Expression operand() {
    return switch (random.nextInt(12)) {
      case 0 -> call(pick(List.of(ABS, SQRT)), Type.DOUBLE, field(random.nextInt(3)));
      case 1 -> call(UPPER, Type.STRING, field(3));
      default -> field(random.nextInt(NAMES.size()));
    };
  }

  private Expression several(ScalarFunction connective, Supplier<Expression> part) {
    return new Expression.Call(
        connective, Stream.generate(part).limit(2L + random.nextInt(3)).toList(), Type.BOOLEAN);
  }

  private Expression literal(Type type) {
    return new Literal(random.nextInt(30) == 0 ? null : value(type), type);
  }

  private Object value(Type type) {
    return switch (type.kind()) {
      case DOUBLE -> random.nextInt(spread / 2) * (random.nextBoolean() ? 0.5 : -0.5);
      case STRING -> pick(TEXTS);
      default -> random.nextBoolean();
    };
  }

  private static Expression field(int number) {
    return new Reference(number, TYPES.get(number));
  }

  private static Expression truth(ScalarFunction function, Expression... arguments) {
    return call(function, Type.BOOLEAN, arguments);
  }

  private <T> T pick(List<T> choices) {
    return choices.get(random.nextInt(choices.size()));
  }
}
