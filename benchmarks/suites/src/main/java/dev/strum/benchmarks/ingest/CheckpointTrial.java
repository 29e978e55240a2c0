package dev.strum.benchmarks.ingest;

import com.google.common.collect.Iterables;
import dev.strum.benchmarks.strum.Batches;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.Query;
import dev.strum.benchmarks.workload.Reference;
import dev.strum.benchmarks.workload.Trial;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Catches up on stored streams with a lasting query, and with the same as a plain SELECT, which
 * takes no checkpoints. Each is timed from its first result at a client to its last, which leaves
 * out its start. The lasting query is read eagerly, which leaves out the wait for its last commit.
 */
public final class CheckpointTrial implements AutoCloseable {
  /** Keeps an eightieth of a join's pairs, or the run would measure where the results go. */
  private static final int JOIN_MARGIN = 30;

  private final Ring ring;
  private final List<String> streams;
  private final String sql;
  private final Checksum expected;

  /** Stores the input of TUMBLE or the window join. */
  public CheckpointTrial(Ring ring, Trial trial) {
    this.ring = ring;
    Query query = trial.workload().query();
    streams = query.tables();
    if (query == Query.WINDOW_JOIN) {
      sql = query.sql() + " WHERE a.temp > b.hum + " + JOIN_MARGIN;
      expected = Reference.ofWindowJoin(trial, (temp, hum) -> temp > hum + JOIN_MARGIN);
    } else {
      sql = query.sql();
      expected = Reference.of(trial);
    }
    for (int side = 0; side < streams.size(); side++) {
      Input input = trial.inputs().get(side);
      Iterable<Integer> numbers = IntStream.range(0, input.blockCount()).boxed().toList();
      ring.createStream(streams.get(side), 1);
      ring.send(streams.get(side), Iterables.transform(numbers, each -> Batches.of(input, each)));
      ring.closeWindows(streams.get(side));
    }
  }

  public double plainSeconds() throws InterruptedException {
    return seconds(sql, false);
  }

  public double lastingSeconds() throws InterruptedException {
    ring.execute("CREATE STREAM results AS " + sql);
    double seconds = seconds("SELECT * FROM results", true);
    ring.execute("DROP STREAM results");
    return seconds;
  }

  private double seconds(String select, boolean eager) throws InterruptedException {
    try (Follower follower = Follower.start(ring, select, eager)) {
      expected.require(follower.await(expected.rows()), select);
      return follower.secondsFromFirstToLast();
    }
  }

  @Override
  public void close() {
    streams.forEach(stream -> ring.execute("DROP STREAM " + stream));
  }
}
