package dev.strum.engine.sql.expression;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Clocks;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.function.NestedValues;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlDataTypeSpec;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.fun.SqlCase;
import org.jspecify.annotations.Nullable;

/** Makes typed expressions of syntax. It knows the forms; {@link Functions} knows the names. */
public final class ExpressionBinder {
  /** What the calls mean that only a SELECT list and HAVING may hold. */
  public interface Groups {
    Expression aggregate(SqlCall call);

    Expression windowColumn(SqlCall call, TimeRole.Part part);

    /** Whether {@link #aggregate} is to bind a call that is no aggregate. */
    default boolean claims(SqlCall call) {
      return false;
    }

    default Expression over(SqlCall call) {
      throw misplacedOver(call);
    }
  }

  private static final Map<String, TimeRole.Part> GROUP_WINDOW_COLUMNS =
      Map.of("START", TimeRole.Part.START, "END", TimeRole.Part.END, "ROWTIME", TimeRole.Part.TIME);

  private final Function<SqlIdentifier, Expression> columns;
  private final @Nullable Groups groups;
  private Map<SqlNode, Expression> known = Map.of();
  private int depth;

  /** A binder for a place where no aggregate may stand. */
  public ExpressionBinder(Function<SqlIdentifier, Expression> columns) {
    this(columns, null);
  }

  public ExpressionBinder(Function<SqlIdentifier, Expression> columns, @Nullable Groups groups) {
    this.columns = columns;
    this.groups = groups;
  }

  /** Has this binder take some nodes as bound already. */
  public ExpressionBinder knowing(Map<SqlNode, Expression> bound) {
    known = bound;
    return this;
  }

  /** The operands of a chain such as {@code a AND b AND c}, which may be too long to recurse on. */
  public static List<SqlNode> chain(SqlNode root, SqlKind kind) {
    List<SqlNode> operands = new ArrayList<>();
    Deque<SqlNode> pending = new ArrayDeque<>(List.of(root));
    while (!pending.isEmpty()) {
      SqlNode node = pending.pop();
      if (node.getKind() == kind) {
        pending.push(((SqlCall) node).operand(1));
        pending.push(((SqlCall) node).operand(0));
      } else {
        operands.add(node);
      }
    }
    return operands;
  }

  /** The value of something that must be a constant, which a refusal calls {@code what}. */
  public static @Nullable Object constant(SqlNode node, String what) {
    ExpressionBinder binder =
        new ExpressionBinder(
            column -> {
              throw Refusal.invalid(node, what + " must be a constant");
            });
    return Literals.evaluate(binder.bind(node), node).value();
  }

  public Expression bind(SqlNode node) {
    if (++depth > Limits.MAX_DEPTH) {
      throw Limits.tooDeep(node.getParserPosition(), Limits.MAX_DEPTH);
    }
    Expression expression = known.containsKey(node) ? known.get(node) : dispatch(node);
    depth--;
    Limits.check(expression, node);
    return expression;
  }

  public List<Expression> bindAll(List<SqlNode> nodes) {
    List<Expression> expressions = new ArrayList<>();
    for (SqlNode node : nodes) {
      expressions.add(bind(node));
    }
    return expressions;
  }

  public Expression condition(SqlNode node) {
    Expression condition = bind(node);
    if (!condition.equals(Conversions.NULL) && !condition.type().equals(Type.BOOLEAN)) {
      throw Refusal.invalid(node, "a condition must be BOOLEAN, and this is " + condition.type());
    }
    return Conversions.convert(condition, Type.BOOLEAN, node);
  }

  public Arguments arguments(SqlCall call) {
    return arguments(call, call.getOperandList());
  }

  Arguments arguments(SqlCall call, List<SqlNode> nodes) {
    String name = Functions.name(call);
    return new Arguments(
        Character.isLetter(name.charAt(0)) ? name : "the operator " + name,
        call,
        nodes,
        bindAll(nodes));
  }

