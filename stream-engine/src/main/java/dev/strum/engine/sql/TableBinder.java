package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlIdentifier;

/** Makes a table of one CREATE TABLE. */
final class TableBinder {
  private final Syntax.CreateTable syntax;
  private final List<String> names;

  /** By declared position, over the stored columns. Computed ones are added as they are needed. */
  private final Map<Integer, Expression> definitions = new HashMap<>();

  private final Set<Integer> beingDefined = new HashSet<>();

  private final ExpressionBinder binder;

  TableBinder(Syntax.CreateTable syntax) {
    this.syntax = syntax;
    names = NameLists.distinct(syntax.columns().stream().map(Syntax.Column::name).toList());
    binder = new ExpressionBinder(name -> define(NameLists.resolve(name, "column", names)));
  }

  Catalog.DeclaredTable bind() {
    List<Field> stored = new ArrayList<>();
    List<Integer> notNull = new ArrayList<>();
    for (int i = 0; i < names.size(); i++) {
      if (syntax.columns().get(i) instanceof Syntax.StoredColumn column) {
        Type type = DataTypes.of(column.type());
        definitions.put(i, new Expression.Reference(stored.size(), type));
        stored.add(new Field(names.get(i), type));
        if (column.notNull()) {
          notNull.add(stored.size() - 1);
        }
      }
    }
    if (stored.isEmpty()) {
      throw Refusal.invalid(syntax.name(), "a table needs a column that is not computed");
    }
    syntax.primaryKey().forEach(key -> NameLists.resolve((SqlIdentifier) key, "column", names));
    List<Integer> all = IntStream.range(0, names.size()).boxed().toList();
    Schema schema =
        new Schema(all.stream().map(i -> new Field(names.get(i), define(i).type())).toList());
    Table table =
        new Table(
            syntax.name().getSimple(),
            new Schema(stored),
            List.copyOf(notNull),
            schema,
            all.stream().map(this::define).toList(),
            syntax.watermark().map(watermark -> eventTime(watermark, schema)),
            syntax.options());
    List<TimeRole> roles = all.stream().map(column -> role(table, column)).toList();
    return new Catalog.DeclaredTable(table, new Relation(new Plan.Scan(table, all), roles));
  }

  private Expression define(int column) {
    Expression definition = definitions.get(column);
    if (definition == null) {
      Syntax.ComputedColumn computed = (Syntax.ComputedColumn) syntax.columns().get(column);
      if (!beingDefined.add(column)) {
        throw Refusal.invalid(
            computed.name(),
            "the column " + Refusal.quote(names.get(column)) + " is computed from itself");
      }
      definition = binder.bind(computed.definition());
      definitions.put(column, definition);
      beingDefined.remove(column);
    }
    return definition;
  }

  private Table.EventTime eventTime(Syntax.Watermark watermark, Schema schema) {
    int column = NameLists.resolve(watermark.column(), "column", names);
    Field field = schema.field(column);
    if (field.type().kind() != Type.Kind.TIMESTAMP) {
      throw Refusal.invalid(
              watermark.column(),
              "WATERMARK needs a TIMESTAMP column, and "
                  + Refusal.quote(field.name())
                  + " is "
                  + field.type())
          .advise("Compute one with TO_TIMESTAMP(text), TO_TIMESTAMP_LTZ(number, 3) or CAST");
    }
    Expression definition =
        new ExpressionBinder(
                name -> {
                  int index = NameLists.resolve(name, "column", names);
                  return new Expression.Reference(index, schema.field(index).type());
                })
            .bind(watermark.definition());
    return ShiftedTime.of(definition)
        .filter(time -> time.column().equals(Optional.of(column)) && time.shiftMicros() <= 0)
        .map(time -> new Table.EventTime(column, -time.shiftMicros()))
        .orElseThrow(
            () ->
                Refusal.invalid(
                        watermark.definition(),
                        "a WATERMARK is its own column, less a fixed delay of days or shorter units")
                    .advise("For example: " + field.name() + " - INTERVAL '5' SECOND"));
  }

  private static TimeRole role(Table table, int column) {
    Optional<Integer> eventTime = table.eventTime().map(Table.EventTime::column);
    if (eventTime.isEmpty()) {
      return new TimeRole.None(
          "the table " + Refusal.quote(table.name()) + " declares no WATERMARK");
    }
    return eventTime.get() == column
        ? new TimeRole.EventTime()
        : new TimeRole.None(
            "the WATERMARK of "
                + Refusal.quote(table.name())
                + " is for "
                + Refusal.quote(table.schema().field(eventTime.get()).name()));
  }
}
