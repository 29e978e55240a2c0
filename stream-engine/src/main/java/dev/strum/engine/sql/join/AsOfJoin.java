package dev.strum.engine.sql.join;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Walk;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.relation.TimeRole.Part;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Conversions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.JoinType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlNode;

/**
 * An ASOF JOIN. The rows of both sides go in one sequence for each key, in which a left row's
 * partner is the nearest right row before it, or after it.
 */
public final class AsOfJoin {

  private final JoinInput left;
  private final JoinInput right;

  // For each side, the keys and then the time.
  private final List<Expression> leftColumns = new ArrayList<>();
  private final List<Expression> rightColumns = new ArrayList<>();

  private final List<Expression> rightConditions = new ArrayList<>();

  AsOfJoin(JoinInput left, JoinInput right) {
    this.left = left;
    this.right = right;
  }

  /** The left side's columns, and then the right side's. */
  public static Relation rows(SqlAsofJoin node, JoinTree left, JoinTree right, Scope scope) {
    AsOfJoin join = new AsOfJoin(JoinPlanner.planned(left), JoinPlanner.planned(right));
    ExpressionBinder binder = new ExpressionBinder(scope::resolve);
    SqlNode on = node.getCondition();
    if (on == null || node.getConditionType() != JoinConditionType.ON || node.isNatural()) {
      throw Refusal.invalid(node, "an ASOF JOIN takes its keys after ON")
          .advise("ON TRUE gives it none");
    }
    Logic.conjuncts(binder.condition(on)).forEach(condition -> join.addCondition(condition, on));
    SqlNode match = node.getMatchCondition();
    return join.nearest(binder.condition(match), node.getJoinType() == JoinType.LEFT_ASOF, match);
  }

  /** Takes an equality of the two sides, or a condition on the right one. */
  void addCondition(Expression condition, SqlNode on) {
    Optional<List<Expression>> pair = Joins.keyPair(condition, left, right);
    if (pair.isPresent()) {
      addPair(pair.get(), on);
    } else if (right.gives(condition) || condition.references().isEmpty()) {
      rightConditions.add(condition);
    } else {
      throw Refusal.invalid(
              on,
              "the ON of an ASOF JOIN takes only equalities of its two sides, and conditions on its right side")
          .advise("Others can stand in WHERE");
    }
  }

  private void addPair(List<Expression> pair, SqlNode place) {
    Type type = Conversions.commonType(pair, List.of(place, place), "an ASOF JOIN");
    leftColumns.add(Conversions.convert(pair.get(0), type, place));
    rightColumns.add(Conversions.convert(pair.get(1), type, place));
    rightConditions.add(
        Logic.not(Expression.call(ScalarFunction.IS_NULL, Type.BOOLEAN, pair.get(1))));
  }

