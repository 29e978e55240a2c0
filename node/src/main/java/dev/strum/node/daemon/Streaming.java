package dev.strum.node.daemon;

import dev.strum.engine.session.Engine;
import dev.strum.engine.session.show.Roster;
import dev.strum.engine.spill.RocksColdStore;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Memory;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.store.RocksStore;
import dev.strum.pubsub.Broker;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.site.Site;
import java.io.IOException;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.LongSupplier;

/** The disk and threads under a node's streams and queries. It must outlive the ring's thread. */
final class Streaming implements AutoCloseable {
  private final ExecutorService workers = Threads.oneACore("strum-worker");
  private final RocksColdStore coldStore;
  private final RocksStore store;

  Streaming(DataFolder folder) {
    try {
      coldStore = RocksColdStore.in(folder.spilledState());
    } catch (IOException failure) {
      throw folder.refusal("has spilled state that cannot be removed: " + failure.getMessage());
    }
    try {
      store = RocksStore.open(DataFolder.guarded(folder.logs()));
    } catch (IOException failure) {
      throw folder.refusal("has logs that cannot be opened: " + failure.getMessage());
    }
  }

  /** The ring's time, or the machine's until that is known. */
  static LongSupplier nowMicros(RingClock clock) {
    return () ->
        clock.nowMicros().orElseGet(() -> Instant.EPOCH.until(Instant.now(), ChronoUnit.MICROS));
  }

  ReplicatedLogs startLogs(Site site) {
    return ReplicatedLogs.start(site, store);
  }

  Engine startEngine(
      Site site, ReplicatedLogs logs, NodeOptions options, Roster roster, Broker broker) {
    int parallelism = Math.min(Threads.CORES, KeyGroups.COUNT);
    return Engine.start(
        site,
        logs,
        workers,
        Memory.shareOfNodeHeap(coldStore),
        parallelism,
        options.fileFolders(),
        options.tags(),
        roster,
        Optional.of(broker));
  }

  @Override
  public void close() {
    workers.shutdownNow();
    store.close();
    coldStore.close();
  }
}
