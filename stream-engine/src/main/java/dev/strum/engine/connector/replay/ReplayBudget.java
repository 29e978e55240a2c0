package dev.strum.engine.connector.replay;

import java.nio.file.Path;
import java.util.concurrent.Semaphore;

/**
 * The room that replays may take.
 *
 * @param memory a permit for each byte of batches that may stay on the heap, shared by all replays
 * @param spillFolder where the other batches go
 * @param overlapBytes how much may lie in batches that span one instant before they are sorted
 * @param runBytes how much one thread sorts at a time
 * @param sortThreads how many runs may be in memory at once
 */
public record ReplayBudget(
    Semaphore memory, Path spillFolder, long overlapBytes, long runBytes, int sortThreads) {
  private static final long MAX_SHARE_BYTES = 64L << 20;

  /** An eighth of the heap, up to 64 MB, for stored batches, and a quarter while sorting. */
  public static ReplayBudget ofThisProcess() {
    long heapBytes = Runtime.getRuntime().maxMemory();
    long shareBytes = Math.min(heapBytes / 8, MAX_SHARE_BYTES);
    long runBytes = shareBytes / 2;
    String folder = System.getenv().getOrDefault("TMPDIR", System.getProperty("java.io.tmpdir"));
    return new ReplayBudget(
        new Semaphore((int) shareBytes),
        Path.of(folder),
        shareBytes,
        runBytes,
        (int) Math.min(heapBytes / 4 / runBytes, Integer.MAX_VALUE));
  }
}
