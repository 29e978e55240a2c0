package dev.strum.engine.connector.replay;

import static java.util.Comparator.comparingLong;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.PriorityQueue;
import java.util.function.Consumer;
import java.util.stream.IntStream;

/**
 * Measures and lessens how far batches overlap in time.
 *
 * <p>Operators must hold the rows of every batch that spans the watermark. A sorted run has just
 * one such batch, so sorting runs of N batches divides the overlap by up to N, with no merge.
 */
final class Runs {
  private Runs() {}

  /** The batches in order of least time, and then of position. */
  static List<StoredBatch> byLeastTime(List<StoredBatch> batches) {
    return batches.stream().sorted(comparingLong(StoredBatch::leastTime)).toList();
  }

  /** The greatest weight of batches that span one instant. */
  static long overlapBytes(List<StoredBatch> batches) {
    PriorityQueue<StoredBatch> open = new PriorityQueue<>(comparingLong(StoredBatch::greatestTime));
    long openBytes = 0;
    long peakBytes = 0;
    for (StoredBatch batch : byLeastTime(batches)) {
      while (!open.isEmpty() && open.element().greatestTime() <= batch.leastTime()) {
        openBytes -= open.remove().weightBytes();
      }
      open.add(batch);
      openBytes += batch.weightBytes();
      peakBytes = Math.max(peakBytes, openBytes);
    }
    return peakBytes;
  }

  /** Groups batches that start at about the same time. Each run keeps them in order of position. */
  static List<List<StoredBatch>> group(List<StoredBatch> batches, long runBytes) {
    List<Integer> positions =
        IntStream.range(0, batches.size())
            .boxed()
            .sorted(comparingLong(position -> batches.get(position).leastTime()))
            .toList();
    List<List<StoredBatch>> runs = new ArrayList<>();
    for (int end = 0; end < positions.size(); ) {
      int start = end;
      for (long bytes = 0; bytes < runBytes && end < positions.size(); end++) {
        bytes += batches.get(positions.get(end)).weightBytes();
      }
      runs.add(positions.subList(start, end).stream().sorted().map(batches::get).toList());
    }
    return runs;
  }

  /** Gives a run's rows in order of time and then of position, as batches. */
  static void sort(List<StoredBatch> run, int timeColumn, Consumer<Batch> output) {
    Batch all = load(run);
    int[] order = RadixSort.order(all.longs(timeColumn), all.size());
    // Wide rows came in short batches, and must leave in short ones.
    int widest = run.stream().mapToInt(StoredBatch::rows).max().orElseThrow();
    int batchRows = Math.min(Batch.TARGET_ROWS, Math.max(widest, all.size() / 128));
    for (int start = 0; start < order.length; start += batchRows) {
      int[] positions = Arrays.copyOfRange(order, start, Math.min(start + batchRows, order.length));
      output.accept(all.gather(positions, positions.length));
    }
  }

  /** Unlike {@link Batch#concatenate}, this holds one decoded batch at a time beside the whole. */
  private static Batch load(List<StoredBatch> run) {
    int rows = run.stream().mapToInt(StoredBatch::rows).sum();
    List<ColumnBuilder> builders = new ArrayList<>();
    for (StoredBatch stored : run) {
      List<Column> columns = stored.contents().get().columns();
      for (int i = 0; i < columns.size(); i++) {
        if (i == builders.size()) {
          builders.add(columns.get(i).newBuilder(rows));
        }
        builders.get(i).append(columns.get(i));
      }
    }
    return new Batch(builders.stream().map(ColumnBuilder::build).toList(), rows);
  }
}
