package dev.strum.engine.sql.join;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Conversions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/**
 * A join to a table FOR SYSTEM_TIME AS OF some time of the left rows. As of an event time, it is an
 * {@link AsOfJoin} to the table's {@link Versions}. As of processing time, it is a lookup.
 */
public final class TemporalJoin {
  private final JoinTree.Join join;
  private final SqlNode period;
  private final JoinInput left;
  private final JoinInput right;

  private TemporalJoin(JoinTree.Join join, SqlNode period) {
    this.join = join;
    this.period = period;
    left = JoinPlanner.planned(join.left());
    right = JoinPlanner.planned(join.right());
  }

  /** The left side's columns, and then the right side's. */
  public static Relation rows(JoinTree.Join join, SqlNode period, Scope leftScope) {
    if (join.kind().keepsUnmatchedRight()) {
      throw Refusal.invalid(join.site().node(), "a join FOR SYSTEM_TIME AS OF is INNER or LEFT");
    }
    return new TemporalJoin(join, period).asOf(leftScope);
  }

  private Relation asOf(Scope leftScope) {
    Optional<Versions> versions = Versions.of(right.rows().plan());
    Expression time = new ExpressionBinder(leftScope::resolve).bind(period);
    if (ProcessingTime.is(time)
        || (left.gives(time) && ProcessingTime.is(time.over(left.numbers()), left.rows().plan()))) {
      checkLoadable(versions.map(Versions::rows).orElse(right.rows().plan()));
      return versions.isPresent()
          ? new Versioned(versions.get()).now()
          : shown(
              Joins.lookUp(left, right, join.kind(), join.conditions(), Optional.empty(), period));
    }
    if (time.type().kind() != Type.Kind.TIMESTAMP || !left.gives(time)) {
      throw Refusal.invalid(
          period, "FOR SYSTEM_TIME AS OF takes the left side's event time, or its processing time");
    }
    return new Versioned(
            versions
                .filter(
                    found ->
                        found
                            .time()
                            .filter(version -> Conversions.isTime(version.type()))
                            .isPresent())
                .orElseThrow(
                    () ->
                        Refusal.invalid(period, "the right side has no versions in event time")
                            .advise(
                                "Declare a PRIMARY KEY and a WATERMARK for it, or make it a view that keeps each key's last row."
                                    + " A table that never changes needs no FOR SYSTEM_TIME AS OF")))
        .at(time);
  }

  /**
   * Only a stream can tell when it has given all that it holds, and only if no step delays that.
   */
  private void checkLoadable(Plan reference) {
    if (reference.tables().stream().allMatch(join.site().isFixed())) {
      return;
    }
    boolean givesRowsAtOnce =
        reference instanceof Plan.Scan scan
            ? scan.table().isStream()
            : reference instanceof Plan.Project
                || reference instanceof Plan.Filter
                || reference instanceof Plan.Union;
    if (!givesRowsAtOnce) {
      throw Refusal.unsupported(
              period,
              "looking rows up in anything live but a stream, or a view that filters one or keeps its keys' last rows,")
          .advise("Store the right side with CREATE STREAM ... AS");
    }
    reference.inputs().forEach(this::checkLoadable);
  }

  /** Just the columns of the two sides. */
  private Relation shown(JoinInput joined) {
    return shown(joined, UnaryOperator.identity());
  }

  /** The same, with something done to each of the right side's. */
  private Relation shown(JoinInput joined, UnaryOperator<Expression> ofRight) {
    List<Expression> all = joined.rows().references();
    List<Expression> columns = new ArrayList<>();
    left.numbers().forEach(number -> columns.add(all.get(joined.numbers().indexOf(number))));
    right
        .numbers()
        .forEach(number -> columns.add(ofRight.apply(all.get(joined.numbers().indexOf(number)))));
    return joined
        .rows()
        .project(
            columns,
            Stream.concat(left.rows().names().stream(), right.rows().names().stream()).toList());
  }

  /**
   * A right side that has versions. Only its key picks one, and other conditions then test that.
   */
  private final class Versioned {
    /** The right side's columns, and then those of the rows beneath it, under further numbers. */
    private final JoinInput rows;

    private final Optional<Expression> version;
    private final List<Expression> keyConditions = new ArrayList<>();

