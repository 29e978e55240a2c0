package dev.strum.engine.state;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * One operator's state in one task, as blocks that each hold a range of keys.
 *
 * <p>Small state is a single block, so a batch is handled in one piece. A block is cut when it
 * grows large, and wherever a range that is asked for begins or ends inside it. So no step copies
 * more than a bounded amount, unless one key alone is larger.
 *
 * <p>Past the budget, blocks are evicted. Every batch has rows for every block, so an evicted one
 * is not fetched when it is needed. Its work is put off until there is enough to pay for that, and
 * meanwhile it <i>owes</i> output. A join's key that is too large to reload is worked on as {@link
 * Pages}.
 *
 * <p>One thread works on it at a time, a block at a time, while any other may evict the rest.
 * Ranges are snapshotted, restored and dropped only while the operator has no output waiting.
 */
public final class KeyedState<B extends Block> {
  private static final long ALWAYS_EVICTABLE_BYTES = 4 << 20;

  /** Rows take longer to route to a part of a group, so a whole one may grow larger. */
  private static final int BLOCKS_PER_GROUP = 2;

  /** Keeps a block's arrays, and its copy as bytes, well within what Java can index. */
  private static final long MAX_KEY_BYTES = 512 << 20;

  /** The rows of a batch that belong to one shard. */
  public record Share<B extends Block>(Shard<B> shard, Batch rows) {}

  private final Keying keying;
  private final Memory memory;
  private final Waiting waiting;
  private final Budget.Account account;
  private final Shelf shelf;
  private final Shards<B> shards;
  private final Skew skew;

  /** The size past which one key of a join stays on disk. */
  private final long pagedKeyBytes;

  private @Nullable Shard<B> visited;
  private @Nullable Pages visitedPages;
  private boolean closed;

  /** Starts empty, with a way to make an empty block. */
  public KeyedState(Keying keying, Memory memory, Waiting waiting, Function<Room, B> newBlock) {
    this.keying = keying;
    this.memory = memory;
    this.waiting = waiting;
    account = memory.budget().open(this::shed);
    shelf = new Shelf(memory);
    shards = new Shards<>(keying, groups -> new Shard<>(groups, newBlock, account));
    skew = new Skew(keying);
    pagedKeyBytes =
        Math.max(
            BLOCKS_PER_GROUP * memory.blockBytes(),
            Math.min(memory.budget().limitBytes() / 4, MAX_KEY_BYTES));
  }

  public Keying keying() {
    return keying;
  }

  public Waiting waiting() {
    return waiting;
  }

  /** Deals rows that were sent to this task. */
  public synchronized List<Share<B>> route(int input, Batch batch) {
    skew.note(input, batch);
    return shards.route(input, batch);
  }

  /** Deals those of any rows that are for a range. */
  public synchronized List<Share<B>> route(int input, Batch batch, KeyGroups groups) {
    skew.note(input, batch);
    return shards.route(input, batch, groups);
  }

  /** The shards that this watermark gives work to, or that owe output already. */
  public synchronized List<Shard<B>> dueBy(long watermark) {
    return shards.own().stream().filter(shard -> shard.isDueBy(watermark)).toList();
  }

  public synchronized List<Shard<B>> owing() {
    return shards.own().stream().filter(shard -> shard.owesSince() != Watermarks.END).toList();
  }

  /** The shards that have gathered changes to their result. */
  public synchronized List<Shard<B>> changed() {
    return shards.own().stream().filter(Shard::hasChanges).toList();
  }

