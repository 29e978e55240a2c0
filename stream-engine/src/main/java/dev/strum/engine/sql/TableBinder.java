package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.function.Clocks;
import dev.strum.engine.sql.relation.ProcessingTime;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Makes a table of one CREATE TABLE, or of one CREATE STREAM that lists its columns. */
final class TableBinder {
  private final Syntax.CreateTable syntax;
  private final Schema hidden;
  private final List<String> names;

  /** By declared position, over the stored columns. Computed ones are added as they are needed. */
  private final Map<Integer, Expression> definitions = new HashMap<>();

  private final Set<Integer> beingDefined = new HashSet<>();

  private final ExpressionBinder binder;

  TableBinder(Syntax.CreateTable syntax) {
    this.syntax = syntax;
    List<SqlIdentifier> declared = syntax.columns().stream().map(Syntax.Column::name).toList();
    if (syntax.isStream()) {
      declared.forEach(name -> refuseHidden(name.getSimple(), name));
    }
    hidden = syntax.isStream() ? Table.HIDDEN : Schema.of();
    names = Stream.concat(NameLists.distinct(declared).stream(), hidden.names().stream()).toList();
    binder = new ExpressionBinder(name -> define(NameLists.resolve(name, "column", names)));
  }

  Table bind() {
    List<Field> stored = new ArrayList<>();
    List<Integer> notNull = new ArrayList<>();
    List<Table.Metadata> metadata = new ArrayList<>();
    for (int i = 0; i < syntax.columns().size(); i++) {
      if (syntax.columns().get(i) instanceof Syntax.StoredColumn column) {
        store(i, DataTypes.of(column.type()), stored);
        if (syntax.isStream()) {
          refuseMetadata(column);
        }
        column.metadata().ifPresent(metadata::add);
        if (column.notNull()) {
          notNull.add(stored.size() - 1);
        }
      } else if (syntax.columns().get(i) instanceof Syntax.SelectedColumn column) {
        store(i, column.type(), stored);
      }
    }
    if (stored.isEmpty()) {
      throw Refusal.invalid(syntax.name(), "a table needs a column that is not computed");
    }
    for (int i = 0; i < hidden.size(); i++) {
      definitions.put(
          syntax.columns().size() + i,
          new Expression.Reference(stored.size() + i, hidden.field(i).type()));
    }
    List<Integer> primaryKey =
        syntax.primaryKey().stream()
            .map(key -> NameLists.resolve((SqlIdentifier) key, "column", names))
            .distinct()
            .toList();
    List<Integer> all = IntStream.range(0, names.size()).boxed().toList();
    Schema schema =
        new Schema(all.stream().map(i -> new Field(names.get(i), define(i).type())).toList());
    return new Table(
            syntax.name().getSimple(),
            new Schema(stored),
            List.copyOf(notNull),
            schema,
            all.stream().map(this::define).toList(),
            syntax
                .watermark()
                .map(watermark -> eventTime(watermark, schema))
                .filter(time -> !isClock(time)),
            syntax.options(),
            syntax.isStream() ? OptionalLong.of(0) : OptionalLong.empty())
        .withPrimaryKey(primaryKey)
        .withMetadata(metadata);
  }

  private void store(int column, Type type, List<Field> stored) {
    definitions.put(column, new Expression.Reference(stored.size(), type));
    stored.add(new Field(names.get(column), type));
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
      definition = binder.bind(computed.definition()).at(arrival());
      if (definition.calls(ScalarFunction.CURRENT_WATERMARK)) {
        throw Refusal.invalid(
            computed.definition(), "a column cannot be computed from the watermark");
      }
      definitions.put(column, definition);
      beingDefined.remove(column);
    }
    return definition;
  }

  /** What time it is for a computed column. */
  private Expression arrival() {
    return syntax.isStream() ? define(syntax.columns().size()) : Clocks.PROCTIME;
  }

  /** Whether a time is not a connector's to give. The clock is then its watermark. */
  private boolean isClock(Table.EventTime time) {
    Expression definition = define(time.column());
    if (definition.readsClock() && !ProcessingTime.is(definition)) {
      throw Refusal.unsupported(
              syntax.watermark().orElseThrow().column(),
              "a WATERMARK for a time that is computed from the clock")
          .advise("Declare the column AS PROCTIME(), which needs no WATERMARK");
    }
    return definition.readsClock();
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

  static void refuseMetadata(Syntax.StoredColumn column) {
    if (column.metadata().isPresent()) {
      throw Refusal.invalid(column.name(), "a stream has no METADATA columns")
          .advise("It has the hidden ones " + String.join(", ", Table.HIDDEN.names()));
    }
  }

  /** Refuses a name that every stream has already. */
  static void refuseHidden(String name, SqlNode place) {
    if (NameLists.indexOf(name, Table.HIDDEN.names()) >= 0) {
      throw Refusal.invalid(place, "every stream has a hidden column " + Refusal.quote(name))
          .advise("Give this one another name");
    }
  }
}
