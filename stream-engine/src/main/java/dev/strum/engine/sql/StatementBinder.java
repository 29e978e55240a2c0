package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.WallClock;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.connector.Secrets;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Changes;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.function.JavaFunctions;
import dev.strum.engine.sql.query.QueryBinder;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.QueryClock;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.value.Context;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;
import org.jspecify.annotations.Nullable;

/** Gives statements their meaning: declarations change the catalog, and the rest become plans. */
final class StatementBinder {
  private final Catalog catalog;
  private final Surroundings surroundings;
  private final Consumer<Table> checkTable;
  private final Consumer<Statement.Set> checkSetting;
  private final Supplier<String> text;
  private final StreamBinder streams;
  private final LastingQueryBinder lasting;

  /** Takes the text of the statement that it is to bind. */
  StatementBinder(
      Catalog catalog,
      Consumer<Table> checkTable,
      Consumer<Statement.Set> checkSetting,
      Supplier<String> text) {
    this.text = text;
    this.catalog = catalog;
    this.checkTable = checkTable;
    this.checkSetting = checkSetting;
    surroundings = catalog.streams().surroundings();
    streams = new StreamBinder(catalog);
    lasting = new LastingQueryBinder(catalog, checkSetting);
  }

  /** What there is to run, if anything. */
  Optional<Statement> bind(Syntax syntax) {
    if (syntax instanceof Syntax.CreateFunction create) {
      catalog.change(JavaFunctions.create(create, catalog.context()));
      return Optional.empty();
    }
    if (syntax instanceof Syntax.DropFunction drop) {
      catalog.change(JavaFunctions.drop(drop, catalog.context()));
      return Optional.empty();
    }
    return catalog.context().at(Instant.now()).around(() -> bindInContext(syntax));
  }

  private Optional<Statement> bindInContext(Syntax syntax) {
    if (syntax instanceof Syntax.Explain explain) {
      return Optional.of(new Statement.Explain(plan(explain.statement())));
    } else if (syntax instanceof Syntax.Select) {
      return Optional.of(plan(syntax));
    } else if (syntax instanceof Syntax.Insert insert) {
      return Optional.of(started(plan(syntax), insert.table(), true));
    } else if (syntax instanceof Syntax.CreateStreamAs create) {
      return lasting.isNew(create)
          ? Optional.of(started(plan(syntax), create.name(), false))
          : Optional.empty();
    } else if (syntax instanceof Syntax.ReplaceStreamAs replace) {
      Syntax.CreateStreamAs version = replace.version();
      ReplacementBinder binder = new ReplacementBinder(catalog, version.name());
      return binder.hasQuery()
          ? Optional.of(binder.bind((Statement.StartQuery) plan(version)))
          : bind(version);
    } else if (syntax instanceof Syntax.Set set) {
      return Optional.of(set(set));
    } else if (syntax instanceof Syntax.CreateTable table) {
      return table.isStream() ? streams.create(table) : createTable(table);
    } else if (syntax instanceof Syntax.CreateTableAs create) {
      Schema selected = query(create.query()).rows().withUniqueNames().plan().schema();
      return createTable(Likeness.merge(create, selected));
    } else if (syntax instanceof Syntax.CreateLike like) {
      return bind(Likeness.merge(like, catalog.get(like.source())));
    } else if (syntax instanceof Syntax.CreateView view) {
      return createView(view);
    } else if (syntax instanceof Syntax.Drop drop) {
      return drop.kind() == Syntax.Kind.QUERY ? streams.dropQuery(drop) : drop(drop);
    } else if (syntax instanceof Syntax.Advance advance) {
      return Optional.of(streams.advance(advance));
    } else if (syntax instanceof Syntax.Recompute recompute) {
      return Optional.of(streams.recompute(recompute));
    } else if (syntax instanceof Syntax.AddColumn add) {
      return streams.addColumn(add);
    } else if (syntax instanceof Syntax.SetOptions set) {
      return Optional.of(streams.setOptions(set));
    } else if (syntax instanceof Syntax.SetTopicMode set) {
      return Optional.of(new Statement.SetTopicMode(set.topic(), set.mesh()));
    } else if (syntax instanceof Syntax.MoveTasks tasks) {
      return Optional.of(
          new Statement.MoveTasks(streams.flow(tasks.query()).query(), tasks.move()));
    }
    return Optional.of(inquiry(syntax));
  }

