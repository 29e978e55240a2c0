package dev.strum.node.daemon;

import dev.strum.engine.session.Engine;
import dev.strum.engine.state.KeyGroups;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.store.RocksStore;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.site.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The disk and threads under a node's streams and queries. It must outlive the ring's thread. */
final class Streaming implements AutoCloseable {
  /** What runs on them. */
  record Started(ReplicatedLogs logs, Engine engine) {}

  private final ExecutorService workers = Threads.oneACore("strum-worker");
  private final RocksStore store;
  private volatile @Nullable Engine engine;

  Streaming(DataFolder folder) {
    try {
      store = RocksStore.open(folder.logs());
    } catch (IOException failure) {
      throw folder.refusal("has logs that cannot be opened: " + failure.getMessage());
    }
  }

  /** The ring's time, or the machine's until that is known. */
  static LongSupplier nowMicros(RingClock clock) {
    return () ->
        clock.nowMicros().orElseGet(() -> Instant.EPOCH.until(Instant.now(), ChronoUnit.MICROS));
  }

  /** Starts on a site, with the folders in which SQL may read and write. */
  Started start(Site site, List<Path> folders) {
    ReplicatedLogs logs = ReplicatedLogs.start(site, store);
    int parallelism = Math.min(Threads.CORES, KeyGroups.COUNT);
    Engine started = Engine.start(site, logs, workers, parallelism, folders);
    engine = started;
    return new Started(logs, started);
  }

  @Override
  public void close() {
    if (engine != null) {
      engine.close();
    }
    workers.shutdownNow();
    store.close();
  }
}
