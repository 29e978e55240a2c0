package dev.strum.engine.sql.expression;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.NestedValues;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;

/** The columns that a FROM clause offers, by name. */
public record Scope(List<Column> columns) {
  /**
   * One name for a value.
   *
   * @param table the name that may qualify it; empty if none may
   * @param needsTable whether only the qualified name finds it, as after USING
   * @param hidden whether {@code *} leaves it out
   */
  public record Column(
      String table, String name, Expression value, boolean needsTable, boolean hidden) {
    public Column(String table, String name, Expression value) {
      this(table, name, value, false, false);
    }

    String qualifiedName() {
      return table.isEmpty() ? name : table + "." + name;
    }
  }

  /** The columns of a relation, numbered from {@code firstNumber}. */
  public static Scope of(String table, Schema schema, int firstNumber) {
    List<Column> columns = new ArrayList<>();
    for (Field field : schema.fields()) {
      Expression value = new Expression.Reference(firstNumber + columns.size(), field.type());
      columns.add(new Column(table, field.name(), value));
    }
    return new Scope(columns);
  }

  /** This scope of a stream's columns, with the hidden ones marked. */
  public Scope hiding() {
    return new Scope(
        columns.stream()
            .map(
                each ->
                    new Column(
                        each.table,
                        each.name,
                        each.value,
                        each.needsTable,
                        Table.HIDDEN.names().contains(each.name)))
            .toList());
  }

  public Scope plus(Scope other) {
    return new Scope(Stream.concat(columns.stream(), other.columns.stream()).toList());
  }

  /** This scope, and those columns of another whose names it does not hide. */
  public Scope inside(Scope outer) {
    List<String> taken = columns.stream().map(Column::name).toList();
    return plus(
        new Scope(
            outer.columns.stream()
                .filter(column -> column.needsTable || NameLists.indexOf(column.name, taken) < 0)
                .toList()));
  }

  /** This scope with a value that only this very name finds. */
  public Scope plusHidden(SqlIdentifier name, Expression value) {
    Column column = new Column(qualifier(name), lastPart(name), value, !name.isSimple(), true);
    return plus(new Scope(List.of(column)));
  }

  public List<String> tables() {
    return columns.stream()
        .map(Column::table)
        .filter(table -> !table.isEmpty())
        .distinct()
        .toList();
  }

  /** The columns that a name finds with no table before it. */
  public List<Column> unqualified() {
    return columns.stream().filter(column -> !column.needsTable()).toList();
  }

  /** The columns that {@code *} or {@code table.*} stands for. */
  public List<Column> expand(SqlIdentifier star) {
    List<Column> found = candidates(star).stream().filter(column -> !column.hidden()).toList();
    if (found.isEmpty() && star.names.size() > 1) {
      found = fieldsOf(star.skipLast(1));
    }
    if (found.isEmpty()) {
      throw star.names.size() == 1
          ? Refusal.invalid(star, "SELECT * needs a FROM clause")
          : unknownTable(star);
    }
    return found;
  }

  /** All the columns that a name may mean. */
  public List<Column> matches(SqlIdentifier identifier) {
    String name = lastPart(identifier);
    return candidates(identifier).stream()
        .filter(column -> column.name().equalsIgnoreCase(name))
        .toList();
  }

  public Optional<Column> find(SqlIdentifier identifier) {
    String name = lastPart(identifier);
    List<Column> found = matches(identifier);
    if (found.size() > 1) {
      List<String> choices = found.stream().map(Column::qualifiedName).distinct().toList();
      throw Refusal.invalid(identifier, "the column " + Refusal.quote(name) + " is ambiguous")
          .advise(
              choices.size() > 1
                  ? "Write " + String.join(" or ", choices)
                  : "Give each its own name with AS");
    }
    return found.stream().findFirst();
  }

  public Expression resolve(SqlIdentifier identifier) {
    return find(identifier)
        .map(Column::value)
        .or(() -> Functions.constant(identifier))
        .orElseThrow(() -> unknownColumn(identifier));
  }

  public static String lastPart(SqlIdentifier identifier) {
    return identifier.names.get(identifier.names.size() - 1);
  }

  private static String qualifier(SqlIdentifier identifier) {
    return String.join(".", identifier.names.subList(0, identifier.names.size() - 1));
  }

  /** The fields of the ROW that a name means, if it means one. */
  private List<Column> fieldsOf(SqlIdentifier name) {
    return NestedValues.nestedColumn(name, whole -> NestedValues.resolve(whole, this::resolve))
        .filter(value -> value.type().kind() == Type.Kind.ROW)
        .map(row -> fieldsOf("", row))
        .orElse(List.of());
  }

  public static List<Column> fieldsOf(String table, Expression row) {
    List<Column> columns = new ArrayList<>();
    for (Field field : row.type().parts()) {
      columns.add(new Column(table, field.name(), NestedValues.field(row, columns.size())));
    }
    return columns;
  }

  private List<Column> candidates(SqlIdentifier identifier) {
    String table = qualifier(identifier);
    return table.isEmpty()
        ? unqualified()
        : columns.stream().filter(column -> column.table().equalsIgnoreCase(table)).toList();
  }

  private Refusal unknownColumn(SqlIdentifier identifier) {
    List<String> known =
        candidates(identifier).stream()
            .map(Column::name)
            .filter(name -> !SubqueryNames.isName(name))
            .toList();
    if (known.isEmpty() && !identifier.isSimple()) {
      return unknownTable(identifier);
    }
    return Refusal.unknown(identifier, "column", lastPart(identifier), known);
  }

  private Refusal unknownTable(SqlIdentifier identifier) {
    return Refusal.unknown(identifier, "table", qualifier(identifier), tables());
  }
}
