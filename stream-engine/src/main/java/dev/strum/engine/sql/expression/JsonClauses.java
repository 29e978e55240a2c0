package dev.strum.engine.sql.expression;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.CAST;
import static dev.strum.columns.expression.ScalarFunction.COALESCE;
import static dev.strum.columns.expression.ScalarFunction.IS_NULL;
import static dev.strum.columns.expression.ScalarFunction.JSON_ARRAY;
import static dev.strum.columns.expression.ScalarFunction.JSON_EXISTS;
import static dev.strum.columns.expression.ScalarFunction.JSON_OBJECT;
import static dev.strum.columns.expression.ScalarFunction.JSON_QUERY;
import static dev.strum.columns.expression.ScalarFunction.JSON_VALUE;
import static dev.strum.columns.expression.ScalarFunction.TRY_CAST;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expressions;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.JsonFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlUnresolvedFunction;

/**
 * Binds the JSON functions that have clauses, which Calcite gives as operands that are symbols, or
 * absent.
 */
final class JsonClauses {
  private static final Set<String> FUNCTIONS =
      Set.of("JSON_VALUE", "JSON_QUERY", "JSON_EXISTS", "JSON_OBJECT", "JSON_ARRAY");

  /** What to do when a path finds nothing: to fail, or else to give a value. */
  private record Behaviour(boolean fails, Expression value) {
    static final Behaviour NULL = new Behaviour(false, Conversions.NULL);

    static Behaviour of(String symbol) {
      return switch (symbol) {
        case "ERROR" -> new Behaviour(true, Conversions.NULL);
        case "EMPTY_ARRAY" -> new Behaviour(false, Literals.text("[]"));
        case "EMPTY_OBJECT" -> new Behaviour(false, Literals.text("{}"));
        case "TRUE", "FALSE" -> new Behaviour(false, truth(symbol.equals("TRUE")));
        default -> NULL;
      };
    }
  }

  private final SqlCall call;
  private final ExpressionBinder binder;

  private JsonClauses(SqlCall call, ExpressionBinder binder) {
    this.call = call;
    this.binder = binder;
  }

  static boolean areIn(SqlCall call) {
    return FUNCTIONS.contains(Functions.name(call))
        && !(call.getOperator() instanceof SqlUnresolvedFunction);
  }

  static Expression bind(SqlCall call, ExpressionBinder binder) {
    JsonClauses function = new JsonClauses(call, binder);
    return switch (Functions.name(call)) {
      case "JSON_VALUE" -> function.value();
      case "JSON_QUERY" -> function.query();
      case "JSON_EXISTS" -> function.exists();
      case "JSON_OBJECT" -> function.construct(JSON_OBJECT, "NULL_ON_NULL");
      default -> function.construct(JSON_ARRAY, "ABSENT_ON_NULL");
    };
  }

  private static Expression truth(boolean value) {
    return new Expression.Literal(value, Type.BOOLEAN);
  }

  private Expression value() {
    Type type = Type.STRING;
    Map<String, Behaviour> behaviours = new HashMap<>();
    for (int i = 2; i < call.operandCount(); i += 2) {
      String word = symbol(i, "");
      if (word.equals("RETURNING")) {
        type = DataTypes.of(call.operand(i + 1));
      } else {
        Behaviour behaviour =
            word.equals("DEFAULT")
                ? new Behaviour(false, binder.bind(call.operand(++i)))
                : Behaviour.of(word);
        behaviours.put(symbol(i + 1, ""), behaviour);
      }
    }
    Behaviour onError = behaviours.getOrDefault("ERROR", Behaviour.NULL);
    Expression text =
        search(JSON_VALUE, Type.STRING, behaviours.getOrDefault("EMPTY", Behaviour.NULL), onError);
    return returning(type, text, onError);
  }

  private Expression query() {
    Behaviour onError = Behaviour.of(symbol(4, "NULL"));
    Expression wrapper =
        Literals.text(symbol(2, "WITHOUT").replace("WITH_", "").replace("_ARRAY", ""));
    Expression text =
        search(JSON_QUERY, Type.STRING, Behaviour.of(symbol(3, "NULL")), onError, wrapper);
    return call.operandCount() > 5 && call.operand(5) instanceof SqlDataTypeSpec type
        ? returning(DataTypes.of(type), text, onError)
        : text;
  }

  private Expression exists() {
    return search(
        JSON_EXISTS, Type.BOOLEAN, Behaviour.of("FALSE"), Behaviour.of(symbol(2, "FALSE")));
  }

  private Expression search(
      ScalarFunction function,
      Type type,
      Behaviour onEmpty,
      Behaviour onError,
      Expression... more) {
    Arguments given = binder.arguments(call, call.getOperandList().subList(0, 2));
    List<Expression> arguments = new ArrayList<>(given.all(given::text));
    for (Behaviour behaviour : List.of(onEmpty, onError)) {
      arguments.add(truth(behaviour.fails));
      arguments.add(Conversions.cast(CAST, behaviour.value, type, call));
    }
    arguments.addAll(List.of(more));
    Expression search = new Expression.Call(function, arguments, type);
    // To compile the call reads its path, if that is a constant.
    Refusal.check(given.nodes().get(1).getParserPosition(), () -> Expressions.evaluator(search));
    return search;
  }

  /** Text that is no value of the type is an error too. */
  private Expression returning(Type type, Expression text, Behaviour onError) {
    Expression value = Conversions.cast(onError.fails ? CAST : TRY_CAST, text, type, call);
    if (type.equals(Type.STRING) || onError.value.equals(Conversions.NULL)) {
      return value;
    }
    Expression wasFound = Logic.not(call(IS_NULL, Type.BOOLEAN, text));
    return call(
        COALESCE,
        type,
        value,
        Logic.onlyIf(wasFound, Conversions.cast(CAST, onError.value, type, call)));
  }

  private Expression construct(ScalarFunction function, String byDefault) {
    Arguments given = binder.arguments(call, call.getOperandList().subList(1, call.operandCount()));
    List<Expression> arguments =
        new ArrayList<>(List.of(truth(symbol(0, byDefault).startsWith("ABSENT"))));
    arguments.addAll(
        given.all(
            i ->
                function == JSON_OBJECT && i % 2 == 0
                    ? given.text(i)
                    : JsonFunctions.text(given.get(i))));
    return new Expression.Call(function, arguments, Type.STRING);
  }

  private String symbol(int operand, String absent) {
    return operand < call.operandCount()
            && call.getOperandList().get(operand) instanceof SqlLiteral literal
            && literal.getValue() instanceof Enum<?> symbol
        ? symbol.name()
        : absent;
  }
}
