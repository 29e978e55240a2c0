package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.ADD;
import static dev.strum.columns.expression.ScalarFunction.ASCII;
import static dev.strum.columns.expression.ScalarFunction.CHAR_LENGTH;
import static dev.strum.columns.expression.ScalarFunction.CHR;
import static dev.strum.columns.expression.ScalarFunction.CONCAT;
import static dev.strum.columns.expression.ScalarFunction.CONCAT_WS;
import static dev.strum.columns.expression.ScalarFunction.EQUAL;
import static dev.strum.columns.expression.ScalarFunction.INITCAP;
import static dev.strum.columns.expression.ScalarFunction.LEFT;
import static dev.strum.columns.expression.ScalarFunction.LIKE;
import static dev.strum.columns.expression.ScalarFunction.LOWER;
import static dev.strum.columns.expression.ScalarFunction.LPAD;
import static dev.strum.columns.expression.ScalarFunction.LTRIM;
import static dev.strum.columns.expression.ScalarFunction.POSITION;
import static dev.strum.columns.expression.ScalarFunction.REGEXP;
import static dev.strum.columns.expression.ScalarFunction.REGEXP_COUNT;
import static dev.strum.columns.expression.ScalarFunction.REGEXP_EXTRACT;
import static dev.strum.columns.expression.ScalarFunction.REGEXP_INSTR;
import static dev.strum.columns.expression.ScalarFunction.REGEXP_REPLACE;
import static dev.strum.columns.expression.ScalarFunction.REPEAT;
import static dev.strum.columns.expression.ScalarFunction.REPLACE;
import static dev.strum.columns.expression.ScalarFunction.REVERSE;
import static dev.strum.columns.expression.ScalarFunction.RIGHT;
import static dev.strum.columns.expression.ScalarFunction.RPAD;
import static dev.strum.columns.expression.ScalarFunction.RTRIM;
import static dev.strum.columns.expression.ScalarFunction.SIMILAR;
import static dev.strum.columns.expression.ScalarFunction.SPLIT_INDEX;
import static dev.strum.columns.expression.ScalarFunction.SUBSTRING;
import static dev.strum.columns.expression.ScalarFunction.SUBTRACT;
import static dev.strum.columns.expression.ScalarFunction.TRANSLATE;
import static dev.strum.columns.expression.ScalarFunction.TRIM;
import static dev.strum.columns.expression.ScalarFunction.UPPER;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import dev.strum.engine.sql.value.NumberTypes;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntFunction;

/** The functions of text. */
final class TextFunctions {
  private static final Map<String, String> TESTS =
      Map.of(
          "IS_ALPHA", "^\\pL+$",
          "IS_DIGIT", "^\\p{Nd}+$",
          "IS_DECIMAL", "^\\s*[-+]?(\\d+\\.?\\d*|\\.\\d+)([eE][-+]?\\d+)?\\s*$");

  private TextFunctions() {}

  static void define(Functions functions) {
    functions.add("LIKE", 2, 3, TextFunctions::like);
    functions.add("NOT LIKE", 2, 3, given -> Logic.not(like(given)));
    functions.add("||", 2, 2, given -> ofAnyValues(CONCAT, given));
    functions.add("CONCAT", 1, Functions.MANY, given -> ofAnyValues(CONCAT, given));
    functions.add("PRINTF", 1, Functions.MANY, TextFunctions::printf);
    functions.add("CONCAT_WS", 2, Functions.MANY, given -> ofAnyValues(CONCAT_WS, given));
    for (ScalarFunction function : List.of(UPPER, LOWER, INITCAP, REVERSE)) {
      functions.add(function.name(), 1, 1, given -> call(function, Type.STRING, given.text(0)));
    }
    Map.of(
            "CHAR_LENGTH",
            CHAR_LENGTH,
            "CHARACTER_LENGTH",
            CHAR_LENGTH,
            "LENGTH",
            CHAR_LENGTH,
            "ASCII",
            ASCII)
        .forEach(
            (name, function) ->
                functions.add(name, 1, 1, given -> call(function, Type.INT, given.text(0))));
    functions.add("CHR", 1, 1, given -> call(CHR, Type.STRING, given.integer(0)));
    for (String name : List.of("SUBSTRING", "SUBSTR")) {
      functions.add(name, 2, 3, given -> ofTextsThenIntegers(SUBSTRING, Type.STRING, 1, given));
    }
    for (ScalarFunction function : List.of(LEFT, RIGHT, REPEAT)) {
      functions.add(
          function.name(), 2, 2, given -> ofTextsThenIntegers(function, Type.STRING, 1, given));
    }
    for (String name : List.of("POSITION", "LOCATE")) {
      functions.add(name, 2, 3, given -> ofTextsThenIntegers(POSITION, Type.INT, 2, given));
    }
    functions.add("INSTR", 2, 2, given -> call(POSITION, Type.INT, given.text(1), given.text(0)));
    functions.add(
        "SPLIT_INDEX", 3, 3, given -> ofTextsThenIntegers(SPLIT_INDEX, Type.STRING, 2, given));
    functions.add("REPLACE", 3, 3, given -> ofTextsThenIntegers(REPLACE, Type.STRING, 3, given));
    for (ScalarFunction function : List.of(LPAD, RPAD)) {
      functions.add(
          function.name(),
          3,
          3,
          given -> call(function, Type.STRING, given.text(0), given.integer(1), given.text(2)));
    }
    functions.add("OVERLAY", 3, 4, TextFunctions::overlay);
    functions.add("STARTSWITH", 2, 2, given -> hasAtEnd(LEFT, given));
    functions.add("ENDSWITH", 2, 2, given -> hasAtEnd(RIGHT, given));
    functions.add("REGEXP", 2, 2, given -> regular(REGEXP, Type.BOOLEAN, 2, given));
    functions.add("REGEXP_EXTRACT", 2, 3, given -> regular(REGEXP_EXTRACT, Type.STRING, 2, given));
    functions.add("REGEXP_REPLACE", 3, 3, given -> regular(REGEXP_REPLACE, Type.STRING, 3, given));
    functions.add("REGEXP_SUBSTR", 2, 2, given -> regular(REGEXP_EXTRACT, Type.STRING, 2, given));
    for (ScalarFunction function : List.of(REGEXP_COUNT, REGEXP_INSTR)) {
      functions.add(function.name(), 2, 2, given -> regular(function, Type.INT, 2, given));
    }
    functions.add("SIMILAR TO", 2, 3, TextFunctions::similar);
    functions.add("NOT SIMILAR TO", 2, 3, given -> Logic.not(similar(given)));
    functions.add(
        "TRANSLATE", 3, 3, given -> ofTextsThenIntegers(TRANSLATE, Type.STRING, 3, given));
    functions.add("ELT", 2, Functions.MANY, TextFunctions::pick);
    functions.add("TYPEOF", 1, 1, given -> Literals.text(given.get(0).type().toString()));
    TESTS.forEach((name, pattern) -> functions.add(name, 1, 1, given -> test(pattern, given)));
    functions.add("TRIM", 3, 3, TextFunctions::trim);
    Map.of("BTRIM", TRIM, "LTRIM", LTRIM, "RTRIM", RTRIM)
        .forEach((name, function) -> functions.add(name, 1, 2, given -> trim(function, given)));
  }

