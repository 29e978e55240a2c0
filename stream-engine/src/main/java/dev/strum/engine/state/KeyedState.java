package dev.strum.engine.state;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.columns.codec.BatchCodec;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.function.IntFunction;
import org.jspecify.annotations.Nullable;

/**
 * One operator's state in one task, as blocks that each hold a range of key groups.
 *
 * <p>Small state is a single block, so a batch is handled in one piece. A block is cut in two when
 * it grows large, and wherever a range that is asked for begins or ends inside it. So no step
 * copies more than a bounded amount, unless one key group alone is larger.
 *
 * <p>Past the budget, blocks are evicted. Every batch has rows for every block, so an evicted one
 * is not fetched when it is needed. Its work is put off until there is enough to pay for that, and
 * meanwhile it <i>owes</i> output.
 *
 * <p>One thread works on it at a time, a block at a time, while any other may evict the rest.
 * Ranges are snapshotted, restored and dropped only while the operator has no output waiting.
 */
public final class KeyedState<B extends Block> {
  private static final long ALWAYS_EVICTABLE_BYTES = 4 << 20;

  /** The rows of a batch that belong to one shard. */
  public record Share<B extends Block>(Shard<B> shard, Batch rows) {}

  /**
   * A block that is the caller's until {@link #leave}.
   *
   * @param inputs what it is to process
   * @param advances whether it is then to be given the watermark
   */
  public record Visit<B>(B block, List<Increment.Input> inputs, boolean advances) {}

  private final int keyCount;
  private final Memory memory;
  private final Waiting waiting;
  private final IntFunction<B> newBlock;
  private final Budget.Account account;
  private final Shelf shelf;

  /** In order, and covering every key group. The groups of other tasks are simply empty. */
  private final List<Shard<B>> shards = new ArrayList<>();

  private Router router;
  private @Nullable Shard<B> visited;

  private boolean closed;

  /** Starts empty, with a way to make an empty block that has room for about so many rows. */
  public KeyedState(int keyCount, Memory memory, Waiting waiting, IntFunction<B> newBlock) {
    this.keyCount = keyCount;
    this.memory = memory;
    this.waiting = waiting;
    this.newBlock = newBlock;
    account = memory.budget().open(this::shed);
    shelf = new Shelf(memory);
    shards.add(newShard(KeyGroups.ALL));
    router = new Router(keyCount, List.of(KeyGroups.ALL));
  }

  public synchronized List<Share<B>> route(Batch batch) {
    return router.route(batch).stream()
        .map(share -> new Share<>(shards.get(share.owner()), share.rows()))
        .toList();
  }

  /** The shards that this watermark gives work to, or that owe output already. */
  public synchronized List<Shard<B>> dueBy(long watermark) {
    return shards.stream().filter(shard -> shard.isDueBy(watermark)).toList();
  }

  public synchronized List<Shard<B>> owing() {
    return shards.stream().filter(shard -> shard.owesSince() != Watermarks.END).toList();
  }

  /** The watermark up to which all output has been given, or the end if none is owed. */
  public synchronized long owesSince() {
    long least = Watermarks.END;
    for (Shard<B> shard : shards) {
      least = Math.min(least, shard.owesSince());
    }
    return least;
  }

  /** A visit for rows that came at this watermark, unless they are to wait. */
  public synchronized Optional<Visit<B>> offer(
      Shard<B> shard, Increment.Input input, long watermark) {
    ColdBlock cold = shard.cold();
    if (cold == null) {
      visited = shard;
      return Optional.of(new Visit<>(shard.open(), List.of(input), false));
    }
    cold.add(input, waiting, watermark);
    return visitIfWorthwhile(shard, cold);
  }

  /** A visit to a shard that has fallen due since this watermark, unless it is to wait. */
  public synchronized Optional<Visit<B>> remind(Shard<B> shard, long watermarkBefore) {
    ColdBlock cold = shard.cold();
    if (cold == null) {
      return Optional.of(visit(shard));
    }
    cold.oweSince(watermarkBefore);
    return visitIfWorthwhile(shard, cold);
  }

  /** A visit that does all that the shard has put off. */
  public synchronized Visit<B> visit(Shard<B> shard) {
    ColdBlock cold = shard.cold();
    List<Increment.Input> inputs = cold == null ? List.of() : cold.inputs();
    visited = shard;
    return new Visit<>(shard.open(), inputs, true);
  }

  /** Follows each offer, reminder and visit. Frees dead rows, cuts a large block, makes room. */
  public void leave(Shard<B> shard) {
    synchronized (this) {
      visited = null;
      tidy(shard);
    }
    memory.budget().makeRoom();
  }

  /** The heap that the state takes, and that its evicted blocks would take. */
  public long bytes() {
    return bytes(KeyGroups.ALL);
  }

  /** As {@link #bytes()}, for the blocks that owe output. */
  public synchronized long owingBytes() {
    return owing().stream().mapToLong(Shard::bytes).sum();
  }

