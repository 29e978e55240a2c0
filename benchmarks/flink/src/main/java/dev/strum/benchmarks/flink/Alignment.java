package dev.strum.benchmarks.flink;

import java.util.Arrays;
import java.util.concurrent.CompletableFuture;

/**
 * Keeps the readers of a join level in event time, as live streams are. Left to the scheduler, one
 * runs seconds ahead, and the join must hold and search all those rows. Flink's own watermark
 * alignment reports too seldom for a replay at full speed.
 */
final class Alignment {
  private static final int MAX_LEAD_BLOCKS = 4;

  private final int[] nextBlocks;
  private int slowestBlock;
  private CompletableFuture<Void> slowestAdvanced = new CompletableFuture<>();

  Alignment(int readers) {
    nextBlocks = new int[readers];
  }

  /** Notes a reader's next block. Returns a future that is done if it may go on, or ask again. */
  synchronized CompletableFuture<Void> reach(int reader, int block) {
    nextBlocks[reader] = block;
    int slowest = Arrays.stream(nextBlocks).min().orElseThrow();
    if (slowest > slowestBlock) {
      slowestBlock = slowest;
      slowestAdvanced.complete(null);
      slowestAdvanced = new CompletableFuture<>();
    }
    return block - slowest <= MAX_LEAD_BLOCKS
        ? CompletableFuture.completedFuture(null)
        : slowestAdvanced;
  }
}
