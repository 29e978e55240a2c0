package dev.strum.engine.sql.relation;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Changes;
import dev.strum.engine.planner.Updates;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Instants;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** A plan, what each of its columns says about time, and which of its tables must end. */
public record Relation(Plan plan, List<TimeRole> roles, Waits waits) {
  /** Rows that are read, and not computed from others. */
  public Relation(Plan plan, List<TimeRole> roles) {
    this(plan, roles, Waits.NONE);
  }

  /** One row of no columns. */
  public static Relation oneRow() {
    return new Relation(new Plan.Constant(Schema.of(), List.of(List.of())), List.of());
  }

  /** The rows of all inputs, which have the same types. */
  public static Relation union(List<Relation> inputs) {
    List<TimeRole> roles =
        IntStream.range(0, inputs.get(0).width())
            .mapToObj(
                column ->
                    inputs.stream()
                        .map(input -> input.roles.get(column))
                        .reduce(TimeRole::union)
                        .orElseThrow())
            .toList();
    Waits waits = inputs.stream().map(Relation::waits).reduce(Waits.NONE, Waits::plus);
    return new Relation(new Plan.Union(inputs.stream().map(Relation::plan).toList()), roles, waits);
  }

  /** These rows as they will come, given which tables end. Refuses a query that cannot run so. */
  public Changes changes(Predicate<Table> isBounded, SqlNode query) {
    return changes(isBounded, OptionalLong.empty(), query);
  }

  /** The same with an allowed lateness, if there is one. */
  public Changes changes(Predicate<Table> isBounded, OptionalLong latenessMicros, SqlNode query) {
    waits.check(isBounded);
    try {
      return Updates.of(plan, isBounded, latenessMicros);
    } catch (UserException error) {
      throw Refusal.of(error, query);
    }
  }

  /** The roles after a step that ends them all. */
  public List<TimeRole> rolesLost(String reason) {
    return roles.stream().map(role -> role.lost(reason)).toList();
  }

  public int width() {
    return roles.size();
  }

  public List<String> names() {
    return plan.schema().names();
  }

  /** A reference to each column. */
  public List<Expression> references() {
    return referencesFrom(0);
  }

  /** As {@link #references}, for the right side of a join whose left has so many columns. */
  public List<Expression> referencesFrom(int first) {
    Schema schema = plan.schema();
    List<Expression> references = new ArrayList<>();
    for (int i = 0; i < schema.size(); i++) {
      references.add(new Expression.Reference(first + i, schema.field(i).type()));
    }
    return references;
  }

  /** As {@link #references}, but a column of nothing but a bare NULL is that, and fits any type. */
  public List<Expression> columns() {
    List<Expression> columns = references();
    for (int i = 0; i < width(); i++) {
      if (isBareNull(i, columns.get(i))) {
        columns.set(i, Conversions.NULL);
      }
    }
    return columns;
  }

  private boolean isBareNull(int column, Expression reference) {
    if (plan instanceof Plan.Constant constant) {
      return reference.type().equals(Conversions.NULL.type())
          && constant.rows().stream().allMatch(row -> row.get(column) == null);
    }
    return plan instanceof Plan.Project project
        && project.expressions().get(column).equals(Conversions.NULL);
  }

  public TimeRole roleOf(Expression expression) {
    if (expression instanceof Expression.Reference reference) {
      return roles.get(reference.index());
    }
    if (expression instanceof Expression.Call call && call.function() == ScalarFunction.COALESCE) {
      return call.arguments().stream().map(this::roleOf).reduce(TimeRole::coalesce).orElseThrow();
    }
    if (expression.readsClock()) {
      return new TimeRole.None(
          "it reads the clock. PROCTIME() serves as a time only for rows that come straight from tables or streams");
    }
    return ShiftedTime.of(expression)
        .flatMap(shifted -> roleOf(shifted.time()).shifted(shifted.shiftMicros()))
        .orElse(
            new TimeRole.None(
                "a query computes it. A table can compute it instead, and declare a WATERMARK for it"));
  }

  /** A part of the rows' window: its column, or else worked out from another part that is here. */
  public Optional<Expression> windowColumn(TimeRole.Part part) {
    return references().stream()
        .filter(column -> roleOf(column) instanceof TimeRole.OfWindow)
        .map(column -> new ShiftedTime(column, ((TimeRole.OfWindow) roleOf(column)).microsTo(part)))
        .min(Comparator.comparing(time -> time.shiftMicros() != 0))
        .map(ShiftedTime::expression);
  }

  /** The rows for which all conditions hold. */
  public Relation filter(List<Expression> conditions) {
    return conditions.isEmpty()
        ? this
        : new Relation(
            new Plan.Filter(plan, Logic.and(conditions)),
            roles,
            waits.under(plan, Logic.and(conditions)));
  }

  public Relation project(List<Expression> expressions, List<String> names) {
    if (names.equals(names()) && expressions.equals(references())) {
      return this;
    }
    return new Relation(
        new Plan.Project(plan, List.copyOf(expressions), List.copyOf(names)),
        expressions.stream().map(this::roleOf).toList(),
        waits);
  }

  /** Expressions under names that describe them. */
  public Relation project(List<Expression> expressions) {
    List<String> names = names();
    return project(expressions, expressions.stream().map(each -> each.describe(names)).toList());
  }

  /** These rows with one more column. */
  public Relation plus(Expression value, String name) {
    return project(
        Stream.concat(references().stream(), Stream.of(value)).toList(),
        Stream.concat(names().stream(), Stream.of(name)).toList());
  }

  /** These rows without the columns from one index up to another. */
  public Relation without(int from, int to) {
    List<Expression> columns = references();
    List<String> names = new ArrayList<>(names());
    columns.subList(from, to).clear();
    names.subList(from, to).clear();
    return project(columns, names);
  }

  /** These rows of a stream, as {@code *} gives them. */
  public Relation withoutHidden() {
    List<String> names = names();
    List<Integer> shown =
        IntStream.range(0, width())
            .filter(column -> !Table.HIDDEN.names().contains(names.get(column)))
            .boxed()
            .toList();
    return project(
        shown.stream().map(references()::get).toList(), shown.stream().map(names::get).toList());
  }

  /** These rows, with instants that tell a reader which zone to show them in. */
  public Relation shownInZone() {
    return project(
        references().stream()
            .map(
                column ->
                    column.type().isInstant()
                        ? Instants.relabel(column, Instants.inZone(column.type()))
                        : column)
            .toList(),
        names());
  }

  public Relation withUniqueNames() {
    Set<String> taken = NameLists.newSet();
    return project(
        references(), names().stream().map(name -> NameLists.takeUnique(name, taken)).toList());
  }
}