  /** A copy of these groups' state, in pieces that cover them. None of them may owe output. */
  public synchronized List<Snapshot> snapshot(KeyGroups groups) {
    List<Snapshot> pieces = new ArrayList<>();
    for (Shard<B> shard : isolate(groups)) {
      checkState(shard.owesSince() == Watermarks.END, "groups %s owe output", shard.groups);
      pieces.add(new Snapshot(shard.groups, shard.export()));
    }
    return pieces;
  }

  /** Replaces whatever the snapshot's groups hold. */
  public void restore(Snapshot snapshot) {
    synchronized (this) {
      Shard<B> shard = emptied(snapshot.groups());
      shard.replace(snapshot.tables());
      tidy(shard);
    }
    memory.budget().makeRoom();
  }

  /** Forgets these groups, once another task has them. */
  public synchronized void drop(KeyGroups groups) {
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
    List<Shard<B>> taken = ((KeyedState<B>) other).passTo(this, groups);
    synchronized (this) {
      replace(isolate(groups), taken);
    }
  }

  /** Moves these groups off the heap. */
  public synchronized void evict(KeyGroups groups) {
    isolate(groups).forEach(shard -> shard.evict(memory));
  }

  /** Frees all, on the heap and off it. A replay that is still under way leaves nothing either. */
  public synchronized void close() {
    closed = true;
    account.close();
    shelf.clear();
    shards.forEach(Shard::clear);
  }

  /** The groups from one on that share its block, up to a last. */
  synchronized KeyGroups blockFrom(int first, int last) {
    int end =
        shards.stream()
            .mapToInt(shard -> shard.groups.last())
            .filter(at -> at >= first)
            .min()
            .orElseThrow();
    return new KeyGroups(first, Math.min(end, last));
  }

  synchronized long bytes(KeyGroups groups) {
    long bytes = 0;
    for (Shard<B> shard : shards) {
      bytes += shard.groups.overlaps(groups) ? shard.bytes() : 0;
    }
    return bytes;
  }

  long blockBytes() {
    return memory.blockBytes();
  }

  /** Keeps rows for a checkpoint, until they are taken or the state is closed. */
  Shelf.Item<Batch> shelve(Batch rows) {
    return shelf.put(rows, Memory.bytesOf(rows), BatchCodec::encode, BatchCodec::decode);
  }

  private Optional<Visit<B>> visitIfWorthwhile(Shard<B> shard, ColdBlock cold) {
    return cold.hasGatheredEnough() || memory.budget().hasAmpleRoomFor(cold.bytes())
        ? Optional.of(visit(shard))
        : Optional.empty();
  }

  private void tidy(Shard<B> shard) {
    if (closed) {
      shard.clear();
    }
    shard.compact();
    shard.recount();
    KeyGroups groups = shard.groups;
    if (keyCount > 0
        && shard.cold() == null
        && shard.bytes() > memory.blockBytes()
        && groups.first() < groups.last()) {
      cut(shard, (groups.first() + groups.last() + 1) / 2);
    }
  }

  /**
   * Evicts the last block on the heap. Blocks are used in a round, so it is best that the same ones
   * always stay. One that fills half the budget does too: it would have to come back whole, and its
   * copy would take more heap than its going freed.
   */
  private synchronized boolean shed() {
    long maxBytes = Math.max(memory.budget().limitBytes() / 2, ALWAYS_EVICTABLE_BYTES);
    Optional<Shard<B>> victim =
        shards.stream()
            .filter(shard -> shard != visited)
            .filter(shard -> shard.heapBytes() > 0 && shard.heapBytes() <= maxBytes)
            .max(
                Comparator.comparingLong(
                    shard ->
                        shard.cold() == null
                            ? maxBytes + 1 + shard.groups.first()
                            : shard.heapBytes()));
    victim.ifPresent(shard -> shard.evict(memory));
    return victim.isPresent();
  }

  private synchronized List<Shard<B>> passTo(KeyedState<B> heir, KeyGroups groups) {
    List<Shard<B>> passed = new ArrayList<>();
    for (Shard<B> shard : isolate(groups)) {
      Shard<B> taker = heir.newShard(shard.groups);
      shard.passTo(taker);
      passed.add(taker);
    }
    return passed;
  }

  private Shard<B> newShard(KeyGroups groups) {
    return new Shard<>(groups, newBlock, account);
  }

  private Shard<B> emptied(KeyGroups groups) {
    Shard<B> empty = newShard(groups);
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
        .ifPresent(shard -> cut(shard, group));
  }

  private void cut(Shard<B> shard, int group) {
    List<KeyGroups> ranges =
        List.of(
            new KeyGroups(shard.groups.first(), group - 1),
            new KeyGroups(group, shard.groups.last()));
    List<Shard<B>> parts = ranges.stream().map(this::newShard).toList();
    shard.copyTo(parts, new Router(keyCount, ranges));
    replace(List.of(shard), parts);
  }

  private void replace(List<Shard<B>> neighbours, List<Shard<B>> replacements) {
    int at = shards.indexOf(neighbours.get(0));
    neighbours.forEach(Shard::clear);
    shards.subList(at, at + neighbours.size()).clear();
    shards.addAll(at, replacements);
    router = new Router(keyCount, shards.stream().map(shard -> shard.groups).toList());
  }
}
