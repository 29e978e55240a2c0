package dev.strum.pubsub.relay;

import static dev.strum.pubsub.route.Handling.DONE;

import com.google.common.collect.Comparators;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.route.Cargo;
import dev.strum.ring.Async;
import dev.strum.ring.Outcomes;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Deque;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A queue for each destination that something is on its way to. Each has one batch under way, and
 * what comes meanwhile forms the next. A batch always begins with the first item that has no
 * receipt, so a receiver needs only the highest number that it has seen to keep order and drop
 * repeats. Any thread may add.
 *
 * @param <K> a destination
 */
public final class Outboxes<K, T> {

  /** Beyond these, for one destination and for the node, nothing more is taken. */
  public static final long MAX_BYTES = 32 << 20;

  static final long MAX_NODE_BYTES =
      Math.max(MAX_BYTES, Math.min(256 << 20, Runtime.getRuntime().maxMemory() / 8));

  /** Beyond these, publishers who want no receipt are made to wait too. */
  public static final int HIGH_WATER_BYTES = 2 << 20;

  private static final long NODE_HIGH_WATER_BYTES = MAX_NODE_BYTES / 2;

  /** Each try has an encoded copy of its items, so beyond this further ones wait their turn. */
  static final long MAX_BYTES_UNDER_WAY = MAX_NODE_BYTES / 2;

  /** About what an item takes in memory beside its cargo. */
  private static final int PLACE_BYTES = 64;

  private static final int LOT_BYTES = 512 << 10;
  private static final int BATCH_BYTES = 2 * LOT_BYTES;
  private static final long FIRST_RETRY_MILLIS = 4;
  private static final long LONGEST_RETRY_MILLIS = 100;
  private static final Duration SHORTEST_WATCH = Duration.ofMillis(100);

  /** An item, with a number above all that were given before it for its destination. */
  public record Numbered<T>(long sequence, T item) {}

  /** Makes one try at a batch, on the carrier. */
  public interface Courier<K, T> {
    /**
     * The future gives whether the batch has arrived. It is tried again if not, and also after a
     * failure, unless that is a {@link RefusedException} or an {@link UndeliverableException}.
     *
     * @param failing how long ago an unbroken run of failed tries began, or zero
     */
    CompletableFuture<Boolean> carry(K destination, List<Numbered<T>> batch, Duration failing);
  }

  /** Items that share a receipt. It takes no more once it is numbered, at its first try. */
  private final class Lot {
    private final List<T> items = new ArrayList<>();
    private final List<Cargo> cargoes = new ArrayList<>();
    private final CompletableFuture<Void> receipt = new CompletableFuture<>();
    private final long dueNanos = post.host().elapsedNanos() + Broker.PATIENCE.toNanos();
    private @Nullable CompletableFuture<Void> over;
    private long firstSequence;
    private int bytes;

    CompletableFuture<Void> over() {
      if (over == null) {
        over = receipt.exceptionally(failure -> null);
      }
      return over;
    }
  }

  /** It is being tried for as long as it exists, and goes when a try finds it empty. */
  private final class Outbox {
    private final K destination;
    private final Deque<Lot> lots = new ArrayDeque<>();
    private long bytes;
    private @Nullable Cargo latest;
    private @Nullable Throwable lastFailure;
    private long failingSinceNanos;
    private long retryMillis = FIRST_RETRY_MILLIS;

    Outbox(K destination) {
      this.destination = destination;
    }

    /** What has been taken once is taken again, or an event with many copies would never pass. */
    boolean hasRoomFor(Cargo cargo) {
      return bytes <= MAX_BYTES || cargo == latest;
    }

    Lot add(T item, Cargo cargo, int itemBytes) {
      Lot lot = lots.peekLast();
      if (lot == null || lot.firstSequence > 0 || lot.bytes + itemBytes > LOT_BYTES) {
        lot = new Lot();
        lots.addLast(lot);
        watchDeadlines(Broker.PATIENCE);
      }
      lot.items.add(item);
      lot.cargoes.add(cargo);
      lot.bytes += itemBytes;
      bytes += itemBytes;
      latest = cargo;
      post.queuedBytes().addAndGet(PLACE_BYTES + cargo.hold());
      return lot;
    }

