package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_CONCAT;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_DISTINCT;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_EXCEPT;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_INTERSECT;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_JOIN;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_MAX;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_MIN;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_POSITION;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_REMOVE;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_REVERSE;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_SLICE;
import static dev.strum.columns.expression.ScalarFunction.ARRAY_SORT;
import static dev.strum.columns.expression.ScalarFunction.CARDINALITY;
import static dev.strum.columns.expression.ScalarFunction.ELEMENT;
import static dev.strum.columns.expression.ScalarFunction.GREATER;
import static dev.strum.columns.expression.ScalarFunction.IS_NULL;
import static dev.strum.columns.expression.ScalarFunction.MAP_ENTRIES;
import static dev.strum.columns.expression.ScalarFunction.MAP_FROM_ARRAYS;
import static dev.strum.columns.expression.ScalarFunction.MAP_KEYS;
import static dev.strum.columns.expression.ScalarFunction.MAP_VALUES;
import static dev.strum.columns.expression.ScalarFunction.NEST;
import static dev.strum.columns.expression.ScalarFunction.REGEXP;
import static dev.strum.columns.expression.ScalarFunction.REGEXP_EXTRACT_ALL;
import static dev.strum.columns.expression.ScalarFunction.SPLIT;
import static dev.strum.columns.expression.ScalarFunction.STR_TO_MAP;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.List;
import java.util.function.IntFunction;

/** The functions of ARRAYs and MAPs. */
final class CollectionFunctions {
  private static final Type TEXTS = Type.array(Type.STRING);

  private CollectionFunctions() {}

  static void define(Functions functions) {
    functions.add("ARRAY", 0, Functions.MANY, NestedValues::array);
    functions.add("MAP", 0, Functions.MANY, NestedValues::map);
    functions.add("ROW", 1, Functions.MANY, NestedValues::row);
    functions.add("ITEM", 2, 2, NestedValues::item);
    functions.add(
        "CARDINALITY",
        1,
        1,
        given ->
            call(
                CARDINALITY,
                Type.INT,
                given.get(0).type().isMap() ? given.map(0) : given.array(0)));
    defineSearches(functions);
    defineArrays(functions);
    defineMaps(functions);
    defineSplits(functions);
  }

  private static void defineSearches(Functions functions) {
    for (ScalarFunction choice : List.of(ELEMENT, ARRAY_MIN, ARRAY_MAX)) {
      functions.add(
          choice.name(),
          1,
          1,
          given -> call(choice, NestedValues.partOf(given.array(0).type(), 0), given.array(0)));
    }
    functions.add(
        "ARRAY_CONTAINS",
        2,
        2,
        given -> call(GREATER, Type.BOOLEAN, position(given), Literals.integer(0)));
    functions.add(
        "ARRAY_POSITION",
        2,
        2,
        given ->
            Logic.onlyIf(Logic.not(call(IS_NULL, Type.BOOLEAN, given.get(1))), position(given)));
  }

  private static void defineArrays(Functions functions) {
    for (ScalarFunction change : List.of(ARRAY_REVERSE, ARRAY_DISTINCT)) {
      functions.add(change.name(), 1, 1, given -> sameType(change, given.array(0)));
    }
    for (ScalarFunction choice : List.of(ARRAY_EXCEPT, ARRAY_INTERSECT)) {
      functions.add(choice.name(), 2, 2, given -> ofAlike(choice, given, given::array));
    }
    functions.add(
        "ARRAY_CONCAT", 1, Functions.MANY, given -> ofAlike(ARRAY_CONCAT, given, given::array));
    functions.add(
        "ARRAY_UNION",
        2,
        2,
        given -> sameType(ARRAY_DISTINCT, ofAlike(ARRAY_CONCAT, given, given::array)));
    functions.add(
        "ARRAY_REMOVE", 2, 2, given -> sameType(ARRAY_REMOVE, widened(given), element(given)));
    functions.add(
        "ARRAY_APPEND", 2, 2, given -> sameType(ARRAY_CONCAT, widened(given), alone(given)));
    functions.add(
        "ARRAY_PREPEND", 2, 2, given -> sameType(ARRAY_CONCAT, alone(given), widened(given)));
    functions.add(
        "ARRAY_SLICE",
        2,
        3,
        given ->
            sameType(
                ARRAY_SLICE,
                given.array(0),
                given.integer(1),
                given.count() > 2 ? given.integer(2) : Literals.integer(-1)));
    functions.add(
        "ARRAY_SORT",
        1,
        3,
        given -> {
          Expression rising = given.count() > 1 ? given.truth(1) : Literals.TRUE;
          return sameType(
              ARRAY_SORT, given.array(0), rising, given.count() > 2 ? given.truth(2) : rising);
        });
  }

