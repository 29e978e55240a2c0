package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.IS_DISTINCT_FROM;
import static dev.strum.columns.expression.ScalarFunction.IS_NULL;
import static dev.strum.columns.expression.ScalarFunction.JSON;
import static dev.strum.columns.expression.ScalarFunction.JSON_ARRAY;
import static dev.strum.columns.expression.ScalarFunction.JSON_KIND;
import static dev.strum.columns.expression.ScalarFunction.JSON_OBJECT;
import static dev.strum.columns.expression.ScalarFunction.JSON_QUOTE;
import static dev.strum.columns.expression.ScalarFunction.JSON_STRING;
import static dev.strum.columns.expression.ScalarFunction.JSON_UNQUOTE;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.List;
import java.util.Set;

/** The JSON functions that take plain arguments. */
public final class JsonFunctions {
  private static final Set<ScalarFunction> GIVE_JSON = Set.of(JSON_OBJECT, JSON_ARRAY, JSON);

  private JsonFunctions() {}

  static void define(Functions functions) {
    functions.add("JSON_STRING", 1, 1, given -> text(given.get(0)));
    for (ScalarFunction function : List.of(JSON, JSON_QUOTE, JSON_UNQUOTE)) {
      functions.add(function.name(), 1, 1, given -> call(function, Type.STRING, given.text(0)));
    }
    for (String kind : List.of("VALUE", "SCALAR", "ARRAY", "OBJECT")) {
      functions.add("IS JSON " + kind, 1, 1, given -> Logic.not(isNot(kind, given)));
      functions.add("IS NOT JSON " + kind, 1, 1, given -> isNot(kind, given));
    }
  }

  /** A value as JSON. What a JSON constructor gives is JSON already. */
  public static Expression text(Expression value) {
    if (value instanceof Expression.Call made && GIVE_JSON.contains(made.function())) {
      return value;
    }
    Expression text = call(JSON_STRING, Type.STRING, value);
    return hasNames(value.type()) ? call(JSON, Type.STRING, text) : text;
  }

  private static boolean hasNames(Type type) {
    return type.kind() == Type.Kind.ARRAY ? hasNames(type.part(0)) : type.isNested();
  }

  private static Expression isNot(String kind, Arguments given) {
    Expression found = call(JSON_KIND, Type.STRING, given.text(0));
    return kind.equals("VALUE")
        ? call(IS_NULL, Type.BOOLEAN, found)
        : call(IS_DISTINCT_FROM, Type.BOOLEAN, found, Literals.text(kind));
  }
}
