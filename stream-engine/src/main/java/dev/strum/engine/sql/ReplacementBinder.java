package dev.strum.engine.sql;

import dev.strum.columns.Schema;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.stream.StreamOptions;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlIdentifier;

/** Binds CREATE OR REPLACE STREAM, whose result must stay what its readers take it for. */
record ReplacementBinder(Catalog catalog, SqlIdentifier name) {
  private static final String ADVICE =
      "A new version may only add columns after the last. Otherwise give it another name, or DROP this one first";

  /** Whether there is a query to replace. If not, the statement is a plain CREATE. */
  boolean hasQuery() {
    if (catalog.find(name).isEmpty()) {
      return false;
    }
    Optional<Table> owned =
        catalog.get(name) instanceof Namespace.DeclaredTable found && found.table().isStream()
            ? Optional.of(found.table())
                .filter(
                    stream ->
                        StreamOptions.of(stream)
                            .owner()
                            .filter(stream.name()::equalsIgnoreCase)
                            .isPresent())
            : Optional.empty();
    Optional<Flow> flow = catalog.streams().flow(name.getSimple());
    if (owned.isEmpty() || flow.filter(Flow::isInsert).isPresent()) {
      throw Refusal.invalid(
          name, quoted() + " was not made by CREATE STREAM ... AS, so it cannot be replaced");
    }
    return flow.isPresent();
  }

  Statement bind(Statement.StartQuery version) {
    KnownStreams streams = catalog.streams();
    Table old = streams.find(name.getSimple()).orElseThrow();
    Set<String> read = Flow.streamsOf(version.plan().tables());
    if (read.isEmpty()) {
      throw Refusal.invalid(
          name, "a new version must read a stream, to have a place at which to take over");
    }
    if (version.plan().tables().stream().anyMatch(streams.surroundings()::isRemote)) {
      throw Refusal.invalid(name, "a new version cannot take over in the messages of a broker")
          .advise("Copy them to a stream with a query of their own, and read that");
    }
    if (Flow.upstream(read, streams.flows()).contains(old.name())) {
      throw Refusal.invalid(
          name, "the rows that this query writes to " + quoted() + " would come back to it");
    }
    checkColumns(old, version.target());
    Refusal.check(
        name.getParserPosition(), () -> streams.put(StreamOptions.replaced(old, version.target())));
    streams.start(new Flow(old.name(), version.sql(), version.plan().tables(), old.name(), false));
    return new Statement.ReplaceQuery(version);
  }

  private void checkColumns(Table old, Table next) {
    if (old.isChangelog() != next.isChangelog()) {
      throw breaksReaders(old.isChangelog() ? "has no updating result" : "has an updating result");
    }
    for (int column = 0; column < old.stored().size(); column++) {
      Schema.Field was = old.stored().field(column);
      if (column == next.stored().size()) {
        throw breaksReaders("lacks the column " + describe(was));
      }
      Schema.Field is = next.stored().field(column);
      if (!is.name().equalsIgnoreCase(was.name()) || !is.type().equals(was.type())) {
        throw breaksReaders("has %s in place of %s".formatted(describe(is), describe(was)));
      }
    }
    if (old.eventTime().isPresent() && !timesOf(next).containsAll(timesOf(old))) {
      int lost =
          timesOf(old).stream()
              .filter(time -> !timesOf(next).contains(time))
              .findFirst()
              .orElseThrow();
      throw breaksReaders(
          "does not have %s as its event time"
              .formatted(Refusal.quote(old.schema().field(lost).name())));
    }
  }

  /** The columns that a result's watermark speaks for. */
  private static List<Integer> timesOf(Table result) {
    return result.eventTime().stream()
        .flatMap(time -> Stream.concat(Stream.of(time.column()), time.laterColumns().stream()))
        .toList();
  }

  private Refusal breaksReaders(String how) {
    return Refusal.invalid(
            name,
            "the new version of %s %s, which would break its readers".formatted(quoted(), how))
        .advise(ADVICE);
  }

  private static String describe(Schema.Field column) {
    return Refusal.quote(column.name()) + " " + column.type();
  }

  private String quoted() {
    return Refusal.quote(name.getSimple());
  }
}