  private static Expression like(Arguments given) {
    return new Expression.Call(LIKE, given.all(given::text), Type.BOOLEAN);
  }

  private static Expression similar(Arguments given) {
    IntFunction<Expression> ofNoText = index -> index == 0 ? Literals.text("") : given.text(index);
    given.tried(1, pattern -> new Expression.Call(SIMILAR, given.all(ofNoText), Type.BOOLEAN));
    return ofTextsThenIntegers(SIMILAR, Type.BOOLEAN, 3, given);
  }

  /** As in Flink, NULL fails the test. */
  private static Expression test(String pattern, Arguments given) {
    Expression matches =
        call(REGEXP, Type.BOOLEAN, given.as(0, Type.STRING), Literals.text(pattern));
    return call(ScalarFunction.IS_TRUE, Type.BOOLEAN, matches);
  }

  /** ELT: the argument that the first one counts to. */
  private static Expression pick(Arguments given) {
    Expression place = Conversions.convert(given.integer(0), Type.BIGINT, given.call());
    List<Expression> conditions = new ArrayList<>();
    List<Expression> results = new ArrayList<>();
    for (int index = 1; index < given.count(); index++) {
      conditions.add(call(EQUAL, Type.BOOLEAN, place, Literals.bigint(index)));
      results.add(given.text(index));
    }
    results.add(Conversions.NULL);
    return Logic.choice(conditions, results);
  }

  private static Expression regular(
      ScalarFunction function, Type type, int texts, Arguments given) {
    given.tried(1, pattern -> call(REGEXP, Type.BOOLEAN, Literals.text(""), pattern));
    return ofTextsThenIntegers(function, type, texts, given);
  }

  private static Expression hasAtEnd(ScalarFunction end, Arguments given) {
    Expression part =
        call(end, Type.STRING, given.text(0), call(CHAR_LENGTH, Type.INT, given.text(1)));
    return call(EQUAL, Type.BOOLEAN, part, given.text(1));
  }

  private static Expression overlay(Arguments given) {
    Expression start = given.integer(2);
    Expression length =
        given.count() == 3 ? call(CHAR_LENGTH, Type.INT, given.text(1)) : given.integer(3);
    return call(
        CONCAT,
        Type.STRING,
        call(
            LEFT,
            Type.STRING,
            given.text(0),
            call(SUBTRACT, Type.BIGINT, start, Literals.integer(1))),
        given.text(1),
        call(SUBSTRING, Type.STRING, given.text(0), call(ADD, Type.BIGINT, start, length)));
  }

  private static Expression ofAnyValues(ScalarFunction function, Arguments given) {
    return new Expression.Call(
        function, given.all(index -> given.as(index, Type.STRING)), Type.STRING);
  }

  private static Expression ofTextsThenIntegers(
      ScalarFunction function, Type type, int texts, Arguments given) {
    return new Expression.Call(
        function,
        given.all(index -> index < texts ? given.text(index) : given.integer(index)),
        type);
  }

  private static Expression trim(ScalarFunction function, Arguments given) {
    return call(
        function,
        Type.STRING,
        given.text(0),
        given.count() == 1 ? Literals.text(" ") : given.text(1));
  }

  /** Calcite gives every TRIM as the end, the characters and the text. */
  private static Expression trim(Arguments given) {
    ScalarFunction function =
        Map.<Expression, ScalarFunction>of(
                Literals.text("LEADING"), LTRIM, Literals.text("TRAILING"), RTRIM)
            .getOrDefault(given.get(0), TRIM);
    return trim(function, given.pair(2, 1));
  }

  /** A format sees numbers and truths as they are, and any other value as text. */
  private static Expression printf(Arguments given) {
    List<Expression> arguments =
        given.all(
            index -> {
              Type type = given.get(index).type();
              if (index == 0) {
                return given.text(0);
              }
              return NumberTypes.isNumber(type) || type.equals(Type.BOOLEAN)
                  ? given.get(index)
                  : given.as(index, Type.STRING);
            });
    return new Expression.Call(ScalarFunction.PRINTF, arguments, Type.STRING);
  }
}
