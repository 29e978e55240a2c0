package dev.strum.benchmarks.scale;

import dev.strum.engine.coordinator.RingQueries;
import dev.strum.engine.dispatch.Abilities;
import dev.strum.engine.dispatch.Dispatcher;
import dev.strum.engine.query.Queries;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.lasting.Definitions;
import dev.strum.engine.session.lasting.Exports;
import dev.strum.engine.state.Memory;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.ring.RingStreams;
import dev.strum.engine.topic.Junction;
import dev.strum.engine.topic.ResultTopics;
import dev.strum.engine.worker.Workshop;
import dev.strum.log.Logs;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.store.MemoryStore;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.broker.RingBroker;
import dev.strum.ring.Calls;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.election.Algorithm;
import dev.strum.ring.election.Elections;
import dev.strum.ring.simulation.SimulatedChord;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.site.Detours;
import dev.strum.ring.site.Site;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** A node's protocols, put together as in a real one, all on the simulated host's thread. */
record WholeNode(Streams streams, Queries queries, Definitions definitions, Broker broker) {
  static final int CORES = 2;

  private static final long DISK_BYTES = 1L << 40;

  static WholeNode start(SimulatedHost host, Catalog catalog, Traffic traffic) {
    ChordNode chord = SimulatedChord.start(host);
    Calls calls = new Detours(host, traffic.counting(host.self(), host.calls()), chord);
    Elections elections = new Elections(host, catalog, Vicinity.on(host, chord), Algorithm.BULLY);
    RingClock.start(host, chord, elections);
    Site site = new Site(host, calls, chord, catalog, elections, host.simulation()::nowMicros);

    Logs logs = ReplicatedLogs.start(site, new MemoryStore(DISK_BYTES));
    Broker broker = new RingBroker(site, logs, host);
    Streams streams = RingStreams.start(site, logs, host);
    Memory memory = Memory.unlimited();
    var outside = new OutsideTables(Map.of());
    var abilities =
        new Abilities(
            Abilities.Tags.of(List.of()), outside::check, CORES, memory.budget(), () -> 1);
    var exports = new Exports(site, streams, outside);
    Queries queries =
        RingQueries.start(
            new Workshop(
                site,
                logs,
                streams,
                outside::connectorOf,
                host,
                memory,
                Dispatcher.start(site, abilities, host),
                new ResultTopics(broker),
                exports));
    var junction = new Junction(site, streams, host, Optional.of(broker));
    return new WholeNode(
        streams, queries, new Definitions(site, streams, queries, exports, junction), broker);
  }
}
