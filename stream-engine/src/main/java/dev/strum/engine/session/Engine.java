package dev.strum.engine.session;

import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.coordinator.RingQueries;
import dev.strum.engine.dispatch.Abilities;
import dev.strum.engine.dispatch.Abilities.Tags;
import dev.strum.engine.dispatch.Dispatcher;
import dev.strum.engine.dispatch.SelfTest;
import dev.strum.engine.query.Audience;
import dev.strum.engine.query.Queries;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.lasting.Definitions;
import dev.strum.engine.session.lasting.Exports;
import dev.strum.engine.session.show.Listings;
import dev.strum.engine.session.show.Roster;
import dev.strum.engine.state.Memory;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.ring.RingStreams;
import dev.strum.engine.topic.Junction;
import dev.strum.engine.topic.ResultTopics;
import dev.strum.engine.worker.Workshop;
import dev.strum.log.Logs;
import dev.strum.pubsub.Broker;
import dev.strum.ring.site.Site;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/** A node's streams and lasting queries, and the sessions that use them. Any thread may call. */
public final class Engine implements AutoCloseable {
  private final Site site;
  private final int parallelism;
  private final OutsideTables outside;
  private final Memory memory;
  private final Streams streams;
  private final Dispatcher dispatcher;
  private final Queries queries;
  private final Exports exports;
  private final Definitions definitions;
  private final Listings listings;
  private final Floor floor = new Floor();

  Engine(
      Site site,
      Logs logs,
      Executor workers,
      Memory memory,
      int parallelism,
      OutsideTables outside,
      Tags tags,
      Roster roster,
      Optional<Broker> broker) {
    this.memory = memory;
    this.site = site;
    this.parallelism = parallelism;
    this.outside = outside;
    streams = RingStreams.start(site, logs, workers);
    dispatcher =
        Dispatcher.start(
            site,
            new Abilities(
                tags,
                outside::check,
                parallelism,
                memory.budget(),
                new SelfTest(site.host()::elapsedNanos)),
            workers);
    Junction junction = new Junction(site, streams, workers, broker);
    Audience audience = broker.<Audience>map(ResultTopics::new).orElse(Audience.NONE);
    exports = new Exports(site, streams, outside);
    exports.serve();
    queries =
        RingQueries.start(
            new Workshop(
                site,
                logs,
                streams,
                outside::connectorOf,
                workers,
                memory,
                dispatcher,
                audience,
                exports));
    definitions = new Definitions(site, streams, queries, exports, junction);
    listings = new Listings(roster, streams, queries, dispatcher, exports, junction);
  }

  /**
   * Starts to serve streams and queries. They stop with the site's host and the workers.
   *
   * @param workers run the tasks of lasting queries, which never block
   * @param memory holds the state of all queries and sessions
   * @param parallelism how many tasks share a stage of a session's statement, until SET says
   * @param folders the only ones in which SQL may read and write files. With none, the engine has
   *     no thread of its own
   * @param tags what the node has, of the things that queries may require
   * @param broker gives streams their messages, and takes the results of queries
   */
  public static Engine start(
      Site site,
      Logs logs,
      Executor workers,
      Memory memory,
      int parallelism,
      List<Path> folders,
      List<String> tags,
      Roster roster,
      Optional<Broker> broker) {
    OutsideTables outside = new OutsideTables(Connectors.confinedTo(folders));
    Engine engine =
        new Engine(
            site, logs, workers, memory, parallelism, outside, Tags.of(tags), roster, broker);
    if (!folders.isEmpty()) {
      engine.exports.resume(engine.queries);
    }
    return engine;
  }

  public Streams streams() {
    return streams;
  }

  public Queries queries() {
    return queries;
  }

  /** A client's session. It holds nothing between scripts that needs to be freed. */
  public Session openSession(Rights rights) {
    return new Session(outside, memory, parallelism, Optional.of(this), rights);
  }

  /** Begins what follows from the streams and queries that a restore has put in the catalog. */
  public CompletableFuture<Void> takeUpRestored() {
    exports.resumeRestored(queries);
    return definitions.announceStreams();
  }

  /** Stops writing the results of lasting queries to outside tables. */
  @Override
  public void close() {
    exports.close();
  }

  Site site() {
    return site;
  }

  Definitions definitions() {
    return definitions;
  }

  Floor floor() {
    return floor;
  }

  Listings listings() {
    return listings;
  }
}
