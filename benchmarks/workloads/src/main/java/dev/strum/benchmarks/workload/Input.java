package dev.strum.benchmarks.workload;

import java.time.Instant;
import java.util.SplittableRandom;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * The seeded readings of one table. Each block is made from its number alone, so every process
 * makes the same rows, in any order, and an input may be larger than memory.
 *
 * @param side 0 for a query's first table, 1 for its second
 */
public record Input(Variant variant, int side, long rows) {
  public static final int BLOCK_ROWS = 4096;
  public static final int ROWS_PER_MILLI = 100;
  public static final long START_MILLIS = Instant.parse("2026-01-01T00:00:00Z").toEpochMilli();

  public int blockCount() {
    return Math.toIntExact((rows + BLOCK_ROWS - 1) / BLOCK_ROWS);
  }

  public Stream<Block> blocks() {
    return IntStream.range(0, blockCount()).mapToObj(this::block);
  }

  public Block block(int number) {
    SplittableRandom random = new SplittableRandom(2L * number + side).split();
    long firstRow = (long) number * BLOCK_ROWS;
    Block block = new Block((int) Math.min(BLOCK_ROWS, rows - firstRow));
    boolean hasHotKey = variant == Variant.HOT_KEY && side == 0;
    for (int row = 0; row < block.size; row++) {
      long arrivalMillis = START_MILLIS + (firstRow + row) / ROWS_PER_MILLI;
      block.sensors[row] =
          hasHotKey && random.nextBoolean() ? 0 : random.nextInt(variant.sensors());
      block.millis[row] = arrivalMillis - random.nextInt(variant.disorderMillis() + 1);
      block.temps[row] = measurement(random, 40);
      block.hums[row] = measurement(random, 100);
    }
    return block;
  }

  /** Whole hundredths, which text holds exactly. */
  private double measurement(SplittableRandom random, int limit) {
    return variant == Variant.NULLS && random.nextInt(10) == 0
        ? Double.NaN
        : random.nextInt(100 * limit) / 100.0;
  }
}
