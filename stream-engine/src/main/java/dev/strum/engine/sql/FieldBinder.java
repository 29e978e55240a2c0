package dev.strum.engine.sql;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.Set;
import java.util.function.IntFunction;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.fun.SqlCase;

/**
 * Binds an expression over fields that have no declared types. Each place where a field is named
 * reads it in the first way that the call around it accepts.
 */
final class FieldBinder {
  private static final IntFunction<Expression> NUMBER = readAs(Type.DOUBLE);
  private static final IntFunction<Expression> TEXT = readAs(Type.STRING);
  private static final IntFunction<Expression> TRUTH = readAs(Type.BOOLEAN);
  private static final IntFunction<Expression> PRESENCE = readAs(Type.TINYINT);

  /** These give one of their arguments, whose type is therefore up to the call around them. */
  private static final Set<String> CHOICES =
      Set.of("COALESCE", "IFNULL", "NULLIF", "GREATEST", "LEAST", "CASE", "IF");

  private static final Set<String> COMPARISONS = Set.of("=", "<>", "<", "<=", ">", ">=");
  private static final Set<String> CONCATENATIONS = Set.of("||", "CONCAT", "CONCAT_WS");
  private static final BigDecimal LARGEST_EXACT_INTEGER = BigDecimal.valueOf((1L << 53) - 1);

  private final List<String> fields = new ArrayList<>();
  private final IdentityHashMap<SqlNode, IntFunction<Expression>> readings =
      new IdentityHashMap<>();

  /** Calls whose fields have no one type, with what they were bound to. */
  private final IdentityHashMap<SqlNode, Expression> settled = new IdentityHashMap<>();

  Expression condition(SqlNode node) {
    chooseReadings(node, 1);
    read(openFields(List.of(node)), TRUTH);
    return binder().condition(node);
  }

  List<String> fields() {
    return List.copyOf(fields);
  }

  private static IntFunction<Expression> readAs(Type type) {
    return field -> new Expression.Reference(field, type);
  }

  private static Expression readAsTime(int field) {
    return Expression.call(
        ScalarFunction.TRY_CAST, Type.timestamp(Type.MAX_TIMESTAMP_PRECISION), TEXT.apply(field));
  }

  private void read(List<SqlNode> places, IntFunction<Expression> reading) {
    places.forEach(place -> readings.put(place, reading));
  }

  private ExpressionBinder binder() {
    return new ExpressionBinder(this::field).knowing(settled);
  }

  private Expression field(SqlIdentifier identifier) {
    String name = String.join(".", identifier.names).toLowerCase(Locale.ROOT);
    if (!fields.contains(name)) {
      fields.add(name);
    }
    return readings.getOrDefault(identifier, NUMBER).apply(fields.indexOf(name));
  }

  /** Works from the leaves up. */
  private void chooseReadings(SqlNode node, int depth) {
    if (depth > EventCondition.MAX_DEPTH) {
      throw Limits.tooDeep(node.getParserPosition(), EventCondition.MAX_DEPTH);
    }
    if (node instanceof SqlNumericLiteral number) {
      refuseIfRounded(number);
    }
    if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      List<SqlNode> tests = tests(call);
      List<SqlNode> values = values(call);
      Stream.concat(tests.stream(), values.stream())
          .forEach(operand -> chooseReadings(operand, depth + 1));
      read(openFields(tests), TRUTH);
      List<SqlNode> open = openFields(values);
      if (!open.isEmpty() && call.getKind() != SqlKind.ROW) {
        choose(call, open);
      }
    }
  }

  private void choose(SqlCall call, List<SqlNode> open) {
    SqlKind kind = call.getKind();
    boolean comparesFields =
        COMPARISONS.contains(Functions.name(call)) && open.containsAll(call.getOperandList());
    boolean testsNull = kind == SqlKind.IS_NULL || kind == SqlKind.IS_NOT_NULL;
    if (testsNull && open.equals(call.getOperandList())) {
      read(open, PRESENCE);
    } else if (testsNull || comparesFields || kind == SqlKind.CAST || kind == SqlKind.SAFE_CAST) {
      List<Expression> ways = bindEachWay(call, open, List.of(NUMBER, TEXT, TRUTH), 3);
      ScalarFunction combination =
          switch (kind) {
            case IS_NULL -> ScalarFunction.AND;
            case IS_NOT_NULL -> ScalarFunction.OR;
            default -> ScalarFunction.COALESCE;
          };
      Expression first = ways.get(0);
      settled.put(
          call, ways.size() == 1 ? first : new Expression.Call(combination, ways, first.type()));
    } else if (CONCATENATIONS.contains(Functions.name(call))) {
      bindEachWay(call, open, List.of(TEXT, NUMBER), 1);
    } else {
      bindEachWay(call, open, List.of(NUMBER, TEXT, TRUTH, FieldBinder::readAsTime), 1);
    }
  }

  /**
   * Binds a call with its open fields read in each way, until enough have worked. If none does, the
   * refusal is one that does not just blame the way that was tried.
   */
  private List<Expression> bindEachWay(
      SqlCall call, List<SqlNode> open, List<IntFunction<Expression>> ways, int enough) {
    List<Expression> bound = new ArrayList<>();
    List<Refusal> refusals = new ArrayList<>();
    for (int i = 0; i < ways.size() && bound.size() < enough; i++) {
      read(open, ways.get(i));
      try {
        bound.add(binder().bind(call));
      } catch (Refusal refusal) {
        refusals.add(refusal);
      }
    }
    if (bound.isEmpty()) {
      throw refusals.stream()
          .filter(refusal -> open.stream().noneMatch(refusal::isAt))
          .findFirst()
          .orElse(refusals.get(0));
    }
    return bound;
  }

  /** The fields among some operands whose type is up to their call. */
  private static List<SqlNode> openFields(List<SqlNode> operands) {
    List<SqlNode> open = new ArrayList<>();
    for (SqlNode operand : operands) {
      if (operand instanceof SqlIdentifier) {
        open.add(operand);
      } else if (operand instanceof SqlCall call && CHOICES.contains(Functions.name(call))) {
        open.addAll(openFields(values(call)));
      }
    }
    return open;
  }

  /** The operands that must be BOOLEAN. */
  private static List<SqlNode> tests(SqlCall call) {
    if (call instanceof SqlCase choice) {
      return choice.getWhenOperands();
    }
    return switch (Functions.name(call)) {
      case "AND", "OR" -> ExpressionBinder.chain(call, call.getKind());
      case "IF" -> call.getOperandList().stream().limit(1).toList();
      default -> List.of();
    };
  }

  /** The other operands. */
  private static List<SqlNode> values(SqlCall call) {
    int skipped =
        switch (Functions.name(call)) {
          case "AND", "OR", "CASE" -> 2;
          case "IF" -> 1;
          default -> 0;
        };
    return call.getOperandList().stream()
        .skip(skipped)
        .filter(Objects::nonNull)
        .flatMap(
            operand -> operand instanceof SqlNodeList list ? list.stream() : Stream.of(operand))
        .toList();
  }

  private static void refuseIfRounded(SqlNumericLiteral number) {
    if (number.isExact()
        && number.getValueAs(BigDecimal.class).abs().compareTo(LARGEST_EXACT_INTEGER) > 0) {
      throw Refusal.invalid(number, "a field's number is a DOUBLE, which would round this one")
          .advise("Send long identifiers as text, or write the number with an exponent");
    }
  }
}
