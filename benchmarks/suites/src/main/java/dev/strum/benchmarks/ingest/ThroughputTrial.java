package dev.strum.benchmarks.ingest;

import dev.strum.benchmarks.strum.Batches;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Meter;
import dev.strum.benchmarks.workload.Query;
import dev.strum.benchmarks.workload.ServerRun;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.columns.Batch;
import java.util.List;

/** Sends an input over gRPC as fast as a ring takes it, to a new stream each time. */
public final class ThroughputTrial {
  private final Ring ring;
  private final List<Batch> batches;

  public ThroughputTrial(Ring ring, Trial trial) {
    this.ring = ring;
    batches = Batches.of(trial.inputs().get(0));
  }

  /** Lasts until every row is acknowledged, and then reads them back. */
  public ServerRun store() {
    ring.createStream("readings", ring.nodes().size());
    Meter meter = ring.meter();
    ring.send("readings", batches);
    ServerRun run = new ServerRun(meter.read(), ring.checksum("readings"));
    ring.execute("DROP STREAM readings");
    return run;
  }

  /** Lasts until a client has read this many committed results of TUMBLE. */
  public ServerRun query(long results) throws InterruptedException {
    ring.createStream("readings", 1);
    ring.execute("CREATE STREAM results AS " + Query.TUMBLE.sql());
    ServerRun run;
    try (Follower follower = Follower.start(ring, "SELECT * FROM results", false)) {
      Meter meter = ring.meter();
      ring.send("readings", batches);
      ring.closeWindows("readings");
      Checksum checksum = follower.await(results);
      run = new ServerRun(meter.read(), checksum);
    }
    ring.execute("DROP STREAM results; DROP STREAM readings");
    return run;
  }
}
