package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;

/** Deals rows to the owners of their key groups: tasks in an exchange, blocks within a task. */
public final class Router {
  /** The rows of one owner, in the order they had. Never empty. */
  public record Share(int owner, Batch rows) {}

  private final int keyCount;
  private final int owners;
  private final byte[] ownerOfGroup = new byte[KeyGroups.COUNT];

  /** Takes each owner's range. Together they must cover the groups of all rows routed. */
  public Router(int keyCount, List<KeyGroups> ranges) {
    this.keyCount = keyCount;
    this.owners = ranges.size();
    for (int owner = 0; owner < owners; owner++) {
      KeyGroups range = ranges.get(owner);
      Arrays.fill(ownerOfGroup, range.first(), range.last() + 1, (byte) owner);
    }
  }

  public List<Share> route(Batch batch) {
    if (batch.isEmpty()) {
      return List.of();
    }
    if (owners == 1) {
      return List.of(new Share(0, batch));
    }
    long[] keys = KeyHash.fold(batch.columns().subList(0, keyCount), batch.size());
    byte[] ownerOfRow = new byte[batch.size()];
    int[] counts = new int[owners];
    for (int row = 0; row < ownerOfRow.length; row++) {
      byte owner = ownerOfGroup[KeyGroups.groupOf(KeyHash.hash(keys[row]))];
      ownerOfRow[row] = owner;
      counts[owner]++;
    }
    int[][] positions = new int[owners][];
    Arrays.setAll(positions, owner -> new int[counts[owner]]);
    Arrays.fill(counts, 0);
    for (int row = 0; row < ownerOfRow.length; row++) {
      positions[ownerOfRow[row]][counts[ownerOfRow[row]]++] = row;
    }
    List<Share> shares = new ArrayList<>();
    for (int owner = 0; owner < owners; owner++) {
      if (counts[owner] > 0) {
        shares.add(new Share(owner, batch.filter(positions[owner], counts[owner])));
      }
    }
    return shares;
  }
}