  /** Binds a statement that EXPLAIN takes, and changes nothing. */
  private Statement plan(Syntax syntax) {
    if (syntax instanceof Syntax.Insert insert) {
      return insert(insert);
    }
    return syntax instanceof Syntax.CreateStreamAs create
        ? lasting.createStream(create, rows(create.query()).withUniqueNames())
        : select(((Syntax.Select) syntax).query());
  }

  private Statement select(SqlNode query) {
    Relation rows = rows(query).withUniqueNames().shownInZone();
    Changes changes = rows.changes(catalog.streams()::ends, query);
    if (changes.isUpdating()) {
      ResultStream.refuseKinds(rows, query);
    }
    return new Statement.Select(changes.shown());
  }

  private Statement started(Statement statement, SqlIdentifier place, boolean isInsert) {
    if (statement instanceof Statement.StartQuery query) {
      lasting.start(query, place, isInsert);
    }
    return statement;
  }

  private Query query(SqlNode query) {
    return new QueryBinder(catalog, checkTable).bind(query);
  }

  /** The rows of a query that is to run. A view may have outlived a stream that it reads. */
  private Relation rows(SqlNode query) {
    Relation rows = query(query).rows();
    for (Table table : rows.plan().tables()) {
      if (table.isStream()
          && catalog.streams().find(table.name()).stream()
              .noneMatch(now -> now.streamId().equals(table.streamId()))) {
        throw Refusal.invalid(
                query,
                "a view here reads the stream %s, which was dropped after the view was declared"
                    .formatted(Refusal.quote(table.name())))
            .advise("Drop the view, and create it again");
      }
    }
    rows.waits().check(catalog.streams()::ends);
    return QueryClock.settle(rows, surroundings::isBounded, query);
  }

  private Statement insert(Syntax.Insert insert) {
    if (!(catalog.get(insert.table()) instanceof Namespace.DeclaredTable target)) {
      throw Refusal.invalid(insert.table(), "INSERT needs a table, and this is a view");
    }
    Table table = target.table().asWritten();
    if (table.isStream()) {
      StreamBinder.checkWritable(table, insert.table());
    }
    InsertBinder binder = new InsertBinder(insert, table, rows(insert.query()));
    Relation rows = binder.rows();
    List<Table> live =
        rows.plan().tables().stream().filter(input -> !surroundings.isBounded(input)).toList();
    if (table.isStream() && !live.isEmpty()) {
      return lasting.insert(insert, table, rows, binder.time());
    }
    boolean mayLast =
        live.stream()
            .anyMatch(
                input ->
                    input.isStream()
                        || surroundings.isRemote(input)
                        || surroundings.isRemote(table));
    if (mayLast && exportsTo(table, insert.table())) {
      return lasting.export(insert, table, rows);
    }
    Changes changes = rows.changes(catalog.streams()::ends, insert.query());
    return new Statement.Insert(
        table, InsertBinder.fitted(changes, insert, table, surroundings).shown());
  }

  private boolean exportsTo(Table table, SqlIdentifier name) {
    try {
      return surroundings.exportsTo(table);
    } catch (UserException error) {
      throw Refusal.of(error, name);
    }
  }

  private Statement set(Syntax.Set syntax) {
    Statement.Set set = new Statement.Set(syntax.key(), syntax.value());
    Refusal.check(syntax.place(), () -> checkSetting.accept(set));
    if (set.key().equalsIgnoreCase(Statement.Set.TIME_ZONE)) {
      Refusal.check(
          syntax.place(),
          () -> catalog.change(catalog.context().in(WallClock.zoneNamed(set.value()))));
    }
    return set;
  }

  private Optional<Statement> createTable(Syntax.CreateTable syntax) {
    if (catalog.isNew(syntax.name(), syntax.ifNotExists())) {
      Table table = new TableBinder(syntax).bind();
      Refusal.check(syntax.name().getParserPosition(), () -> checkTable.accept(table));
      catalog.declare(syntax.name(), text, new Namespace.DeclaredTable(table, Optional.of(syntax)));
    }
    return Optional.empty();
  }

