package dev.strum.engine.sql;

import static java.util.stream.Collectors.joining;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.syntax.DataTypes;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import dev.strum.engine.stream.StreamOptions;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Binds the statements that make, change and drop streams, and notes what each leaves. */
final class StreamBinder {
  private static final int MAX_QUERIES_LISTED = 10;

  private final Catalog catalog;
  private final KnownStreams streams;

  StreamBinder(Catalog catalog) {
    this.catalog = catalog;
    streams = catalog.streams();
  }

  Optional<Statement> create(Syntax.CreateTable syntax) {
    if (!catalog.isNew(syntax.name(), syntax.ifNotExists())) {
      return Optional.empty();
    }
    Table stream = new TableBinder(syntax).bind();
    Refusal.check(syntax.name().getParserPosition(), () -> StreamOptions.check(stream));
    streams.put(stream);
    return Optional.of(new Statement.CreateStream(stream, syntax.ifNotExists()));
  }

  Statement advance(Syntax.Advance syntax) {
    Table stream = get(syntax.stream());
    checkWritable(stream, syntax.stream());
    if (stream.eventTime().isEmpty()) {
      throw Refusal.invalid(
          syntax.stream(), "the stream " + Refusal.quote(stream.name()) + " declares no WATERMARK");
    }
    return new Statement.Advance(stream, microsOf(syntax.time(), stream, "ADVANCE"));
  }

  Statement recompute(Syntax.Recompute syntax) {
    Flow flow = flow(syntax.query());
    Table result = streams.find(flow.target()).orElseThrow();
    if (flow.isInsert()) {
      throw Refusal.invalid(
          syntax.query(),
          "RECOMPUTE needs a query that CREATE STREAM ... AS has made, whose result is all its own");
    }
    if (result.eventTime().isEmpty()) {
      throw Refusal.invalid(
              syntax.query(),
              "the rows of "
                  + Refusal.quote(result.name())
                  + " have no event time to choose them by")
          .advise(
              "A query with windows has one if it selects window_start, window_end or window_time");
    }
    long from = microsOf(syntax.from(), result, "RECOMPUTE");
    long to = microsOf(syntax.to(), result, "RECOMPUTE");
    if (from >= to) {
      throw Refusal.invalid(syntax.to(), "the time after TO must be later than that after FROM");
    }
    return new Statement.Recompute(flow.query(), from, to);
  }

  /** A time as one of a stream's event times. */
  private static long microsOf(SqlNode node, Table stream, String verb) {
    Type timeType = stream.schema().field(stream.eventTime().orElseThrow().column()).type();
    Expression time =
        Conversions.convert(
            new ExpressionBinder(new Scope(List.of())::resolve).bind(node),
            Type.timestamp(Type.MAX_TIMESTAMP_PRECISION).shownIn(timeType.zone()),
            node);
    if (!(Literals.evaluate(time, node).value() instanceof LocalDateTime value)) {
      throw Refusal.invalid(node, verb + " needs a time, and this is NULL");
    }
    return Values.toMicros(value);
  }

  Optional<Statement> addColumn(Syntax.AddColumn syntax) {
    Table stream = get(syntax.stream());
    SqlIdentifier name = syntax.column().name();
    if (!(syntax.column() instanceof Syntax.StoredColumn column)) {
      throw Refusal.unsupported(name, "adding a computed column").advise("A view can compute it");
    }
    TableBinder.refuseHidden(name.getSimple(), name);
    TableBinder.refuseMetadata(column);
    if (NameLists.indexOf(name.getSimple(), stream.schema().names()) >= 0) {
      if (syntax.ifNotExists()) {
        return Optional.empty();
      }
      throw Refusal.invalid(
          name,
          Refusal.quote(stream.name())
              + " already has a column "
              + Refusal.quote(name.getSimple()));
    }
    if (column.notNull()) {
      throw Refusal.invalid(name, "an added column cannot be NOT NULL, since older rows lack it");
    }
    if (StreamOptions.of(stream).owner().isPresent()) {
      throw Refusal.invalid(
              syntax.stream(),
              "the columns of " + Refusal.quote(stream.name()) + " are those of its query")
          .advise("CREATE OR REPLACE STREAM can add one");
    }
    Field field = new Field(name.getSimple(), DataTypes.of(column.type()));
    change(stream, stream.withColumn(field), syntax.stream());
    return Optional.of(new Statement.AddColumn(stream, field));
  }