    /** Those that equate a part of the key with a constant, and so hold for all its versions. */
    private final List<Expression> fixedKeys = new ArrayList<>();

    private final List<Expression> tests = new ArrayList<>(join.conditions());

    Versioned(Versions versions) {
      Plan plan = versions.rows();
      int width = plan.schema().size();
      int firstFree = join.columns().length();
      UnaryOperator<Expression> numbered =
          value ->
              value.substitute(
                  column -> new Expression.Reference(firstFree + column.index(), column.type()));
      List<TimeRole> roles =
          new ArrayList<>(
              Collections.nCopies(
                  width,
                  new TimeRole.None(
                      "it is not the time of a WATERMARK, or a step has delayed it")));
      if (versions.hasEventTime()) {
        roles.set(
            ((Expression.Reference) versions.time().orElseThrow()).index(),
            new TimeRole.EventTime());
      }
      Relation beneath = new Relation(plan, roles, right.rows().waits());
      rows =
          new JoinInput(
              beneath.project(
                  Stream.concat(versions.columns().stream(), beneath.references().stream())
                      .toList(),
                  Stream.concat(right.rows().names().stream(), beneath.names().stream()).toList()),
              Stream.concat(
                      right.numbers().stream(),
                      IntStream.range(firstFree, firstFree + width).boxed())
                  .toList());
      version = versions.time().map(numbered);
      versions.key().forEach(key -> takeCondition(key, versions));
      versions.conditions().stream().map(numbered).forEach(tests::add);
    }

    Relation now() {
      // A test that is an equality must not be taken for one more key.
      Stream<Expression> residual =
          tests.stream().map(test -> Expression.call(ScalarFunction.IS_TRUE, Type.BOOLEAN, test));
      List<Expression> conditions = Stream.concat(keyConditions.stream(), residual).toList();
      return shown(
          Joins.lookUp(
              left,
              rows.filter(fixedKeys),
              join.kind(),
              conditions,
              version.or(() -> Optional.of(Window.LAST_INSTANT)),
              period));
    }

    Relation at(Expression time) {
      AsOfJoin asOf = new AsOfJoin(left, rows.filter(fixedKeys));
      keyConditions.forEach(condition -> asOf.addCondition(condition, period));
      Expression isInForce =
          Expression.call(
              ScalarFunction.GREATER_OR_EQUAL, Type.BOOLEAN, time, version.orElseThrow());
      JoinInput joined =
          new JoinInput(
              asOf.nearest(isInForce, join.kind() == JoinKind.LEFT, period),
              Stream.concat(left.numbers().stream(), rows.numbers().stream()).toList());
      if (join.kind() == JoinKind.INNER) {
        return shown(joined.filter(tests));
      }
      return tests.isEmpty()
          ? shown(joined)
          : shown(joined, column -> Logic.onlyIf(Logic.and(tests).over(joined.numbers()), column));
    }

    private void takeCondition(Expression key, Versions versions) {
      Expression condition =
          tests.stream()
              .filter(
                  test ->
                      equatedOfRight(test)
                          .map(
                              value ->
                                  value
                                      .over(right.numbers())
                                      .substitute(column -> versions.columns().get(column.index())))
                          .filter(
                              value ->
                                  value.equals(key)
                                      || value.equals(
                                          Expression.call(ScalarFunction.CAST, value.type(), key)))
                          .isPresent())
              .findFirst()
              .orElseThrow(
                  () ->
                      Refusal.invalid(
                          join.site().node(),
                          "the ON of a join FOR SYSTEM_TIME AS OF must equate the right side's key with the left side or a constant, and this one does not for "
                              + Refusal.quote(key.describe(versions.rows().schema().names()))));
      tests.remove(condition);
      (right.gives(condition) ? fixedKeys : keyConditions).add(condition);
    }

    /** The value of the right side that a test equates with one of the left, or with a constant. */
    private Optional<Expression> equatedOfRight(Expression test) {
      if (right.gives(test)
          && !test.readsClock()
          && test instanceof Expression.Call call
          && call.function() == ScalarFunction.EQUAL) {
        List<Expression> varying = call.arguments().stream().filter(right::gives).toList();
        return varying.size() == 1 ? Optional.of(varying.get(0)) : Optional.empty();
      }
      return Joins.keyPair(test, left, right).map(pair -> pair.get(1));
    }
  }
}
