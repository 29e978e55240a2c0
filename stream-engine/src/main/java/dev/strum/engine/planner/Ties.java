package dev.strum.engine.planner;

import static dev.strum.engine.planner.Projections.concat;
import static dev.strum.engine.planner.Projections.range;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Walk;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * Gives each sequence the columns that break its ties: its rows' position in their source if they
 * still have one, and otherwise all their values.
 */
final class Ties {
  private Ties() {}

  static Plan rewrite(Plan plan) {
    if (!(plan instanceof Plan.Sequence sequence)
        || sequence.walk() instanceof Walk.Sessions
        || sequence.walk() instanceof Walk.Reached) {
      // These treat peers alike, in whatever order they come.
      return plan;
    }
    int width = sequence.input().schema().size();
    Plan input = positioned(sequence.input()).orElse(sequence.input());
    int wider = input.schema().size();
    List<Integer> ties = wider > width ? range(width, wider) : range(0, width);
    Plan tied = new Plan.Sequence(input, sequence.sequencing().withTies(ties), sequence.walk());
    return Projections.select(tied, concat(range(0, width), range(wider, tied.schema().size())));
  }

  /** The same rows, with further columns of longs that give their position. */
  static Optional<Plan> positioned(Plan plan) {
    if (plan instanceof Plan.Scan scan) {
      return Optional.of(
          new Plan.Scan(scan.table(), concat(scan.columns(), List.of(Plan.Scan.POSITION))));
    }
    if (plan instanceof Plan.Constant constant) {
      return Optional.of(numbered(constant));
    }
    if (plan instanceof Plan.Union union) {
      List<Plan> inputs =
          union.inputs().stream().flatMap(input -> positioned(input).stream()).toList();
      return inputs.size() < union.inputs().size()
          ? Optional.empty()
          : Optional.of(oneAfterAnother(inputs, union.schema().size()));
    }
    if (plan instanceof Plan.Unnest unnest) {
      return positioned(unnest.input())
          .map(input -> unnest.withInputs(List.of(input)))
          .map(
              wider ->
                  Projections.select(
                      wider, concat(range(0, wider.schema().size()), List.of(unnest.position()))));
    }
    boolean keepsPositions =
        plan instanceof Plan.Filter
            || plan instanceof Plan.Project
            || plan instanceof Plan.AssignWindows
            || plan instanceof Plan.OnWallClock
            || (plan instanceof Plan.Sequence sequence && sequence.walk().keepsPositions());
    return keepsPositions
        ? positioned(plan.inputs().get(0)).map(input -> passedThrough((Plan.Unary) plan, input))
        : Optional.empty();
  }

  private static Plan passedThrough(Plan.Unary plan, Plan input) {
    int width = plan.input().schema().size();
    List<Integer> positions = range(width, input.schema().size());
    if (plan instanceof Plan.Project project) {
      return new Plan.Project(
          input,
          concat(project.expressions(), positions.stream().map(input::column).toList()),
          concat(project.names(), positions.stream().map(input.schema().names()::get).toList()));
    }
    Plan wider = plan.withInputs(List.of(input));
    List<Integer> added = range(input.schema().size(), wider.schema().size());
    List<Integer> columns = concat(concat(range(0, width), added), positions);
    // The copies of one row differ in the end of their window.
    return Projections.select(
        wider,
        plan instanceof Plan.AssignWindows assign && assign.window().overlaps()
            ? concat(columns, List.of(added.get(1)))
            : columns);
  }

  private static Plan numbered(Plan.Constant constant) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (List<@Nullable Object> values : constant.rows()) {
      List<@Nullable Object> row = new ArrayList<>(values);
      row.add((long) rows.size());
      rows.add(Collections.unmodifiableList(row));
    }
    return new Plan.Constant(
        new Schema(concat(constant.schema().fields(), List.of(Plan.Scan.POSITION_FIELD))), rows);
  }

  /** A union whose rows' position is the number of their input, and then their position there. */
  private static Plan oneAfterAnother(List<Plan> inputs, int width) {
    int widest = inputs.stream().mapToInt(input -> input.schema().size()).max().orElseThrow();
    List<Plan> branches = new ArrayList<>();
    for (Plan input : inputs) {
      List<Expression> columns = new ArrayList<>();
      range(0, input.schema().size()).forEach(column -> columns.add(input.column(column)));
      columns.addAll(
          Collections.nCopies(widest - columns.size(), new Expression.Literal(0L, Type.BIGINT)));
      columns.add(width, new Expression.Literal((long) branches.size(), Type.BIGINT));
      List<String> names =
          concat(
              input.schema().names().subList(0, width),
              Collections.nCopies(columns.size() - width, Plan.Scan.POSITION_FIELD.name()));
      branches.add(new Plan.Project(input, columns, names));
    }
    return new Plan.Union(branches);
  }
}