  Statement setOptions(Syntax.SetOptions syntax) {
    Table stream = get(syntax.stream());
    change(stream, stream.withOptions(syntax.options()), syntax.stream());
    return new Statement.SetOptions(stream, syntax.options());
  }

  Statement dropStream(SqlIdentifier name) {
    Table stream = get(name);
    StreamOptions.of(stream)
        .owner()
        .filter(owner -> !owner.equalsIgnoreCase(stream.name()))
        .flatMap(streams::flow)
        .ifPresent(
            owner -> {
              throw Refusal.invalid(
                  name,
                  Refusal.quote(stream.name())
                      + " goes when its query "
                      + Refusal.quote(owner.query())
                      + " does");
            });
    checkUnused(stream.name(), name);
    streams.remove(stream.name());
    if (StreamOptions.of(stream).owner().isPresent()) {
      streams.flow(stream.name()).ifPresent(streams::stop);
    }
    return new Statement.DropStream(stream);
  }

  Optional<Statement> dropQuery(Syntax.Drop drop) {
    if (drop.ifExists() && streams.flow(drop.name().getSimple()).isEmpty()) {
      return Optional.empty();
    }
    Flow flow = flow(drop.name());
    if (!flow.isInsert()) {
      throw Refusal.invalid(
              drop.name(), "the query " + Refusal.quote(flow.query()) + " owns its result")
          .advise("DROP STREAM ends the query and frees those rows");
    }
    if (flow.target().equals(flow.query())) {
      checkUnused(flow.target(), drop.name());
    }
    streams.stop(flow);
    return Optional.of(new Statement.DropQuery(flow.query()));
  }

  Flow flow(SqlIdentifier query) {
    return streams
        .flow(query.getSimple())
        .orElseThrow(
            () ->
                Refusal.unknown(
                    query,
                    "query",
                    query.getSimple(),
                    inSight(streams.flows()).stream().map(Flow::query).toList()));
  }

  /** Refuses a stream whose rows and time are not a client's to give. */
  static void checkWritable(Table stream, SqlIdentifier name) {
    refuseRejects(stream, name);
    if (StreamOptions.of(stream).owner().isPresent()) {
      throw Refusal.invalid(
          name,
          Refusal.quote(stream.name()) + " is a query's result, and only that query writes to it");
    }
  }

  private static void refuseRejects(Table stream, SqlIdentifier name) {
    if (KnownStreams.isRejects(stream.name())) {
      throw Refusal.invalid(
          name, Refusal.quote(stream.name()) + " holds a stream's bad rows, and can only be read");
    }
  }

  private Table get(SqlIdentifier name) {
    Namespace.Entry entry =
        catalog
            .find(name)
            .orElseThrow(() -> Refusal.unknown(name, "stream", name.getSimple(), streams.names()));
    if (!(entry instanceof Namespace.DeclaredTable declared && declared.table().isStream())) {
      throw Refusal.invalid(name, Refusal.quote(name.getSimple()) + " is not a stream");
    }
    refuseRejects(declared.table(), name);
    return declared.table();
  }

  private void change(Table before, Table after, SqlIdentifier name) {
    Refusal.check(name.getParserPosition(), () -> StreamOptions.checkChange(before, after));
    streams.put(after);
  }

  private void checkUnused(String stream, SqlIdentifier place) {
    refuseUse(stream, "read", flow -> flow.reads(stream), place);
    refuseUse(stream, "written", flow -> flow.feeds(stream), place);
  }

  private void refuseUse(String stream, String how, Predicate<Flow> uses, SqlIdentifier place) {
    List<Flow> users = streams.flows().stream().filter(uses).toList();
    if (!users.isEmpty()) {
      List<Flow> named = inSight(users);
      String drops =
          named.stream()
              .limit(MAX_QUERIES_LISTED)
              .map(flow -> (flow.isInsert() ? "DROP QUERY " : "DROP STREAM ") + flow.query())
              .collect(
                  joining(
                      ", ",
                      "",
                      users.size() > Math.min(named.size(), MAX_QUERIES_LISTED) ? ", ..." : ""));
      throw Refusal.invalid(
              place,
              "the stream %s is being %s by %s"
                  .formatted(
                      Refusal.quote(stream),
                      how,
                      users.size() == 1 ? "a query" : users.size() + " queries"))
          .advise(named.isEmpty() ? "Ask an administrator" : "First " + drops);
    }
  }

  /** The queries that an error may name, which are those whose results the client knows of. */
  private List<Flow> inSight(List<Flow> flows) {
    Set<String> known = streams.names();
    return flows.stream().filter(flow -> known.contains(flow.target())).toList();
  }
}
