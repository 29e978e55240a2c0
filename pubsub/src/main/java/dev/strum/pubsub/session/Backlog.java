package dev.strum.pubsub.session;

import dev.strum.pubsub.Event;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The messages that wait for a node's clients, in queues that share one budget. Past it the longest
 * queues give way, so a slow client costs the others nothing. Any thread may call.
 */
final class Backlog {
  static final int MAX_QUEUE_BYTES = 64 << 20;

  /** What a place in a queue takes, beside its event. */
  private static final int PLACE_BYTES = 72;

  /** An event that is counted once, in however many queues it waits. */
  private static final class Charge {
    private final Event event;
    private final int bytes;
    private int holders;

    Charge(Event event) {
      this.event = event;
      this.bytes = event.weightBytes();
    }
  }

  private record Place(Delivery delivery, Charge charge) {}

  private final long budgetBytes;
  private final Set<Queue> queues = new LinkedHashSet<>();
  private long usedBytes;

  /** An event comes for all of its subscribers in a row. */
  private @Nullable Charge latest;

  Backlog(long budgetBytes) {
    this.budgetBytes = budgetBytes;
  }

  /**
   * Neither callback may block, or call the backlog.
   *
   * @param onNewHead runs when a message comes first in the queue, other than by a poll
   * @param onOverflow runs once the queue has closed itself, rather than drop a message of QoS 1
   */
  synchronized Queue newQueue(Runnable onNewHead, Runnable onOverflow) {
    Queue queue = new Queue(onNewHead, onOverflow);
    queues.add(queue);
    return queue;
  }

  private Charge charge(Event event) {
    @SuppressWarnings("ReferenceEquality")
    Charge charge = latest != null && latest.event == event ? latest : new Charge(event);
    latest = charge;
    usedBytes += PLACE_BYTES + (charge.holders++ == 0 ? charge.bytes : 0);
    return charge;
  }

  private void refund(Charge charge) {
    usedBytes -= PLACE_BYTES + (--charge.holders == 0 ? charge.bytes : 0);
  }

  /** Frees an eighth more than it must, so that the sorting is rare. */
  private void relieve() {
    List<Queue> longestFirst = new ArrayList<>(queues);
    longestFirst.sort(Comparator.comparingLong(queue -> -queue.bytes));
    for (Queue queue : longestFirst) {
      if (usedBytes <= budgetBytes - budgetBytes / 8) {
        return;
      }
      queue.shed();
    }
  }

  /** Messages of QoS 0 may fill half of it, and are then dropped. */
  final class Queue {
    private final Runnable onNewHead;
    private final Runnable onOverflow;
    private ArrayDeque<Place> places = new ArrayDeque<>();

    /** It was taken last, and may still be on its way out. */
    private @Nullable Place taken;

    private long bytes;
    private boolean isClosed;

    private Queue(Runnable onNewHead, Runnable onOverflow) {
      this.onNewHead = onNewHead;
      this.onOverflow = onOverflow;
    }

    void add(Delivery delivery) {
      synchronized (Backlog.this) {
        if (isClosed || (delivery.qos() == 0 && bytes >= MAX_QUEUE_BYTES / 2)) {
          return;
        }
        if (bytes >= MAX_QUEUE_BYTES) {
          overflow();
          return;
        }
        Charge charge = charge(delivery.event());
        bytes += PLACE_BYTES + charge.bytes;
        places.add(new Place(delivery, charge));
        if (places.size() == 1) {
          onNewHead.run();
        }
        if (usedBytes > budgetBytes) {
          relieve();
        }
      }
    }

    /**
     * Takes the first message, if there is one and it may go. That counts until the next call,
     * which must come only when the client has room again.
     */
    @Nullable Delivery pollIf(Predicate<Delivery> mayGo) {
      synchronized (Backlog.this) {
        vacateTaken();
        Place first = places.peek();
        if (first == null || !mayGo.test(first.delivery)) {
          return null;
        }
        taken = places.remove();
        return first.delivery;
      }
    }

    /** Whether all that was added has left or been dropped. Never so after an overflow. */
    boolean isDrained() {
      synchronized (Backlog.this) {
        return bytes == 0 && !isClosed;
      }
    }

    long bytes() {
      synchronized (Backlog.this) {
        return bytes;
      }
    }

    void close() {
      synchronized (Backlog.this) {
        isClosed = true;
        queues.remove(this);
        keepOnly(delivery -> false);
        vacateTaken();
      }
    }

    /** Drops what is of QoS 0, and gives up if that does not halve it. */
    private void shed() {
      long bytesBefore = bytes;
      keepOnly(delivery -> delivery.qos() > 0);
      if (bytes > bytesBefore / 2) {
        overflow();
      } else {
        onNewHead.run();
      }
    }

    private void overflow() {
      close();
      onOverflow.run();
    }

    private void keepOnly(Predicate<Delivery> isKept) {
      ArrayDeque<Place> before = places;
      places = new ArrayDeque<>();
      for (Place place : before) {
        if (isKept.test(place.delivery)) {
          places.add(place);
        } else {
          vacate(place);
        }
      }
    }

    private void vacateTaken() {
      if (taken != null) {
        vacate(taken);
        taken = null;
      }
    }

    private void vacate(Place place) {
      bytes -= PLACE_BYTES + place.charge.bytes;
      refund(place.charge);
    }
  }
}