  private Expression dispatch(SqlNode node) {
    if (SpanBinder.isSpan(node)) {
      throw Refusal.unsupported(node, "an INTERVAL as a value of its own")
          .advise("Add it to a TIMESTAMP or a DATE, or take it from one");
    }
    if (node instanceof SqlIdentifier name) {
      return column(name);
    }
    if (node instanceof SqlLiteral literal) {
      return Literals.of(literal);
    }
    if (node instanceof SqlIntervalQualifier unit) {
      return Literals.text(
          unit.timeFrameName != null ? unit.timeFrameName : unit.getStartUnit().name());
    }
    if (node instanceof SqlCall call) {
      return SubqueryNames.isOne(call) ? SubqueryNames.valueOf(call, columns) : call(call);
    }
    if (node instanceof SqlNodeList) {
      throw Refusal.unsupported(node, "ORDER BY inside an aggregate")
          .advise("A list goes by its rows' time, and ARRAY_SORT sorts one by value");
    }
    throw Refusal.unsupported(
        node, node.getKind() == SqlKind.DYNAMIC_PARAM ? "a parameter" : "this expression");
  }

  private Expression column(SqlIdentifier name) {
    if (name.isStar()) {
      throw Refusal.invalid(name, "* stands only in a SELECT list and in COUNT(*)");
    }
    return Clocks.named(name).orElseGet(() -> NestedValues.resolve(name, columns));
  }

  private Expression call(SqlCall call) {
    return switch (call.getKind()) {
      case AND -> Logic.and(conditions(call));
      case OR -> Logic.or(conditions(call));
      case CASE -> choice((SqlCase) call);
      case CAST -> cast(call, ScalarFunction.CAST);
      case SAFE_CAST -> cast(call, ScalarFunction.TRY_CAST);
      case EQUALS ->
          call.operand(0) instanceof SqlCall row && row.getKind() == SqlKind.ROW
              ? rowsEqual(call, row, call.operand(1))
              : function(call);
      case IN -> in(call);
      case NOT_IN -> Logic.not(in(call));
      case DOT ->
          NestedValues.field(
              bind(call.operand(0)), Scope.lastPart(call.operand(1)), call.operand(1));
      case ARGUMENT_ASSIGNMENT ->
          throw Refusal.invalid(call, "only table functions take arguments by name");
      case LITERAL_CHAIN ->
          throw Refusal.invalid(call, "a comma or || is missing between two texts");
      case OVER -> over(call);
      case OVERLAPS -> Period.overlaps(call, this);
      default -> JsonClauses.areIn(call) ? JsonClauses.bind(call, this) : function(call);
    };
  }

  private Expression over(SqlCall call) {
    if (groups == null) {
      throw misplacedOver(call);
    }
    return groups.over(call);
  }

  private static Refusal misplacedOver(SqlCall call) {
    return Refusal.invalid(call, "OVER cannot stand here")
        .advise(
            "It belongs in a SELECT list, QUALIFY or ORDER BY, and not inside an aggregate or another OVER");
  }

  private Expression function(SqlCall call) {
    if (groups != null && groups.claims(call)) {
      return groups.aggregate(call);
    }
    Optional<TimeRole.Part> windowColumn = groupWindowColumn(call);
    if (windowColumn.isPresent() || Calls.aggregates(call)) {
      if (groups == null) {
        throw Refusal.invalid(call, "an aggregate cannot stand here")
            .advise("It belongs in a SELECT list or in HAVING, and not inside another");
      }
      return windowColumn.isPresent()
          ? groups.windowColumn(call, windowColumn.get())
          : groups.aggregate(call);
    }
    if (call.getKind() == SqlKind.MINUS && call.operandCount() > 2) {
      throw Refusal.unsupported(call, "a difference of times as an INTERVAL")
          .advise("Use TIMESTAMPDIFF");
    }
    if (call.getFunctionQuantifier() != null && Functions.isKnown(call)) {
      throw Refusal.invalid(call, "DISTINCT and ALL apply only to an aggregate function");
    }
    if (call.getOperandList().stream()
        .anyMatch(operand -> operand != null && SpanBinder.isSpan(operand))) {
      SpanBinder spans = new SpanBinder(this);
      if (call.getKind() == SqlKind.PLUS || call.getKind() == SqlKind.MINUS) {
        return spans.shift(call);
      }
      if (call.isA(SqlKind.BINARY_COMPARISON) || call.getKind() == SqlKind.BETWEEN) {
        return Functions.find(call).apply(spans.comparable(call));
      }
    }
    return Functions.find(call).apply(arguments(call));
  }

