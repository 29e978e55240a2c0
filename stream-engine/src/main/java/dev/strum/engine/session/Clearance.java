package dev.strum.engine.session;

import static dev.strum.engine.rights.Grant.Action.ADMIN;
import static dev.strum.engine.rights.Grant.Action.INGEST;
import static dev.strum.engine.rights.Grant.Action.QUERY;
import static dev.strum.engine.rights.Grant.Action.SUBSCRIBE;
import static dev.strum.engine.rights.Grant.Kind.STREAM;
import static dev.strum.engine.rights.Grant.Kind.TOPIC;
import static java.util.stream.Collectors.toSet;

import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.sql.Flow;
import dev.strum.engine.sql.Surroundings;
import dev.strum.engine.stream.StreamOptions;
import java.util.List;
import java.util.Set;

/** What each statement asks of a client's rights. One that is not named here asks for them all. */
record Clearance(Rights rights, Surroundings ring) {
  private static final Grant WATCHING = Grant.onRing(QUERY);

  /** The others reach the node's files, or any host that it can. */
  private static final Set<String> HARMLESS_CONNECTORS =
      Set.of("simulator", "datagen", "blackhole");

  /** For an outside table, as it is declared. */
  static void checkTable(Rights rights, Table table) {
    if (!HARMLESS_CONNECTORS.contains(table.options().getOrDefault("connector", ""))) {
      rights.require(Grant.ALL);
    }
  }

  /** Throws unless the statement may run. */
  void check(Statement statement) {
    if (rights.allows(Grant.ALL)) {
      return;
    }
    if (statement instanceof Statement.Select select) {
      read(select.plan().tables());
    } else if (statement instanceof Statement.Insert insert) {
      read(insert.plan().tables());
      if (insert.table().isStream()) {
        rights.require(INGEST, STREAM, insert.table().name());
      }
    } else if (statement instanceof Statement.Explain explain) {
      check(explain.statement());
    } else if (statement instanceof Statement.CreateStream create) {
      define(create.stream());
    } else if (statement instanceof Statement.SetOptions change) {
      define(change.stream().withOptions(change.options()));
    } else if (statement instanceof Statement.StartQuery query) {
      read(query.plan().tables());
      manage(query.target().name());
    } else if (statement instanceof Statement.ReplaceQuery replace) {
      check(replace.version());
    } else if (statement instanceof Statement.Advance advance) {
      manage(advance.stream().name());
    } else if (statement instanceof Statement.AddColumn change) {
      // A new column would take more from the messages of its topic.
      define(change.stream());
    } else if (statement instanceof Statement.DropStream drop) {
      manage(Flow.principalOf(drop.stream()));
    } else if (statement instanceof Statement.DropQuery drop) {
      manage(targetOf(drop.name()));
    } else if (statement instanceof Statement.Recompute recompute) {
      manage(targetOf(recompute.query()));
      // It takes in rows that the query itself has left out.
      ring.findFlow(recompute.query()).ifPresent(flow -> read(flow.inputs()));
    } else if (statement instanceof Statement.MoveTasks move) {
      manage(targetOf(move.query()));
    } else if (statement instanceof Statement.SetTopicMode mode) {
      rights.require(ADMIN, TOPIC, mode.topic());
    } else if (statement instanceof Statement.ShowTasks show) {
      watch(show.query());
    } else if (statement instanceof Statement.ShowEvents show) {
      show.query().ifPresentOrElse(this::watch, () -> rights.require(WATCHING));
    } else if (statement instanceof Statement.Show show) {
      if (!isByName(show)) {
        rights.require(WATCHING);
      }
    } else if (!(statement instanceof Statement.Set
        || statement instanceof Statement.Tell
        || statement instanceof Statement.Describe)) {
      rights.require(Grant.ALL);
    }
  }

  /** Of the streams or queries that are listed, those that the client has to do with. */
  Plan.Constant narrow(Statement.Show show, Plan.Constant listing) {
    if (!isByName(show) || rights.allows(WATCHING)) {
      return listing;
    }
    Set<String> known =
        show.subject() == Statement.Subject.STREAMS
            ? ring.streams().stream().map(Table::name).collect(toSet())
            : ring.flows().stream()
                .filter(flow -> rights.knows(STREAM, flow.target()))
                .map(Flow::query)
                .collect(toSet());
    return new Plan.Constant(
        listing.schema(),
        listing.rows().stream().filter(row -> known.contains(String.valueOf(row.get(0)))).toList());
  }

  private static boolean isByName(Statement.Show show) {
    return show.subject() == Statement.Subject.STREAMS
        || show.subject() == Statement.Subject.QUERIES;
  }

  private void read(List<Table> tables) {
    for (Table table : tables) {
      if (table.isStream()) {
        rights.require(QUERY, STREAM, Flow.principalOf(table));
      } else {
        checkTable(rights, table);
      }
    }
  }

  /** A stream with a topic reads that topic's messages. */
  private void define(Table stream) {
    manage(Flow.principalOf(stream));
    StreamOptions.topicOf(stream)
        .ifPresent(filter -> rights.require(SUBSCRIBE, TOPIC, filter.toString()));
  }

  private void manage(String stream) {
    rights.require(ADMIN, STREAM, stream);
  }

  private void watch(String query) {
    if (!rights.knows(STREAM, targetOf(query))) {
      throw rights.refusal(WATCHING);
    }
  }

  /** Rights to a query are those to the stream that it writes. */
  private String targetOf(String query) {
    return ring.findFlow(query).map(Flow::target).orElse(query);
  }
}
