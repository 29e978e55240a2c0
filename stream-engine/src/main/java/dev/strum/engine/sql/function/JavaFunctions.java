package dev.strum.engine.sql.function;

import static java.util.stream.Collectors.joining;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.columns.plugin.FunctionJars;
import dev.strum.columns.plugin.JavaFunction;
import dev.strum.columns.plugin.JavaMethod;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Context;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlUnresolvedFunction;
import org.jspecify.annotations.Nullable;

/** Declares functions that are written in Java, and binds their calls. */
public final class JavaFunctions {
  /** A number may be passed as any kind that follows its own. */
  private static final List<Type.Kind> NUMBERS =
      List.of(
          Type.Kind.TINYINT,
          Type.Kind.SMALLINT,
          Type.Kind.INT,
          Type.Kind.BIGINT,
          Type.Kind.DECIMAL,
          Type.Kind.FLOAT,
          Type.Kind.DOUBLE);

  private static final int IMPOSSIBLE = 1 << 16;

  private JavaFunctions() {}

  public static Context create(Syntax.CreateFunction create, Context context) {
    String name = create.name().getSimple();
    if (context.functions().containsKey(name)) {
      if (create.ifNotExists()) {
        return context;
      }
      throw Refusal.invalid(
          create.name(), "a function named " + Refusal.quote(name) + " already exists");
    }
    if (GroupFunctions.aggregateNames().stream().anyMatch(name::equalsIgnoreCase)) {
      throw Refusal.invalid(create.name(), Refusal.quote(name) + " is a built-in aggregate");
    }
    try {
      JavaFunction function = FunctionJars.find(create.className());
      Object unused = function.newInstance();
      return context.with(name, function);
    } catch (UserException error) {
      throw new Refusal(error.category(), create.classPlace(), String.valueOf(error.getMessage()));
    }
  }

  public static Context drop(Syntax.DropFunction drop, Context context) {
    String name = drop.name().getSimple();
    if (!drop.ifExists() && !context.functions().containsKey(name)) {
      throw Refusal.unknown(drop.name(), "function", name, context.functions().keySet());
    }
    return context.without(name);
  }

  /** The rows of SHOW FUNCTIONS. */
  public static Plan.Constant list(boolean withBuiltIn) {
    Map<String, List<@Nullable Object>> rows = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    if (withBuiltIn) {
      Functions.names().forEach(name -> rows.put(name, row(name, false, null)));
      GroupFunctions.aggregateNames().forEach(name -> rows.put(name, row(name, true, null)));
    }
    Context.current()
        .functions()
        .forEach((name, each) -> rows.put(name, row(name, each.isAggregate(), each.className())));
    return new Plan.Constant(
        new Schema(
            Stream.of("name", "kind", "class").map(name -> new Field(name, Type.STRING)).toList()),
        List.copyOf(rows.values()));
  }

  public static Optional<JavaFunction> calledBy(SqlCall call) {
    return call.getOperator() instanceof SqlUnresolvedFunction
        ? Optional.ofNullable(Context.current().functions().get(Functions.name(call)))
        : Optional.empty();
  }

  static Expression scalar(JavaFunction function, Arguments given) {
    JavaMethod method = choose(function, given);
    List<Expression> arguments = new ArrayList<>(arguments(method, given));
    arguments.add(0, Literals.text(function.className()));
    return new Expression.Call(ScalarFunction.JAVA, arguments, method.result());
  }

  /** The overload whose types are nearest to those given. */
  public static JavaMethod choose(JavaFunction function, Arguments given) {
    return function.overloads().stream()
        .filter(method -> distance(given, method) < IMPOSSIBLE)
        .min(Comparator.comparingInt(method -> distance(given, method)))
        .orElseThrow(
            () ->
                Refusal.invalid(
                    given.call(),
                    "%s takes %s, not %s"
                        .formatted(
                            given.function(),
                            function.overloads().stream()
                                .map(method -> spell(method.parameters()))
                                .distinct()
                                .collect(joining(" or ")),
                            spell(given.values().stream().map(Expression::type).toList()))));
  }

  public static List<Expression> arguments(JavaMethod method, Arguments given) {
    return given.all(index -> given.as(index, method.parameters().get(index)));
  }

  private static int distance(Arguments given, JavaMethod method) {
    return method.parameters().size() != given.count()
        ? IMPOSSIBLE
        : IntStream.range(0, given.count())
            .map(index -> distance(given.get(index), method.parameters().get(index)))
            .sum();
  }

  private static int distance(Expression value, Type to) {
    Type from = value.type();
    if (value.equals(Conversions.NULL) || from.kind() == to.kind()) {
      return from.isInstant() == to.isInstant() ? 0 : 1;
    }
    if (from.kind() == Type.Kind.DATE && Conversions.isTime(to)) {
      return to.isInstant() ? 2 : 1;
    }
    int steps = NUMBERS.indexOf(to.kind()) - NUMBERS.indexOf(from.kind());
    if (!NUMBERS.contains(from.kind()) || steps < 0) {
      return IMPOSSIBLE;
    }
    // A FLOAT loses digits, so it is the last choice.
    return to.kind() == Type.Kind.FLOAT ? NUMBERS.size() : steps;
  }

  private static String spell(List<Type> types) {
    return types.stream().map(Type::toString).collect(joining(", ", "(", ")"));
  }

  private static List<@Nullable Object> row(
      String name, boolean isAggregate, @Nullable String className) {
    List<@Nullable Object> row =
        new ArrayList<>(List.of(name, isAggregate ? "aggregate" : "scalar"));
    row.add(className);
    return row;
  }
}
