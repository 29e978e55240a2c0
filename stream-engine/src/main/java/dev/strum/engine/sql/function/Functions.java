package dev.strum.engine.sql.function;

import dev.strum.columns.Names;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.plugin.JavaFunction;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Context;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlUnresolvedFunction;

/** The scalar functions and operators, by the names that SQL gives them. */
public final class Functions {
  /** As a greatest count of arguments. */
  public static final int MANY = Integer.MAX_VALUE;

  private static final Set<String> RANDOM = Set.of("RAND", "RAND_INTEGER", "UUID");
  private static final Functions ALL = new Functions();

  private final Map<String, Function<Arguments, Expression>> definitions = new TreeMap<>();

  private Functions() {
    Logic.define(this);
    CollectionFunctions.define(this);
    JsonFunctions.define(this);
    NumberFunctions.define(this);
    TextFunctions.define(this);
    EncodingFunctions.define(this);
    TimeFunctions.define(this);
    Clocks.define(this);
  }

  /** Adds a function that takes from {@code least} to {@code most} arguments. */
  void add(String name, int least, int most, Function<Arguments, Expression> definition) {
    definitions.put(
        name,
        arguments -> {
          arguments.checkCount(least, most);
          return definition.apply(arguments);
        });
  }

  /** What a call's function or operator is called, in upper case. */
  public static String name(SqlCall call) {
    String name =
        call.getOperator() instanceof SqlUnresolvedFunction function
            ? String.join(".", function.getNameAsId().names)
            : call.getOperator().getName();
    if (name.equals("TRANSLATE3")) {
      return "TRANSLATE";
    }
    // Calcite marks the TUMBLE of GROUP BY as $TUMBLE.
    return (name.startsWith("$") ? name.substring(1) : name).toUpperCase(Locale.ROOT);
  }

  public static boolean isKnown(SqlCall call) {
    return ALL.definitions.containsKey(name(call)) || JavaFunctions.calledBy(call).isPresent();
  }

  /** Those of the built-in functions, without the operators. */
  static List<String> names() {
    return ALL.definitions.keySet().stream().filter(name -> name.matches("\\w+")).toList();
  }

  public static Function<Arguments, Expression> find(SqlCall call) {
    String name = name(call);
    Optional<JavaFunction> declared = JavaFunctions.calledBy(call);
    if (declared.isPresent()) {
      return given -> JavaFunctions.scalar(declared.get(), given);
    }
    Function<Arguments, Expression> definition = ALL.definitions.get(name);
    if (definition != null) {
      return definition;
    }
    if (GroupFunctions.ANALYTIC.contains(name)) {
      throw Refusal.invalid(call, name + " needs OVER (...) after it");
    }
    if (GroupFunctions.isWindow(call)) {
      throw Refusal.invalid(call, name + " belongs in FROM or in GROUP BY");
    }
    if (RANDOM.contains(name)) {
      throw new Refusal(
              Category.UNSUPPORTED,
              call.getParserPosition(),
              name + " is not supported, since a replay after a crash could not repeat it")
          .advise("HASH_CODE or MD5 of a row's values gives a sample or a name that it can");
    }
    if (name.equals("MATCH_ROWTIME") || name.equals("MATCH_PROCTIME")) {
      throw Refusal.invalid(call, name + "() belongs in the MEASURES of MATCH_RECOGNIZE");
    }
    if (!(call.getOperator() instanceof SqlUnresolvedFunction) || name.endsWith("PROCTIME")) {
      throw Refusal.unsupported(call, name);
    }
    List<String> known = new ArrayList<>(GroupFunctions.aggregateNames());
    known.addAll(ALL.definitions.keySet());
    known.addAll(Context.current().functions().keySet());
    Refusal unknown =
        new Refusal(
            Category.UNKNOWN_NAME,
            call.getParserPosition(),
            "the function " + name + " is unknown or not supported yet");
    throw Names.nearest(name, known).map(unknown::suggest).orElse(unknown);
  }

  /** PI needs no parentheses, unless a column has that name. */
  public static Optional<Expression> constant(SqlIdentifier name) {
    return name.isSimple() && name.getSimple().equalsIgnoreCase("PI")
        ? Optional.of(NumberFunctions.PI)
        : Optional.empty();
  }
}
