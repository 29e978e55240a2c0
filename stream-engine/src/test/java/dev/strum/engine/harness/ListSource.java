package dev.strum.engine.harness;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.task.Source;
import java.util.ArrayDeque;
import java.util.List;
import java.util.Queue;

/** A partition's batches, whose watermark is always that of the next one. */
public final class ListSource implements Source {
  private final Queue<Batch> batches;

  public ListSource(List<Batch> batches) {
    this.batches = new ArrayDeque<>(batches);
  }

  public static List<Source> of(Plan.Scan scan, List<List<Batch>> partitions) {
    return partitions.stream()
        .<Source>map(
            batches ->
                new ListSource(
                    batches.stream().map(batch -> batch.select(scan.columns())).toList()))
        .toList();
  }

  @Override
  public Batch poll() {
    return batches.poll();
  }

  @Override
  public long watermark() {
    return batches.isEmpty() ? Watermarks.END : batches.peek().watermark();
  }
}
