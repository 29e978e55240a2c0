package dev.strum.log.replication;

import static com.google.common.base.Preconditions.checkArgument;
import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.TreeMultiset;
import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.Primary;
import dev.strum.log.placement.Lineup;
import dev.strum.log.placement.Placement;
import dev.strum.log.placement.Roll;
import dev.strum.proto.LogShipment;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * This node's time as the primary of one log. A record is durable once it is on the disk of every
 * node that the catalog has, or may come to have, as in sync. Whoever takes over is one of those,
 * and refuses this term from then on, which is all the fence that is needed.
 */
final class Term implements Primary {
  /** What the terms of a node share. */
  record Context(Host host, Roll roll, Couriers couriers, Tails tails, Consumer<LogId> hurry) {}

  private enum State {
    /** Its epoch is not yet on its own disk. After a crash, it could accept an older primary. */
    PROMISING,
    /** It brings the other copies into line with its own. */
    SEALING,
    OPEN,
    ENDED
  }

  private final Context context;
  private final Copy copy;
  private final List<Follower> followers = new ArrayList<>();
  private final Waiters awaitingDurable = new Waiters();
  private final Waiters awaitingRound = new Waiters();
  private final OpenFutures openReads = new OpenFutures();

  /** Where the open reads begin. The disk keeps those records, even if they are trimmed. */
  private final TreeMultiset<Long> readOffsets = TreeMultiset.create();

  /** Lagging nodes that a write in doubt may have made in sync. A later revision settles it. */
  private final Set<NodeId> proposed = new HashSet<>();

  private State state = State.PROMISING;
  private Placement placement;
  private Tails.Tail tail;
  private List<ByteString> unwritten = new ArrayList<>();
  private boolean isFlushScheduled;
  private long start;

  /** Where its steward has trimmed it to, which is past the start while that is put off. */
  private long wantedStart;

  private boolean putsOffTrimming;
  private long syncedEnd;

  /** Counts the calls to {@link #confirm}. A receipt vouches for those made before its shipment. */
  private long round;

  Term(Context context, Copy copy, Placement placement) {
    this.context = context;
    this.copy = copy;
    this.placement = placement;
    tail = context.tails.open(copy.end());
    start = copy.start();
    syncedEnd = copy.end();
    copy.lead(placement.epoch());
    Outcomes.onOrStop(context.host, copy.synced(), done -> beginSealing());
  }

  @Override
  public LogId log() {
    return placement.log();
  }

  @Override
  public long start() {
    return start;
  }

  @Override
  public long end() {
    return tail.end();
  }

  @Override
  public long durableEnd() {
    return tail.durableEnd();
  }

  @Override
  public long append(ByteString record) {
    checkArgument(record.size() <= Logs.MAX_BYTES, "a record of %s bytes", record.size());
    tail.add(record);
    if (state != State.ENDED) {
      unwritten.add(record);
      flushSoon();
    }
    return end() - 1;
  }

  @Override
  public CompletableFuture<Void> awaitDurable(long end) {
    if (end <= durableEnd()) {
      return completedFuture(null);
    }
    return state == State.ENDED ? failedFuture(ended()) : awaitingDurable.add(end);
  }

  @Override
  public CompletableFuture<Void> confirm() {
    if (state == State.ENDED) {
      return failedFuture(ended());
    }
    long end = end();
    flushSoon();
    return awaitingRound.add(++round).thenCompose(vouched -> awaitDurable(end));
  }

  @Override
  public CompletableFuture<List<ByteString>> read(long from, int enoughBytes) {
    checkArgument(
        from >= start && from <= durableEnd(),
        "%s is read from %s, but has %s to %s",
        log(),
        from,
        start,
        durableEnd());
    return read(from, durableEnd(), enoughBytes);
  }

  @Override
  public void trim(long start) {
    checkArgument(start <= durableEnd(), "%s is trimmed past what is durable", log());
    wantedStart = Math.max(wantedStart, start);
    if (wantedStart > this.start && !putsOffTrimming) {
      this.start = wantedStart;
      tail.trim(wantedStart);
      flushSoon();
    }
  }

  @Override
  public boolean isFull() {
    return copy.isFull() || placement.lineup().inSync().stream().anyMatch(context.roll::isFull);
  }

  void putOffTrimming(boolean putsOff) {
    putsOffTrimming = putsOff;
    trim(wantedStart);
  }

  /** Has a log with no records go on from a later offset, as if it had been trimmed there. */
  void beginAt(long offset) {
    checkState(start == end() && offset > start, "%s cannot begin at %s", log(), offset);
    tail.close();
    tail = context.tails.open(offset);
    start = offset;
    copy.trim(offset);
  }

  long epoch() {
    return placement.epoch();
  }

  long round() {
    return round;
  }

  boolean isOpen() {
    return state == State.OPEN;
  }

  /** Whether anyone waits for the other copies. */
  boolean isAwaited() {
    return durableEnd() < end() || !awaitingRound.isEmpty();
  }

  boolean isInMemory(long offset) {
    return offset >= tail.start();
  }

  /** Records from memory, durable or not. */
  List<ByteString> recent(long from, int enoughBytes) {
    return tail.read(from, end(), enoughBytes);
  }

  /** Adds what makes another copy join this term. */
  void seal(LogShipment.Part.Builder part) {
    part.setSeal(copy.label()).setNews(placement.toNews());
  }

