package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Changes;
import dev.strum.engine.planner.KeyedChanges;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Instants;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlIdentifier;

/** Fits the rows of one INSERT to its table. */
final class InsertBinder {
  private final Syntax.Insert insert;
  private final Table table;
  private final Relation given;

  /** The stored column that each of the given ones fills. */
  private final List<String> filled;

  InsertBinder(Syntax.Insert insert, Table table, Relation given) {
    this.insert = insert;
    this.table = table;
    this.given = given;
    List<String> stored = table.stored().names();
    filled = insert.columns().isEmpty() ? stored : NameLists.distinct(insert.columns());
    insert
        .columns()
        .forEach(column -> NameLists.resolve((SqlIdentifier) column, "stored column", stored));
    if (given.width() != filled.size()) {
      throw Refusal.invalid(
          insert.table(),
          "INSERT fills the columns ("
              + String.join(", ", filled)
              + ") but the query gives "
              + given.plan().schema());
    }
  }

  /** An INSERT's rows as its table takes them. Most tables cannot take a row back. */
  static Changes fitted(
      Changes changes, Syntax.Insert insert, Table table, Surroundings surroundings) {
    if (surroundings.upserts(table)) {
      try {
        return KeyedChanges.of(changes, table.storedKey());
      } catch (UserException error) {
        throw Refusal.of(error, insert.table());
      }
    }
    if (changes.isUpdating() && !surroundings.takesChanges(table)) {
      throw Refusal.invalid(
              insert.table(),
              "the query's result is updating, and INSERT can only append to "
                  + Refusal.quote(insert.table().toString()))
          .advise(
              surroundings.isRemote(table)
                  ? "A table with a PRIMARY KEY takes updates, by 'upsert-kafka' or 'jdbc'"
                  : "CREATE STREAM ... AS stores an updating result");
    }
    return changes;
  }

  /** The rows, with the table's stored columns. */
  Relation rows() {
    Schema stored = table.stored();
    List<Expression> columns = given.columns();
    List<Expression> values = new ArrayList<>();
    for (Field field : stored.fields()) {
      int source = NameLists.indexOf(field.name(), filled);
      Expression value =
          Conversions.assign(
              source < 0 ? Conversions.NULL : columns.get(source), field, insert.query());
      values.add(
          table.notNull().contains(values.size())
              ? Expression.call(
                  ScalarFunction.NOT_NULL, field.type(), value, Literals.text(field.name()))
              : value);
    }
    return given.project(values, stored.names());
  }

  /** The role of the given column that becomes the table's event time with no digit lost. */
  TimeRole time() {
    TimeRole none = new TimeRole.None("the table keeps its own time");
    if (table.eventTime().isEmpty()) {
      return none;
    }
    Expression definition = table.definitions().get(table.eventTime().get().column());
    if (!(definition instanceof Expression.Reference column)
        || column.index() >= table.stored().size()) {
      return none;
    }
    int source = NameLists.indexOf(table.stored().field(column.index()).name(), filled);
    if (source < 0) {
      return none;
    }
    Type type = given.plan().schema().field(source).type();
    return type.precision() <= column.type().precision()
            && !Instants.shiftsBetween(type, column.type())
        ? given.roles().get(source)
        : none;
  }
}
