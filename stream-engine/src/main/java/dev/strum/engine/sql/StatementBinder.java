package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.UserException;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Gives statements their meaning: declarations change the catalog, and the rest become plans. */
final class StatementBinder {
  private final Catalog catalog;
  private final Consumer<Table> checkTable;
  private final Consumer<Statement.Set> checkSetting;

  StatementBinder(
      Catalog catalog, Consumer<Table> checkTable, Consumer<Statement.Set> checkSetting) {
    this.catalog = catalog;
    this.checkTable = checkTable;
    this.checkSetting = checkSetting;
  }

  /** What there is to run, unless the statement is a declaration. */
  Optional<Statement> bind(Syntax syntax) {
    if (syntax instanceof Syntax.Select select) {
      return Optional.of(
          new Statement.Select(query(select.query()).rows().withUniqueNames().plan()));
    } else if (syntax instanceof Syntax.Insert insert) {
      return Optional.of(insert(insert));
    } else if (syntax instanceof Syntax.Explain explain) {
      return bind(explain.statement()).map(Statement.Explain::new);
    } else if (syntax instanceof Syntax.Set set) {
      return Optional.of(set(set));
    } else if (syntax instanceof Syntax.CreateTable table) {
      createTable(table);
    } else if (syntax instanceof Syntax.CreateView view) {
      createView(view);
    } else {
      drop((Syntax.Drop) syntax);
    }
    return Optional.empty();
  }

  private Query query(SqlNode query) {
    return new QueryBinder(catalog).bind(query);
  }

  private Statement set(Syntax.Set syntax) {
    Statement.Set set = new Statement.Set(syntax.key(), syntax.value());
    try {
      checkSetting.accept(set);
    } catch (UserException error) {
      throw Refusal.of(error, syntax.place());
    }
    return set;
  }

  private void createTable(Syntax.CreateTable syntax) {
    if (isNew(syntax.name(), syntax.ifNotExists())) {
      Catalog.DeclaredTable declared = new TableBinder(syntax).bind();
      try {
        checkTable.accept(declared.table());
      } catch (UserException error) {
        throw Refusal.of(error, syntax.name());
      }
      catalog.put(syntax.name(), declared);
    }
  }

  private void createView(Syntax.CreateView view) {
    if (isNew(view.name(), view.ifNotExists())) {
      catalog.put(view.name(), new Catalog.View(query(view.query()).renamed(view.columns())));
    }
  }

  private boolean isNew(SqlIdentifier name, boolean mayExist) {
    boolean isNew = catalog.find(name).isEmpty();
    if (!isNew && !mayExist) {
      throw Refusal.invalid(
          name, "a table or view named " + Refusal.quote(name.getSimple()) + " already exists");
    }
    return isNew;
  }

  private void drop(Syntax.Drop drop) {
    SqlIdentifier name = drop.name();
    if (drop.ifExists() && catalog.find(name).isEmpty()) {
      return;
    }
    boolean isView = catalog.get(name) instanceof Catalog.View;
    if (isView != drop.isView()) {
      throw Refusal.invalid(
              name, Refusal.quote(name.getSimple()) + " is a " + (isView ? "view" : "table"))
          .advise("Use DROP " + (isView ? "VIEW" : "TABLE"));
    }
    catalog.remove(name);
  }

  private Statement insert(Syntax.Insert insert) {
    if (!(catalog.get(insert.table()) instanceof Catalog.DeclaredTable target)) {
      throw Refusal.invalid(insert.table(), "INSERT needs a table, and this is a view");
    }
    Schema stored = target.table().stored();
    List<String> filled =
        insert.columns().isEmpty() ? stored.names() : NameLists.distinct(insert.columns());
    insert
        .columns()
        .forEach(
            column -> NameLists.resolve((SqlIdentifier) column, "stored column", stored.names()));
    Relation rows = query(insert.query()).rows();
    if (rows.width() != filled.size()) {
      throw Refusal.invalid(
          insert.table(),
          "INSERT fills the columns ("
              + String.join(", ", filled)
              + ") but the query gives "
              + rows.plan().schema());
    }
    List<Expression> given = rows.columns();
    List<Expression> values = new ArrayList<>();
    for (Field field : stored.fields()) {
      int source = NameLists.indexOf(field.name(), filled);
      Expression value =
          Conversions.assign(
              source < 0 ? Conversions.NULL : given.get(source), field, insert.query());
      values.add(
          target.table().notNull().contains(values.size())
              ? Expression.call(
                  ScalarFunction.NOT_NULL, field.type(), value, Literals.text(field.name()))
              : value);
    }
    return new Statement.Insert(target.table(), rows.project(values, stored.names()).plan());
  }
}
