package dev.strum.benchmarks.strum;

import dev.strum.benchmarks.workload.NexmarkTrial;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.Positions;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Deals each table's batches, made beforehand, to its sources in turn. */
public final class ReplayConnector implements Connector {
  private final Map<String, List<Batch>> inputs = new HashMap<>();

  public ReplayConnector(Trial trial) {
    List<String> tables = trial.workload().query().tables();
    trial.inputs().forEach(input -> inputs.put(tables.get(input.side()), Batches.of(input)));
  }

  public ReplayConnector(String table, List<Batch> batches) {
    inputs.put(table, batches);
  }

  ReplayConnector(NexmarkTrial trial) {
    trial.inputs().forEach(input -> inputs.put(input.table().toString(), Batches.of(input)));
  }

  /** A table with an event time is live, as a stream is. */
  @Override
  public boolean isBounded(Table table) {
    return table.eventTime().isEmpty();
  }

  @Override
  public void check(Table table) {}

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    List<Batch> batches = Objects.requireNonNull(inputs.get(scan.table().name()));
    return IntStream.range(0, parallelism)
        .<Source>mapToObj(first -> new Replay(batches, scan.columns(), first, parallelism))
        .toList();
  }

  private static final class Replay implements Source {
    private final List<Batch> batches;
    private final List<Integer> columns;
    private final int step;
    private int next;
    private long watermark = Watermarks.NONE;

    Replay(List<Batch> batches, List<Integer> columns, int first, int step) {
      this.batches = batches;
      this.columns = columns;
      this.step = step;
      next = first;
    }

    @Override
    public @Nullable Batch poll() {
      Batch batch =
          next < batches.size()
              ? Positions.select(batches.get(next), columns, (long) next << Integer.SIZE)
              : null;
      // What the rows so far allow is the watermark of the batch after them.
      watermark = next + step < batches.size() ? batches.get(next + 1).watermark() : Watermarks.END;
      next += step;
      return batch;
    }

    @Override
    public long watermark() {
      return watermark;
    }
  }
}
