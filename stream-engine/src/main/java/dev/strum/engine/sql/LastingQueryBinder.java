package dev.strum.engine.sql;

import dev.strum.columns.UserException.Category;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Stretch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Changes;
import dev.strum.engine.query.Shedding;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.syntax.Syntax;
import dev.strum.engine.stream.StreamOptions;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** Binds the statements that start a lasting query. */
final class LastingQueryBinder {
  private static final Set<String> SETTINGS =
      Set.of(
          "parallelism",
          "start",
          "idle-timeout",
          "state-ttl",
          "deadline",
          "requires",
          "on-overload",
          "auto-balance");
  private static final Set<String> STREAM_OPTIONS = Set.of("retention", "partitions", "key");
  private static final String LATENESS = "allowed-lateness";
  private static final long MAX_LATENESS_MICROS = TimeUnit.DAYS.toMicros(36_525);

  /** Rows wait in an export's stream until they are written, and need not be kept after. */
  private static final Map<String, String> EXPORT_OPTIONS = Map.of("retention", "1 h");

  private static final int MAX_CHARACTERS_OF_TARGET_IN_NAME = 100;

  private final Catalog catalog;
  private final Consumer<Statement.Set> checkSetting;

  LastingQueryBinder(Catalog catalog, Consumer<Statement.Set> checkSetting) {
    this.catalog = catalog;
    this.checkSetting = checkSetting;
  }

  /** Whether CREATE STREAM AS has anything to do, which it has if an earlier try was cut short. */
  boolean isNew(Syntax.CreateStreamAs syntax) {
    SqlIdentifier name = syntax.name();
    boolean hasQuery = catalog.streams().flow(name.getSimple()).isPresent();
    boolean isHalfMade =
        !hasQuery
            && catalog.find(name).orElse(null) instanceof Namespace.DeclaredTable found
            && found.table().isStream()
            && StreamOptions.of(found.table()).owner().isPresent();
    boolean isNew = isHalfMade || catalog.isNew(name, syntax.ifNotExists());
    if (isNew && hasQuery) {
      throw Refusal.invalid(
          name, "a query named " + Refusal.quote(name.getSimple()) + " already exists");
    }
    return isNew;
  }

  Statement.StartQuery createStream(Syntax.CreateStreamAs syntax, Relation rows) {
    SqlIdentifier name = syntax.name();
    List<Statement.Set> settings = new ArrayList<>();
    Map<String, String> options = new HashMap<>();
    for (Map.Entry<String, String> option : syntax.options().entrySet()) {
      String key = option.getKey();
      if (SETTINGS.contains(key)) {
        settings.add(new Statement.Set(key, option.getValue()));
      } else if (!key.equals(LATENESS)) {
        options.put(key, option.getValue());
      }
    }
    rows.names().forEach(column -> TableBinder.refuseHidden(column, syntax.query()));
    ResultStream.refuseKinds(rows, syntax.query());
    OptionalLong lateness = latenessOf(syntax);
    Changes changes = changesOf(rows, lateness, syntax.query());
    Table stream =
        changes.isUpdating()
            ? ResultStream.ofChanges(name.getSimple(), changes, rows.roles(), options)
            : ResultStream.of(name.getSimple(), rows, options);
    Set<String> known = new TreeSet<>(SETTINGS);
    known.addAll(STREAM_OPTIONS);
    known.add(LATENESS);
    Refusal.check(
        name.getParserPosition(),
        () -> {
          new TableOptions(stream).allowOnly(known);
          StreamOptions.check(stream);
          settings.forEach(checkSetting);
        });
    OptionalLong holdBack =
        stream
            .eventTime()
            .map(time -> ResultStream.holdBackMicros(rows.roles().get(time.column())))
            .orElse(OptionalLong.empty());
    return new Statement.StartQuery(
        stream.name(),
        syntax.text().get(),
        changes.shown(),
        StreamOptions.ownedBy(stream, stream.name()),
        holdBack,
        List.copyOf(settings),
        Optional.empty(),
        lateness.orElse(0),
        stream
            .eventTime()
            .map(time -> ResultStream.stretchOf(rows.roles().get(time.column())))
            .orElse(Stretch.INSTANT));
  }