  /** The column that a call such as TUMBLE_START(...) asks for, if it is such a call. */
  private static Optional<TimeRole.Part> groupWindowColumn(SqlCall call) {
    String[] words = Functions.name(call).split("_", 2);
    return words.length == 2 && GroupFunctions.WINDOWS.contains(words[0])
        ? Optional.ofNullable(GROUP_WINDOW_COLUMNS.get(words[1]))
        : Optional.empty();
  }

  private List<Expression> conditions(SqlCall call) {
    return chain(call, call.getKind()).stream().map(this::condition).toList();
  }

  private Expression in(SqlCall call) {
    List<SqlNode> nodes = new ArrayList<>(List.of(call.<SqlNode>operand(0)));
    nodes.addAll(
        call.operand(1) instanceof SqlNodeList list ? list : List.of(call.<SqlNode>operand(1)));
    if (nodes.get(0) instanceof SqlCall row && row.getKind() == SqlKind.ROW) {
      return Logic.or(nodes.stream().skip(1).map(other -> rowsEqual(call, row, other)).toList());
    }
    return new Expression.Call(
        ScalarFunction.IN, arguments(call, nodes).comparable(), Type.BOOLEAN);
  }

  /** Whether two rows such as {@code (a, b)} are equal in every place. */
  private Expression rowsEqual(SqlCall comparison, SqlCall row, SqlNode other) {
    if (!(other instanceof SqlCall second
        && second.getKind() == SqlKind.ROW
        && second.operandCount() == row.operandCount())) {
      Arguments pair = arguments(comparison, List.of(row, other));
      if (pair.get(1).type().parts().size() != row.operandCount()) {
        throw Refusal.invalid(other, "a row of " + row.operandCount() + " values must stand here");
      }
      return Logic.compare(ScalarFunction.EQUAL, pair);
    }
    return Logic.and(
        IntStream.range(0, row.operandCount())
            .mapToObj(i -> arguments(comparison, List.of(row.operand(i), second.operand(i))))
            .map(pair -> Logic.compare(ScalarFunction.EQUAL, pair))
            .toList());
  }

  private Expression choice(SqlCase choice) {
    List<Expression> conditions = choice.getWhenOperands().stream().map(this::condition).toList();
    List<SqlNode> results = new ArrayList<>(choice.getThenOperands());
    results.add(Objects.requireNonNull(choice.getElseOperand()));
    return Logic.choice(conditions, arguments(choice, results).alike());
  }

  private Expression cast(SqlCall call, ScalarFunction cast) {
    if (call.operandCount() > 2 || !(call.operand(1) instanceof SqlDataTypeSpec spec)) {
      throw Refusal.unsupported(call, "CAST to an INTERVAL or with a FORMAT");
    }
    Expression value = Conversions.cast(cast, bind(call.operand(0)), DataTypes.of(spec), call);
    String type = DataTypes.name(spec);
    int length = DataTypes.precision(spec, type.equals("CHAR") ? 1 : Integer.MAX_VALUE);
    if (type.equals("CHAR")) {
      return Expression.call(
          ScalarFunction.RPAD, Type.STRING, value, Literals.integer(length), Literals.text(" "));
    }
    if (type.equals("VARCHAR") && length < Integer.MAX_VALUE) {
      return Expression.call(ScalarFunction.LEFT, Type.STRING, value, Literals.integer(length));
    }
    return value;
  }
}
