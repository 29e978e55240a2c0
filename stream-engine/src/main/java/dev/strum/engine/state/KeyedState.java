package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.ArrayList;
import java.util.List;
import java.util.function.IntFunction;

/**
 * One operator's state in one task, as blocks that each hold a range of key groups.
 *
 * <p>Small state is a single block, so a batch is handled in one piece. A block is cut in two when
 * it grows large, and wherever a range that is asked for begins or ends inside it. So no step
 * copies more than a bounded amount, unless one key group alone is larger.
 *
 * <p>One thread uses it at a time. Ranges are snapshotted, restored, dropped and evicted only while
 * the operator has no output waiting.
 */
public final class KeyedState<B extends Block> {
  public static final long DEFAULT_BLOCK_BYTES = 32 << 20;

  /** A block, and the rows of a batch that belong to it. */
  public record Share<B>(B block, Batch rows) {}

  private final int keyCount;
  private final long blockBytes;
  private final IntFunction<B> newBlock;

  /** In order, and covering every key group. The groups of other tasks are simply empty. */
  private final List<Shard<B>> shards = new ArrayList<>();

  private Router router;

  /**
   * Starts empty.
   *
   * @param blockBytes the size past which a block is cut in two
   * @param newBlock makes an empty block with room for about so many rows
   */
  public KeyedState(int keyCount, long blockBytes, IntFunction<B> newBlock) {
    this.keyCount = keyCount;
    this.blockBytes = blockBytes;
    this.newBlock = newBlock;
    shards.add(new Shard<>(KeyGroups.ALL, newBlock));
    router = new Router(keyCount, List.of(KeyGroups.ALL));
  }

  /** The blocks that these rows belong to. They are the caller's until {@link #tidy}. */
  public List<Share<B>> route(Batch batch) {
    return router.route(batch).stream()
        .map(share -> new Share<>(shards.get(share.owner()).open(), share.rows()))
        .toList();
  }

  /** The blocks that this watermark gives work to. They are the caller's until {@link #tidy}. */
  public List<B> dueBy(long watermark) {
    return shards.stream().filter(shard -> shard.isDueBy(watermark)).map(Shard::open).toList();
  }

  /** Frees dead rows and cuts large blocks. */
  public void tidy() {
    for (int i = 0; i < shards.size(); i++) {
      Shard<B> shard = shards.get(i);
      shard.compact();
      if (shard.bytes() > blockBytes) {
        cutBefore((shard.groups.first() + shard.groups.last() + 1) / 2);
      }
    }
  }

  /** The heap that the state takes. */
  public long bytes() {
    return shards.stream().mapToLong(Shard::bytes).sum();
  }

  /** A copy of these groups' state, in pieces that cover them. */
  public List<Snapshot> snapshot(KeyGroups groups) {
    return isolate(groups).stream().map(KeyedState::snapshotOf).toList();
  }

  /** The groups from one on that share its block, up to a last. */
  KeyGroups blockFrom(int first, int last) {
    int end =
        shards.stream()
            .mapToInt(shard -> shard.groups.last())
            .filter(at -> at >= first)
            .min()
            .orElseThrow();
    return new KeyGroups(first, Math.min(end, last));
  }

  /** The heap that the blocks of these groups take. */
  long bytes(KeyGroups groups) {
    return shards.stream()
        .filter(shard -> shard.groups.overlaps(groups))
        .mapToLong(Shard::bytes)
        .sum();
  }

  /** Replaces whatever the snapshot's groups hold. */
  public void restore(Snapshot snapshot) {
    Shard<B> shard = emptied(snapshot.groups());
    shard.replace(snapshot.tables());
    shard.compact();
  }

  /** Forgets these groups, once another task has them. */
  public void drop(KeyGroups groups) {
    emptied(groups);
  }

  /** Forgets all other groups. */
  public void keepOnly(KeyGroups groups) {
    if (groups.first() > 0) {
      drop(new KeyGroups(0, groups.first() - 1));
    }
    if (groups.last() < KeyGroups.ALL.last()) {
      drop(new KeyGroups(groups.last() + 1, KeyGroups.ALL.last()));
    }
  }

  /** Takes the blocks of these groups from the state of an equal operator, without copying them. */
  @SuppressWarnings("unchecked") // Equal operators have blocks of one class.
  public void adopt(KeyedState<?> other, KeyGroups groups) {
    List<Shard<B>> taken =
        ((KeyedState<B>) other)
            .isolate(groups).stream().map(shard -> shard.passTo(newBlock)).toList();
    replace(isolate(groups), taken);
  }

  /** Moves these groups off the heap, until a row or a watermark next needs them. */
  public void evict(KeyGroups groups, ColdStore store) {
    isolate(groups).forEach(shard -> shard.evict(store));
  }

  private static Snapshot snapshotOf(Shard<?> shard) {
    return new Snapshot(shard.groups, shard.export());
  }

  private Shard<B> emptied(KeyGroups groups) {
    Shard<B> empty = new Shard<>(groups, newBlock);
    replace(isolate(groups), List.of(empty));
    return empty;
  }

  /** The shards that hold exactly these groups. */
  private List<Shard<B>> isolate(KeyGroups groups) {
    cutBefore(groups.first());
    cutBefore(groups.last() + 1);
    return shards.stream().filter(shard -> groups.contains(shard.groups)).toList();
  }

  private void cutBefore(int group) {
    shards.stream()
        .filter(shard -> shard.groups.first() < group && group <= shard.groups.last())
        .findAny()
        .ifPresent(shard -> replace(List.of(shard), cut(shard, group)));
  }

  private List<Shard<B>> cut(Shard<B> shard, int group) {
    List<KeyGroups> ranges =
        List.of(
            new KeyGroups(shard.groups.first(), group - 1),
            new KeyGroups(group, shard.groups.last()));
    List<Shard<B>> parts = ranges.stream().map(range -> new Shard<>(range, newBlock)).toList();
    Router cutter = new Router(keyCount, ranges);
    List<Batch> tables = shard.export();
    for (int table = 0; table < tables.size(); table++) {
      for (Router.Share share : cutter.route(tables.get(table))) {
        parts.get(share.owner()).open().load(table, share.rows());
      }
    }
    return parts;
  }

  private void replace(List<Shard<B>> neighbours, List<Shard<B>> replacements) {
    int at = shards.indexOf(neighbours.get(0));
    neighbours.forEach(Shard::clear);
    shards.subList(at, at + neighbours.size()).clear();
    shards.addAll(at, replacements);
    router = new Router(keyCount, shards.stream().map(shard -> shard.groups).toList());
  }
}