  /** Takes a later placement of the same epoch. */
  void follow(Placement later) {
    if (later.revision() > placement.revision()) {
      placement = later;
      proposed.clear();
    }
    if (state == State.PROMISING) {
      return;
    }
    Lineup lineup = placement.lineup();
    followers.stream().filter(follower -> !lineup.has(follower.node())).forEach(Follower::dismiss);
    followers.removeIf(follower -> !lineup.has(follower.node()));
    for (NodeId node : lineup.all()) {
      if (!node.equals(lineup.primary())
          && followers.stream().noneMatch(follower -> follower.node().equals(node))) {
        followers.add(new Follower(this, node, context.couriers.to(node)));
      }
    }
    followers.forEach(Follower::wake);
    advance();
  }

  /** The lagging nodes that have every record that may be durable. */
  List<NodeId> caughtUp() {
    return followers.stream().filter(this::isCaughtUp).map(Follower::node).toList();
  }

  /** Whether a write to the catalog may yet take effect, until another does. */
  boolean isInDoubt() {
    return !proposed.isEmpty();
  }

  /** Must be called before a lineup is written to the catalog. */
  void propose(Lineup next) {
    next.inSync().stream().filter(node -> !isInSync(node)).forEach(proposed::add);
  }

  /** Whether shipments should go to a node. */
  boolean serves(NodeId node) {
    return context.roll.isUp(node) && (isInSync(node) || !context.roll.isStopping(node));
  }

  /** A full disk is not made to take a backlog. It hears only of trims, which may give it room. */
  boolean sendsRecordsTo(NodeId node) {
    return isInSync(node) || !context.roll.isFull(node);
  }

  void onReceipt(Follower follower) {
    advance();
    if (isCaughtUp(follower)) {
      context.hurry.accept(log());
    }
  }

  void close() {
    state = State.ENDED;
    followers.forEach(Follower::dismiss);
    followers.clear();
    tail.close();
    unwritten = List.of();
    awaitingDurable.fail(ended());
    awaitingRound.fail(ended());
    openReads.fail(ended());
  }

  /** Durable records, from {@link #start} on. */
  CompletableFuture<List<ByteString>> read(long from, long to, int enoughBytes) {
    if (state == State.ENDED) {
      return failedFuture(ended());
    }
    if (isInMemory(from)) {
      return completedFuture(tail.read(from, to, enoughBytes));
    }
    var read = new CompletableFuture<List<ByteString>>();
    Runnable forget = openReads.add(read);
    readOffsets.add(from);
    Outcomes.onOrStop(
        context.host,
        copy.read(from, to, enoughBytes),
        records -> {
          forget.run();
          readOffsets.remove(from);
          if (state != State.ENDED) {
            checkState(!records.isEmpty(), "the disk has lost record %s of %s", from, log());
            trimCopy();
            read.complete(records);
          }
        });
    return read;
  }

  private void beginSealing() {
    if (state == State.PROMISING) {
      state = State.SEALING;
      follow(placement);
    }
  }

  /** All that a steward does in one turn shares a write and a shipment. */
  private void flushSoon() {
    if (!isFlushScheduled) {
      isFlushScheduled = true;
      context.host.execute(this::flush);
    }
  }

  private void flush() {
    isFlushScheduled = false;
    if (state == State.ENDED) {
      return;
    }
    if (!unwritten.isEmpty()) {
      copy.append(unwritten);
      unwritten = new ArrayList<>();
      long writtenEnd = copy.end();
      Outcomes.onOrStop(
          context.host,
          copy.synced(),
          done -> {
            syncedEnd = Math.max(syncedEnd, writtenEnd);
            advance();
          });
    }
    trimCopy();
    for (Follower follower : followers) {
      follower.wake();
      if (isInSync(follower.node()) && !context.roll.isUp(follower.node())) {
        context.hurry.accept(log());
      }
    }
    advance();
  }

  private void trimCopy() {
    copy.trim(readOffsets.isEmpty() ? start : Math.min(start, readOffsets.elementSet().first()));
  }

  private void advance() {
    if (state == State.PROMISING || state == State.ENDED) {
      return;
    }
    long everywhereEnd = syncedEnd;
    long everywhereRound = round;
    for (Follower follower : followers) {
      if (isWaitedFor(follower)) {
        everywhereEnd = Math.min(everywhereEnd, follower.syncedEnd());
        everywhereRound = Math.min(everywhereRound, follower.vouchedRound());
      }
    }
    if (everywhereEnd >= durableEnd()) {
      state = State.OPEN;
      tail.markDurable(everywhereEnd);
      awaitingDurable.release(everywhereEnd);
      awaitingRound.release(everywhereRound);
    }
  }

  /**
   * One that is on the primary's heels is waited for too, or a busy log might outrun it for ever.
   */
  private boolean isWaitedFor(Follower follower) {
    NodeId node = follower.node();
    return isInSync(node)
        || proposed.contains(node)
        || (follower.isClose() && serves(node) && sendsRecordsTo(node));
  }

  private boolean isCaughtUp(Follower follower) {
    NodeId node = follower.node();
    return !isInSync(node) && sendsRecordsTo(node) && follower.syncedEnd() >= durableEnd();
  }

  boolean isInSync(NodeId node) {
    return placement.lineup().inSync().contains(node);
  }

  private static Refusal ended() {
    return new Refusal("its primary has changed");
  }
}