    /** Takes out the first lots, for as long as they are over. */
    List<Lot> removeWhile(Predicate<Lot> isOver) {
      List<Lot> removed = new ArrayList<>();
      long freedBytes = 0;
      while (!lots.isEmpty() && isOver.test(lots.getFirst())) {
        Lot lot = lots.removeFirst();
        removed.add(lot);
        bytes -= lot.bytes;
        for (Cargo cargo : lot.cargoes) {
          freedBytes += PLACE_BYTES + cargo.release();
        }
      }
      post.queuedBytes().addAndGet(-freedBytes);
      return removed;
    }
  }

  private final Post post;
  private final String destinations;
  private final Courier<K, T> courier;
  private final Map<K, Outbox> outboxes = new LinkedHashMap<>();
  private long nextSequence = 1;
  private boolean isWatchingDeadlines;

  // Only the carrier uses these two.
  private final Deque<Outbox> awaitingTurn = new ArrayDeque<>();
  private long bytesUnderWay;

  /** The destinations are named in failures, as in "the subscribers' nodes". */
  public Outboxes(Post post, String destinations, Courier<K, T> courier) {
    this.post = post;
    this.destinations = destinations;
    this.courier = courier;
  }

  /**
   * Gives the item's receipt if that is wanted, and otherwise the backpressure. Both are shared.
   */
  public CompletableFuture<Void> add(K destination, T item, Cargo cargo) {
    return add(destination, item, cargo, 0);
  }

  /** The same for an item that is sent with so many bytes beside its cargo's. */
  public synchronized CompletableFuture<Void> add(
      K destination, T item, Cargo cargo, int addressBytes) {
    Outbox outbox = outboxes.get(destination);
    long nodeBytes = post.queuedBytes().get();
    if ((nodeBytes > MAX_NODE_BYTES && !cargo.isHeld())
        || (outbox != null && !outbox.hasRoomFor(cargo))) {
      return cargo.wantsReceipt()
          ? CompletableFuture.failedFuture(
              new RefusedException("too many events are already waiting for " + destinations))
          : DONE;
    }
    boolean isNew = outbox == null;
    if (outbox == null) {
      outbox = new Outbox(destination);
      outboxes.put(destination, outbox);
    }
    Lot lot = outbox.add(item, cargo, cargo.bytes() + addressBytes);
    if (isNew) {
      attemptSoon(outbox);
    }
    if (cargo.wantsReceipt()) {
      return lot.receipt;
    }
    return outbox.bytes > HIGH_WATER_BYTES || nodeBytes > NODE_HIGH_WATER_BYTES ? lot.over() : DONE;
  }

  /** Completes once all that was added before has arrived or failed. */
  public synchronized CompletableFuture<Void> drained() {
    return Async.whenAll(
        outboxes.values().stream()
            .filter(outbox -> !outbox.lots.isEmpty())
            .map(outbox -> outbox.lots.getLast().over())
            .toList());
  }

  private void attemptSoon(Outbox outbox) {
    post.carrier().execute(() -> attemptInTurn(outbox));
  }

  private void attemptInTurn(Outbox outbox) {
    awaitingTurn.addLast(outbox);
    giveTurns();
  }

  private void giveTurns() {
    while (bytesUnderWay < MAX_BYTES_UNDER_WAY && !awaitingTurn.isEmpty()) {
      attempt(awaitingTurn.removeFirst());
    }
  }

