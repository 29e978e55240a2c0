package dev.strum.engine.sql.match;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.AggregateCall;
import dev.strum.engine.plan.RowPattern;
import dev.strum.engine.sql.aggregate.AggregateBinder;
import dev.strum.engine.sql.aggregate.Aggregation;
import dev.strum.engine.sql.aggregate.Grouping;
import dev.strum.engine.sql.aggregate.OverWindow;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Modified;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.relation.Numbering;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/**
 * Binds an expression of DEFINE or MEASURES over <i>terms</i>: the values of single rows of a
 * match, and aggregates of its rows.
 */
final class MatchTerms implements ExpressionBinder.Groups {
  private static final Set<String> FUNCTIONS =
      Set.of(
          "FIRST",
          "LAST",
          "PREV",
          "NEXT",
          "RUNNING",
          "FINAL",
          "MATCH_ROWTIME",
          "MATCH_PROCTIME",
          "CLASSIFIER",
          "MATCH_NUMBER");

  /** Of FIRST and LAST, which step to their row. */
  private static final int MAX_OFFSET = 10_000;

  /**
   * What all the expressions of one MATCH_RECOGNIZE share.
   *
   * @param variables the numbers that each name stands for, and under no name all of them
   * @param arguments of the walk, over the input and the columns that {@code earlier} adds
   * @param earlier gives a value as of so many rows before
   * @param place gives a row's place among those of its key
   */
  record Context(
      Scope scope,
      Map<String, List<Integer>> variables,
      List<Expression> arguments,
      BiFunction<Expression, Long, Expression> earlier,
      Supplier<Expression> place) {
    List<Integer> variablesOf(SqlIdentifier name) {
      return named(name.getSimple(), name);
    }

    private List<Integer> named(String name, SqlNode node) {
      List<Integer> numbers = variables.get(name);
      if (numbers == null) {
        throw Refusal.unknown(
            node,
            "pattern variable",
            name,
            variables.keySet().stream().filter(each -> !each.isEmpty()).toList());
      }
      return numbers;
    }
  }

  final List<RowPattern.Term> terms = new ArrayList<>();
  private final Context context;
  private final BiFunction<MatchTerms, SqlCall, Expression> matchTime;

  /** Takes the way to bind MATCH_ROWTIME() and MATCH_PROCTIME() over these terms. */
  MatchTerms(Context context, BiFunction<MatchTerms, SqlCall, Expression> matchTime) {
    this.context = context;
    this.matchTime = matchTime;
  }

  ExpressionBinder binder() {
    return new ExpressionBinder(name -> pick(name, true, 0), this);
  }

  /** A condition as one of the row that is on trial for a variable, if it needs no other. */
  Optional<Expression> ofRowAlone(Expression condition, int variable) {
    boolean isAlone =
        condition.references().stream()
            .mapToObj(terms::get)
            .allMatch(
                term ->
                    term instanceof RowPattern.Pick pick
                        && pick.fromLast()
                        && pick.offset() == 0
                        && pick.variables().contains(variable));
    return isAlone
        ? Optional.of(
            condition.substitute(
                term ->
                    context.arguments.get(((RowPattern.Pick) terms.get(term.index())).argument())))
        : Optional.empty();
  }

  @Override
  public boolean claims(SqlCall call) {
    return FUNCTIONS.contains(Functions.name(call));
  }

  @Override
  public Expression aggregate(SqlCall call) {
    String name = Functions.name(call);
    return switch (name) {
      case "FIRST", "LAST" -> pick(call.operand(0), name.equals("LAST"), (int) offset(call, 0));
      case "PREV" -> pick(call, true, 0);
      case "RUNNING", "FINAL" -> binder().bind(call.operand(0));
      case "MATCH_ROWTIME", "MATCH_PROCTIME" -> matchTime.apply(this, call);
      default -> total(call);
    };
  }

  @Override
  public Expression windowColumn(SqlCall call, Part part) {
    return Grouping.NONE.windowColumn(call, part);
  }

  private static long offset(SqlCall call, long byDefault) {
    String what = "the offset of " + Functions.name(call);
    long offset = call.operandCount() < 2 ? byDefault : OverWindow.count(call.operand(1), what);
    if (offset > MAX_OFFSET) {
      throw Limits.exceeded(call.getParserPosition(), what + " may be " + MAX_OFFSET + " at most");
    }
    return offset;
  }

  private Expression pick(SqlNode node, boolean fromLast, int offset) {
    OfOneRow row = new OfOneRow();
    Expression value = row.binder().bind(node);
    Field result = new Field(fromLast ? "LAST" : "FIRST", value.type());
    return add(new RowPattern.Pick(row.variables(), number(value), fromLast, offset, result));
  }

  private Expression total(SqlCall call) {
    Modified function = Modified.of(call);
    if (!GroupFunctions.isAggregate(function.call())) {
      throw Refusal.unsupported(call, function.name() + " in MATCH_RECOGNIZE");
    }
    OfOneRow row = new OfOneRow();
    Function<Aggregation, Expression> results =
        aggregation -> {
          if (aggregation.distinct()) {
            throw Refusal.unsupported(call, "DISTINCT in MATCH_RECOGNIZE");
          }
          return add(
              new RowPattern.Total(
                  row.variables(), aggregation.planned(function.name(), this::number)));
        };
    if (function.name().equals("COUNT")
        && call.operandCount() == 1
        && call.operand(0) instanceof SqlIdentifier star
        && star.isStar()) {
      row.note(star);
      return results.apply(
          new Aggregation(AggregateCall.Function.COUNT, Optional.empty(), false, Type.BIGINT));
    }
    return AggregateBinder.bind(
        function,
        row.binder(),
        new AggregateBinder.Rows(results, () -> List.of(context.place.get())));
  }

  private int number(Expression argument) {
    return Numbering.indexAdding(argument, context.arguments);
  }

  Expression add(RowPattern.Term term) {
    return new Expression.Reference(Numbering.indexAdding(term, terms), term.result().type());
  }

  /** Binds the inside of one term, all of whose columns must be of the same variable. */
  private final class OfOneRow implements ExpressionBinder.Groups {
    private @Nullable List<Integer> variables;

    ExpressionBinder binder() {
      return new ExpressionBinder(
          name -> {
            note(name);
            return context.scope.resolve(name.getComponent(name.names.size() - 1));
          },
          this);
    }

    List<Integer> variables() {
      return variables != null ? variables : Objects.requireNonNull(context.variables.get(""));
    }

    void note(SqlIdentifier column) {
      List<Integer> named =
          context.named(String.join(".", column.names.subList(0, column.names.size() - 1)), column);
      if (variables != null && !variables.equals(named)) {
        throw Refusal.invalid(
            column,
            "inside one FIRST, LAST, PREV or aggregate, all columns must be of the same pattern variable");
      }
      variables = named;
    }

    @Override
    public boolean claims(SqlCall call) {
      return MatchTerms.this.claims(call);
    }

    @Override
    public Expression aggregate(SqlCall call) {
      if (!Functions.name(call).equals("PREV")) {
        throw Refusal.invalid(
            call, Functions.name(call) + " cannot stand inside FIRST, LAST, PREV or an aggregate");
      }
      if (Calls.first(call.operand(0), this::claims).isPresent()) {
        throw Refusal.invalid(call, "PREV takes only columns, and expressions of them");
      }
      return context.earlier.apply(binder().bind(call.operand(0)), offset(call, 1));
    }

    @Override
    public Expression windowColumn(SqlCall call, Part part) {
      return MatchTerms.this.windowColumn(call, part);
    }
  }
}