  private static void defineMaps(Functions functions) {
    functions.add(
        "MAP_KEYS",
        1,
        1,
        given -> call(MAP_KEYS, Type.array(given.map(0).type().part(0)), given.map(0)));
    functions.add(
        "MAP_VALUES",
        1,
        1,
        given -> call(MAP_VALUES, Type.array(given.map(0).type().part(1)), given.map(0)));
    functions.add(
        "MAP_ENTRIES",
        1,
        1,
        given ->
            call(MAP_ENTRIES, Type.array(Type.row(given.map(0).type().parts())), given.map(0)));
    functions.add(
        "MAP_UNION", 1, Functions.MANY, given -> ofAlike(ARRAY_CONCAT, given, given::map));
    functions.add(
        "MAP_FROM_ARRAYS",
        2,
        2,
        given -> {
          Type map = Type.map(given.array(0).type().part(0), given.array(1).type().part(0));
          return new Expression.Call(MAP_FROM_ARRAYS, given.all(given::array), map);
        });
  }

  private static void defineSplits(Functions functions) {
    functions.add("SPLIT", 2, 2, given -> call(SPLIT, TEXTS, given.text(0), given.text(1)));
    functions.add(
        "ARRAY_JOIN",
        2,
        3,
        given -> {
          Expression texts = Conversions.convert(given.array(0), TEXTS, given.call());
          return new Expression.Call(
              ARRAY_JOIN, given.all(i -> i == 0 ? texts : given.text(i)), Type.STRING);
        });
    functions.add(
        "STR_TO_MAP",
        1,
        3,
        given ->
            call(
                STR_TO_MAP,
                Type.map(Type.STRING, Type.STRING),
                given.text(0),
                given.count() > 1 ? pattern(given, 1) : Literals.text(","),
                given.count() > 2 ? pattern(given, 2) : Literals.text("=")));
    functions.add(
        "REGEXP_EXTRACT_ALL",
        2,
        3,
        given ->
            call(
                REGEXP_EXTRACT_ALL,
                TEXTS,
                given.text(0),
                pattern(given, 1),
                given.count() > 2 ? given.integer(2) : Literals.integer(1)));
  }

  private static Expression pattern(Arguments given, int index) {
    return given.tried(index, pattern -> call(REGEXP, Type.BOOLEAN, Literals.text(""), pattern));
  }

  private static Expression position(Arguments given) {
    return call(ARRAY_POSITION, Type.INT, widened(given), element(given));
  }

  /** The first argument, as an ARRAY that could hold the second. */
  private static Expression widened(Arguments given) {
    return given.as(0, Type.array(element(given).type()));
  }

  private static Expression element(Arguments given) {
    return given.as(1, NestedValues.commonWithPart(given, given.array(0).type(), 1));
  }

  private static Expression alone(Arguments given) {
    return call(NEST, Type.array(element(given).type()), element(given));
  }

  private static Expression ofAlike(
      ScalarFunction function, Arguments given, IntFunction<Expression> accessor) {
    return new Arguments(given.function(), given.call(), given.nodes(), given.all(accessor))
        .callOnAlike(function);
  }

  private static Expression sameType(ScalarFunction function, Expression... arguments) {
    return call(function, arguments[0].type(), arguments);
  }
}