  private void attempt(Outbox outbox) {
    List<Lot> lots = nextBatch(outbox);
    if (lots.isEmpty()) {
      return;
    }
    List<Numbered<T>> batch = new ArrayList<>();
    for (Lot lot : lots) {
      bytesUnderWay += lot.bytes;
      long sequence = lot.firstSequence;
      for (T item : lot.items) {
        batch.add(new Numbered<>(sequence++, item));
      }
    }
    long nowNanos = post.host().elapsedNanos();
    if (outbox.lastFailure == null) {
      outbox.failingSinceNanos = nowNanos;
    }
    Duration failing = Duration.ofNanos(nowNanos - outbox.failingSinceNanos);
    Outcomes.on(
        post.carrier(),
        courier.carry(outbox.destination, batch, failing),
        hasArrived -> conclude(outbox, lots, hasArrived, null),
        failure -> conclude(outbox, lots, isFinal(Async.cause(failure)), Async.cause(failure)));
  }

  /** Numbers the lots of an outbox's next try, or closes it if it has none. */
  private synchronized List<Lot> nextBatch(Outbox outbox) {
    if (outbox.lots.isEmpty()) {
      outboxes.remove(outbox.destination);
    }
    List<Lot> lots = new ArrayList<>();
    long bytes = 0;
    for (Lot lot : outbox.lots) {
      bytes += lot.bytes;
      if (bytes > BATCH_BYTES && !lots.isEmpty()) {
        break;
      }
      if (lot.firstSequence == 0) {
        lot.firstSequence = nextSequence;
        nextSequence += lot.items.size();
      }
      lots.add(lot);
    }
    return lots;
  }

  private static boolean isFinal(Throwable failure) {
    return failure instanceof RefusedException || failure instanceof UndeliverableException;
  }

  private void conclude(
      Outbox outbox, List<Lot> lots, boolean isOver, @Nullable Throwable failure) {
    lots.forEach(lot -> bytesUnderWay -= lot.bytes);
    outbox.lastFailure = isOver ? null : failure;
    if (isOver) {
      outbox.retryMillis = FIRST_RETRY_MILLIS;
      finish(outbox, lots::contains, () -> failure);
      awaitingTurn.addLast(outbox);
    } else {
      post.carryLater(Duration.ofMillis(outbox.retryMillis), () -> attemptInTurn(outbox));
      outbox.retryMillis = Math.min(2 * outbox.retryMillis, LONGEST_RETRY_MILLIS);
    }
    giveTurns();
  }

  /** Ends an outbox's first lots, with a failure if there is one. */
  private void finish(
      Outbox outbox, Predicate<Lot> isOver, Supplier<@Nullable Throwable> failures) {
    List<Lot> over;
    synchronized (this) {
      over = outbox.removeWhile(isOver);
    }
    for (Lot lot : over) {
      Throwable failure = failures.get();
      if (failure == null) {
        lot.receipt.complete(null);
      } else {
        lot.receipt.completeExceptionally(failure);
      }
    }
  }

  private synchronized void watchDeadlines(Duration delay) {
    if (!isWatchingDeadlines) {
      isWatchingDeadlines = true;
      post.carryLater(delay, this::failOverdue);
    }
  }

  /** It has a timer of its own, since one try may take as long as an event may wait. */
  private void failOverdue() {
    long nowNanos = post.host().elapsedNanos();
    List<Outbox> all;
    synchronized (this) {
      all = List.copyOf(outboxes.values());
    }
    all.forEach(
        outbox -> finish(outbox, lot -> lot.dueNanos - nowNanos <= 0, () -> timeout(outbox)));
    watchEarliestDeadline(nowNanos);
  }

  private synchronized void watchEarliestDeadline(long nowNanos) {
    isWatchingDeadlines = false;
    outboxes.values().stream()
        .flatMap(outbox -> Stream.ofNullable(outbox.lots.peekFirst()))
        .map(lot -> Duration.ofNanos(lot.dueNanos - nowNanos))
        .min(Comparator.naturalOrder())
        .ifPresent(left -> watchDeadlines(Comparators.max(left, SHORTEST_WATCH)));
  }

  private TimeoutException timeout(Outbox outbox) {
    String cause = outbox.lastFailure == null ? "" : ": " + Async.describe(outbox.lastFailure);
    return new TimeoutException("an event has not reached " + destinations + cause);
  }
}