  /**
   * The left side's columns, and then those of the nearest right row for which a comparison holds.
   */
  Relation nearest(Expression match, boolean keepsUnmatched, SqlNode place) {
    Refusal misshapen =
        Refusal.invalid(
            place,
            "MATCH_CONDITION compares a value of the left side with one of the right, by <, <=, > or >=");
    if (!(match instanceof Expression.Call comparison)) {
      throw misshapen;
    }
    ScalarFunction function = comparison.function();
    boolean isLess = function == ScalarFunction.LESS || function == ScalarFunction.LESS_OR_EQUAL;
    boolean isStrict = function == ScalarFunction.LESS || function == ScalarFunction.GREATER;
    if (!isLess && !isStrict && function != ScalarFunction.GREATER_OR_EQUAL) {
      throw misshapen;
    }
    Expression equality =
        new Expression.Call(ScalarFunction.EQUAL, comparison.arguments(), Type.BOOLEAN);
    List<Expression> times = Joins.keyPair(equality, left, right).orElseThrow(() -> misshapen);
    addPair(times, place);
    boolean looksAhead = isLess == left.gives(comparison.arguments().get(0));
    Optional<String> whyNoTime =
        whyNoTime(left, times.get(0)).or(() -> whyNoTime(right, times.get(1)));
    Relation both = both(whyNoTime.isEmpty());
    List<Expression> columns = both.references();
    int width = left.rows().width() + right.rows().width();
    Expression time = columns.get(both.width() - 2);
    Expression seeks = columns.get(both.width() - 1);
    // A NULL time goes where it meets no right row, and at equal times the side decides.
    List<Sequences.Key> order =
        List.of(
            new Sequences.Key(time, false, !looksAhead),
            new Sequences.Key(seeks, looksAhead != isStrict, true));
    List<Expression> arguments = new ArrayList<>(columns.subList(left.rows().width(), width));
    arguments.add(0, seeks);
    Walk walk = new Walk.Nearest(looksAhead, keepsUnmatched, right.rows().plan().schema().fields());
    Relation walked =
        Sequences.soonest(both, columns.subList(width, both.width() - 2), order, true)
            .walk(
                walk,
                arguments,
                Optional.of("an ASOF JOIN held it back until a later row came")
                    .filter(why -> looksAhead),
                Refusal.unsupported(
                        place, "an ASOF JOIN of live rows by anything but their event times")
                    .advise(whyNoTime.orElse("")));
    return result(walked, both.width(), times.get(0).over(left.numbers()));
  }

  /** Drops the columns that only the sequence needed, and gives the left time its role. */
  private Relation result(Relation walked, int firstResult, Expression leftTime) {
    List<Expression> columns = walked.references();
    List<String> names = new ArrayList<>(walked.names());
    columns.subList(left.rows().width(), firstResult).clear();
    names.subList(left.rows().width(), firstResult).clear();
    Relation rows = walked.project(columns, names);
    List<TimeRole> roles = new ArrayList<>(rows.roles());
    if (leftTime instanceof Expression.Reference column) {
      roles.set(column.index(), walked.roles().get(firstResult - 2));
    }
    return new Relation(rows.plan(), roles, rows.waits());
  }

  private static Optional<String> whyNoTime(JoinInput side, Expression time) {
    TimeRole role = side.role(time);
    return role.isEventTime() || role.is(Part.END)
        ? Optional.empty()
        : Optional.of(
            Refusal.quote(side.name(time))
                + (time.type().kind() == Type.Kind.TIMESTAMP
                    ? " is not one, because " + role.whyNoEventTime()
                    : " is no TIMESTAMP"));
  }

  /** The left columns, the right ones, the keys, the time, and whether the row is from the left. */
  private Relation both(boolean isTimed) {
    List<String> names = new ArrayList<>(left.rows().names());
    names.addAll(right.rows().names());
    leftColumns.forEach(column -> names.add(left.name(column)));
    names.add("side");
    JoinInput candidates = right.filter(rightConditions);
    Relation union =
        Relation.union(
            List.of(
                left.rows()
                    .project(
                        row(left.rows().references(), nulls(right), left, leftColumns, true),
                        names),
                candidates
                    .rows()
                    .project(
                        row(nulls(left), right.rows().references(), right, rightColumns, false),
                        names)));
    TimeRole none = new TimeRole.None("an ASOF JOIN keeps only the time of its left side");
    List<TimeRole> roles = new ArrayList<>(Collections.nCopies(union.width(), none));
    roles.set(union.width() - 2, isTimed ? new TimeRole.EventTime() : none);
    return new Relation(union.plan(), roles, union.waits());
  }

  private static List<Expression> row(
      List<Expression> lefts,
      List<Expression> rights,
      JoinInput side,
      List<Expression> keys,
      boolean seeks) {
    List<Expression> row = new ArrayList<>(lefts);
    row.addAll(rights);
    keys.forEach(key -> row.add(key.over(side.numbers())));
    row.add(new Expression.Literal(seeks, Type.BOOLEAN));
    return row;
  }

  private static List<Expression> nulls(JoinInput side) {
    return side.rows().plan().schema().types().stream()
        .<Expression>map(type -> new Expression.Literal(null, type))
        .toList();
  }
}