  private Optional<Statement> createView(Syntax.CreateView view) {
    if (catalog.isNew(view.name(), view.ifNotExists())) {
      Context context = Context.current();
      Catalog before = catalog.copy();
      Supplier<Query> bind =
          () -> new QueryBinder(before, checkTable).bind(view.query()).renamed(view.columns());
      Map<ZoneId, Query> byZone = new HashMap<>(Map.of(context.zone(), bind.get()));
      catalog.declare(
          view.name(),
          text,
          new Namespace.View(
              zone -> byZone.computeIfAbsent(zone, other -> context.in(other).around(bind))));
    }
    return Optional.empty();
  }

  private Optional<Statement> drop(Syntax.Drop drop) {
    SqlIdentifier name = drop.name();
    boolean isMissing = catalog.find(name).isEmpty();
    if (isMissing && drop.ifExists()) {
      return Optional.empty();
    }
    Syntax.Kind kind =
        isMissing && drop.kind() == Syntax.Kind.STREAM ? drop.kind() : kindOf(catalog.get(name));
    if (kind != drop.kind()) {
      throw Refusal.invalid(name, Refusal.quote(name.getSimple()) + " is a " + word(kind))
          .advise("Use DROP " + kind);
    }
    if (kind == Syntax.Kind.STREAM) {
      return Optional.of(streams.dropStream(name));
    }
    catalog.remove(name);
    return Optional.empty();
  }

  private Statement inquiry(Syntax syntax) {
    if (syntax instanceof Syntax.Show show) {
      return new Statement.Show(show.subject());
    }
    if (syntax instanceof Syntax.ShowFunctions show) {
      return new Statement.Tell(JavaFunctions.list(show.withBuiltIn()));
    }
    if (syntax instanceof Syntax.ShowCreate show) {
      return new Statement.Tell(
          new Plan.Constant(
              Schema.of(new Field("result", Type.STRING)),
              List.of(List.of(Secrets.maskScript(catalog.declaration(show.name()))))));
    }
    if (syntax instanceof Syntax.ShowEvents events) {
      return new Statement.ShowEvents(events.query().map(name -> streams.flow(name).query()));
    }
    if (syntax instanceof Syntax.ShowTasks tasks) {
      return new Statement.ShowTasks(streams.flow(tasks.query()).query());
    }
    if (syntax instanceof Syntax.ShowTables show) {
      return new Statement.Tell(tables(show.onlyViews()));
    }
    Syntax.Describe describe = (Syntax.Describe) syntax;
    Namespace.Entry entry = catalog.get(describe.name());
    if (entry instanceof Namespace.DeclaredTable declared) {
      return new Statement.Describe(declared.table());
    }
    Schema schema = entry.read(describe.name()).schema();
    return new Statement.Describe(plainTable(describe.name(), schema));
  }

  /** One whose columns are all stored, with no event time. */
  private static Table plainTable(SqlIdentifier name, Schema schema) {
    List<Expression> columns =
        Scope.of("", schema, 0).columns().stream().map(Scope.Column::value).toList();
    return new Table(
        name.getSimple(), schema, List.of(), schema, columns, Optional.empty(), Map.of());
  }

  private Plan.Constant tables(boolean onlyViews) {
    Map<String, Syntax.Kind> kinds = new TreeMap<>(String.CASE_INSENSITIVE_ORDER);
    catalog.streams().names().forEach(name -> kinds.put(name, Syntax.Kind.STREAM));
    catalog.declared().forEach((name, entry) -> kinds.put(name, kindOf(entry)));
    kinds.values().removeIf(kind -> onlyViews && kind != Syntax.Kind.VIEW);
    List<List<@Nullable Object>> rows = new ArrayList<>();
    kinds.forEach((name, kind) -> rows.add(List.of(name, word(kind))));
    return new Plan.Constant(
        Schema.of(new Field("name", Type.STRING), new Field("kind", Type.STRING)), rows);
  }

  private static Syntax.Kind kindOf(Namespace.Entry entry) {
    if (entry instanceof Namespace.DeclaredTable declared) {
      return declared.table().isStream() ? Syntax.Kind.STREAM : Syntax.Kind.TABLE;
    }
    return Syntax.Kind.VIEW;
  }

  private static String word(Syntax.Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