  private static OptionalLong latenessOf(Syntax.CreateStreamAs syntax) {
    String value = syntax.options().getOrDefault(LATENESS, "none").strip();
    if (value.equalsIgnoreCase("none")) {
      return OptionalLong.empty();
    }
    return TableOptions.parseDurationMicros(value)
        .filter(micros -> micros % 1000 == 0 && micros <= MAX_LATENESS_MICROS)
        .map(OptionalLong::of)
        .orElseThrow(
            () ->
                new Refusal(
                    Category.BAD_OPTION,
                    syntax.name().getParserPosition(),
                    "'%s' must be a duration such as '2 h', in whole milliseconds and up to 100 years, not '%s'"
                        .formatted(LATENESS, value)));
  }

  /**
   * An INSERT into a stream.
   *
   * @param rows with the stream's stored columns
   * @param time the role of what fills its event time
   */
  Statement.StartQuery insert(Syntax.Insert syntax, Table stream, Relation rows, TimeRole time) {
    Set<String> read = Flow.streamsOf(rows.plan().tables());
    if (Flow.upstream(read, catalog.streams().flows()).contains(stream.name())) {
      throw Refusal.invalid(
          syntax.table(),
          "the rows that this query writes to "
              + Refusal.quote(stream.name())
              + " would come back to it");
    }
    return new Statement.StartQuery(
        freeName(stream),
        syntax.text().get(),
        fitted(rows, syntax, stream).plan(),
        stream,
        ResultStream.holdBackMicros(time),
        List.of(),
        Optional.empty(),
        0,
        Stretch.INSTANT);
  }

  /** An INSERT into an outside table, by way of a stream that the query owns. */
  Statement.StartQuery export(Syntax.Insert syntax, Table table, Relation rows) {
    String name = freeName(table);
    rows.names().forEach(column -> TableBinder.refuseHidden(column, syntax.table()));
    ResultStream.refuseKinds(rows, syntax.table());
    Changes changes = fitted(rows, syntax, table);
    List<TimeRole> untimed =
        rows.roles().stream().map(role -> role.lost("it is exported")).toList();
    return new Statement.StartQuery(
        name,
        syntax.text().get(),
        changes.shown(),
        StreamOptions.ownedBy(ResultStream.ofChanges(name, changes, untimed, EXPORT_OPTIONS), name),
        OptionalLong.empty(),
        List.of(),
        Optional.of(table),
        0,
        Stretch.INSTANT);
  }

  /** Makes a query known. An INSERT that is sent again, its answer lost, must not run twice. */
  void start(Statement.StartQuery query, SqlIdentifier place, boolean isInsert) {
    KnownStreams streams = catalog.streams();
    List<Table> inputs = query.plan().tables();
    for (Flow other : isInsert ? streams.flows() : List.<Flow>of()) {
      if (other.sql().equals(query.sql())
          && Flow.streamsOf(other.inputs()).equals(Flow.streamsOf(inputs))) {
        throw new Refusal(
            Category.INVALID_QUERY,
            place.getParserPosition(),
            "this statement already runs, as the query " + Refusal.quote(other.query()));
      }
    }
    streams.put(query.target());
    if (query.settings().stream()
        .anyMatch(set -> set.key().equals("on-overload") && set.value().equalsIgnoreCase("shed"))) {
      streams.put(Shedding.declareReports(query.name(), query.target()));
    }
    streams.start(new Flow(query.name(), query.sql(), inputs, query.target().name(), isInsert));
  }

  private Changes fitted(Relation rows, Syntax.Insert syntax, Table table) {
    return InsertBinder.fitted(
        changesOf(rows, OptionalLong.empty(), syntax.query()),
        syntax,
        table,
        catalog.streams().surroundings());
  }

  /** A lasting query follows its streams, even if a snapshot's script starts it. */
  private Changes changesOf(Relation rows, OptionalLong latenessMicros, SqlNode query) {
    Surroundings surroundings = catalog.streams().surroundings();
    Changes changes =
        rows.changes(
            table -> !table.isStream() && surroundings.isBounded(table), latenessMicros, query);
    if (changes.plan().has(Plan.Limit.class)) {
      throw Refusal.unsupported(query, "LIMIT or OFFSET in a lasting query");
    }
    if (changes.plan().has(Plan.Order.class)) {
      throw Refusal.unsupported(query, "ORDER BY in a lasting query");
    }
    return changes;
  }

  private String freeName(Table target) {
    String word = target.name().replaceAll("\\W", "_");
    String stem =
        "insert_" + word.substring(0, Math.min(word.length(), MAX_CHARACTERS_OF_TARGET_IN_NAME));
    KnownStreams streams = catalog.streams();
    for (int number = 1; ; number++) {
      String name = stem + "_" + number;
      if (streams.flow(name).isEmpty() && streams.find(name).isEmpty()) {
        return name;
      }
    }
  }
}
