package dev.strum.engine.operator.join;

import dev.strum.columns.Batch;
import dev.strum.engine.state.Chains;

/**
 * Finds the pairs that some new rows make with the other side's stored ones, by key and time.
 *
 * <p>It walks all the rows' chains abreast, one link a round. A round has no branch that depends on
 * the data, so short chains of uneven length cost no mispredictions and cache misses overlap.
 */
final class Candidates {
  private final Reach reach;
  private final long[] ownTimes;
  private final long[] otherTimes;
  private final Chains chains;

  // The walks under way: a new row, and the link that it has reached.
  private final int[] walkers;
  private final int[] links;
  private int walks;

  /** The pairs of the last {@link #fill}, as rows of each side. */
  final int[] ownRows;

  final int[] otherRows;

  /**
   * Starts the walks.
   *
   * @param firstRow where the new rows begin among those of their side
   * @param keys for each bucket to search, the key number of each new row
   */
  Candidates(Side own, Side other, int firstRow, int[]... keys) {
    reach = own.reach;
    ownTimes = own.times();
    otherTimes = other.times();
    chains = other.chains;
    walkers = new int[keys.length * keys[0].length];
    links = new int[walkers.length];
    int count = 0;
    for (int[] bucketKeys : keys) {
      for (int i = 0; i < bucketKeys.length; i++) {
        int link = chains.first(bucketKeys[i]);
        walkers[count] = firstRow + i;
        links[count] = link;
        count += ~link >>> 31;
      }
    }
    walks = count;
    ownRows = new int[count == 0 ? 0 : Batch.TARGET_ROWS + count];
    otherRows = new int[ownRows.length];
  }

  boolean isDone() {
    return walks == 0;
  }

  /** Finds about a batch's worth of pairs, and says how many. */
  int fill() {
    int count = 0;
    while (walks > 0 && count < Batch.TARGET_ROWS) {
      count = round(count);
    }
    return count;
  }

  private int round(int pairsSoFar) {
    long from = reach.fromMicros();
    long to = reach.toMicros();
    int pairs = pairsSoFar;
    int continuing = 0;
    for (int i = 0; i < walks; i++) {
      int row = walkers[i];
      int link = links[i];
      long distance = otherTimes[link] - ownTimes[row];
      ownRows[pairs] = row;
      otherRows[pairs] = link;
      pairs += (int) (~((distance - from) | (to - distance)) >>> 63);
      int next = chains.next(link);
      walkers[continuing] = row;
      links[continuing] = next;
      continuing += ~next >>> 31;
    }
    walks = continuing;
    return pairs;
  }
}