  /** The watermark up to which all output has been given, or the end if none is owed. */
  public synchronized long owesSince() {
    long least = Watermarks.END;
    for (Shard<B> shard : shards.own()) {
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
      return Optional.of(new Visit.Whole<>(shard.open(), List.of(input), false));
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
    visited = shard;
    if (cold != null && isTooLargeToLoad(shard)) {
      visitedPages = shard.openPages(memory, shelf);
      return new Visit.Paged<>(visitedPages);
    }
    List<Increment.Input> inputs = cold == null ? List.of() : cold.inputs();
    return new Visit.Whole<>(shard.open(), inputs, true);
  }

  /**
   * Follows each offer, reminder and visit. Frees dead rows, cuts a large block, makes room.
   *
   * @throws UserException if one key, which cannot be cut, is about to exhaust the heap
   */
  public void leave(Shard<B> shard) {
    long bytes;
    synchronized (this) {
      endVisit();
      tidy(shard);
      bytes = shard.bytes();
    }
    memory.budget().makeRoom();
    if (bytes > 2 * BLOCKS_PER_GROUP * memory.blockBytes()
        && !keying.isJoin()
        && !memory.budget().canCopy(bytes)) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          ("the state of one key has grown to %d MB, and must fit in memory. Give more --memory,"
                  + " or the query more keys or shorter windows")
              .formatted(bytes >> 20));
    }
  }

  /** The heap that the state takes, and that its evicted blocks would take. */
  public long bytes() {
    return bytes(KeyGroups.ALL);
  }

  /** As {@link #bytes()}, for the blocks that owe output. */
  public synchronized long owingBytes() {
    return owing().stream().mapToLong(Shard::bytes).sum();
  }

  /** Where to split a range of a join, if its keys cannot share out its work. */
  public synchronized Optional<Cut> cutThroughHotKey(KeyGroups groups) {
    return skew.cutThroughHotKey(groups);
  }

  /** A copy of a range's state, in pieces that cover it. None of it may owe output. */
  public List<Snapshot> snapshot(KeyGroups groups) {
    List<Snapshot> pieces = new ArrayList<>();
    snapshot(groups, pieces::add);
    return pieces;
  }

  /** Replaces whatever the snapshot's range holds, or goes on with that. */
  public void restore(Snapshot snapshot) {
    synchronized (this) {
      for (int table = 0; table < snapshot.tables().size(); table++) {
        skew.note(table, snapshot.tables().get(table));
      }
      List<Shard<B>> parts =
          snapshot.continues()
              ? shards.isolate(snapshot.groups())
              : List.of(shards.empty(snapshot.groups(), false));
      for (Shard<B> part : parts) {
        List<Batch> tables = snapshot.within(part.groups, keying).tables();
        if (snapshot.continues()) {
          part.add(tables);
        } else {
          part.replace(tables);
        }
        tidy(part);
      }
    }
    memory.budget().makeRoom();
  }

  /** Forgets a range, and takes no more rows for it, once another task has it. */
  public synchronized void drop(KeyGroups groups) {
    shards.empty(groups, true);
  }

  /** Drops all other keys. */
  public void keepOnly(KeyGroups groups) {
    if (KeyGroups.ALL.isDividedBy(groups.from())) {
      drop(new KeyGroups(KeyGroups.ALL.from(), groups.from()));
    }
    if (KeyGroups.ALL.isDividedBy(groups.to())) {
      drop(new KeyGroups(groups.to(), KeyGroups.ALL.to()));
    }
  }

  /** Takes the blocks of a range from the state of an equal operator, without copying them. */
  @SuppressWarnings("unchecked") // Equal operators have blocks of one class.
  public synchronized void adopt(KeyedState<?> other, KeyGroups groups) {
    synchronized (other) {
      shards.adopt(groups, ((KeyedState<B>) other).shards.isolate(groups));
    }
  }

  /** Makes one of the fragments of a key that have come together here. None may owe output. */
  public void mend() {
    synchronized (this) {
      shards.mend(
          memory.pageBytes(),
          (shard, tables) -> {
            shard.add(tables);
            if (shard.bytes() > pagedKeyBytes) {
              shard.evict(memory);
            }
          });
    }
    memory.budget().makeRoom();
  }

  /** Moves a range off the heap. */
  public synchronized void evict(KeyGroups groups) {
    shards.isolate(groups).forEach(shard -> shard.evict(memory));
  }

  /** Frees all, on the heap and off it. A replay that is still under way leaves nothing either. */
  public synchronized void close() {
    closed = true;
    account.close();
    shelf.close();
    endVisit();
    shards.own().forEach(Shard::clear);
  }

  /** As {@link #snapshot(KeyGroups)}, with only one piece on the heap at a time. */
  synchronized void snapshot(KeyGroups groups, Consumer<Snapshot> reader) {
    for (Shard<B> shard : shards.isolate(groups)) {
      checkState(shard.owesSince() == Watermarks.END, "%s owes output", shard.groups);
      if (isOneKeyOfJoin(shard) && shard.bytes() > BLOCKS_PER_GROUP * memory.blockBytes()) {
        reader.accept(new Snapshot(shard.groups, List.of()));
        Iterator<List<Batch>> pages = shard.exportPages(memory.pageBytes());
        pages.forEachRemaining(page -> reader.accept(new Snapshot(shard.groups, page, true)));
      } else {
        reader.accept(new Snapshot(shard.groups, shard.export()));
      }
    }
  }

  /** The range of the block that holds what follows a cut, as far as it is within some groups. */
  synchronized KeyGroups blockAfter(Cut cut, KeyGroups groups) {
    return shards.own().stream()
        .filter(shard -> shard.groups.to().compareTo(cut) > 0)
        .findFirst()
        .flatMap(shard -> shard.groups.intersection(groups))
        .orElseThrow();
  }

  synchronized long bytes(KeyGroups groups) {
    long bytes = 0;
    for (Shard<B> shard : shards.own()) {
      bytes += shard.groups.overlaps(groups) ? shard.bytes() : 0;
    }
    return bytes;
  }

  long blockBytes() {
    return memory.blockBytes();
  }

  /** Keeps rows for a checkpoint, until they are taken or the state is closed. */
  Shelf.Item<Batch> shelve(Batch rows) {
    return shelf.put(rows);
  }

  private Optional<Visit<B>> visitIfWorthwhile(Shard<B> shard, ColdBlock cold) {
    boolean fits = memory.budget().hasAmpleRoomFor(cold.bytes()) && !isTooLargeToLoad(shard);
    return fits || cold.hasGatheredEnough() ? Optional.of(visit(shard)) : Optional.empty();
  }

  private void endVisit() {
    if (visitedPages != null) {
      visitedPages.close();
    }
    visitedPages = null;
    visited = null;
  }

  private boolean isOneKeyOfJoin(Shard<B> shard) {
    return keying.isJoin() && (keying.keyCount() == 0 || shard.groups.isWithinOneKey());
  }

  private boolean isTooLargeToLoad(Shard<B> shard) {
    return isOneKeyOfJoin(shard) && shard.bytes() > pagedKeyBytes;
  }

  private void tidy(Shard<B> shard) {
    if (closed) {
      shard.clear();
    }
    shard.compact();
    shard.recount();
    int blocks = shard.groups.first() < shard.groups.last() ? 1 : BLOCKS_PER_GROUP;
    long limitBytes = (long) (shard.stagger * blocks * memory.blockBytes());
    if (shard.cold() != null || shard.bytes() <= limitBytes) {
      return;
    }
    if (isTooLargeToLoad(shard)) {
      shard.evict(memory);
    } else {
      shards.divide(shard).forEach(this::tidy);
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
        shards.own().stream()
            .filter(shard -> shard != visited)
            .filter(shard -> shard.heapBytes() > 0 && shard.heapBytes() <= maxBytes)
            .max(
                Comparator.comparingLong(
                    shard ->
                        shard.cold() == null
                            ? maxBytes + 1 + shard.groups.from().position()
                            : shard.heapBytes()));
    victim.ifPresent(shard -> shard.evict(memory));
    return victim.isPresent();
  }
}
