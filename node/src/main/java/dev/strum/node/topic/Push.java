package dev.strum.node.topic;

import dev.strum.engine.rights.Rights;
import dev.strum.node.door.DisplacedException;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * One client's live subscription. Publishers only add to its queue, and its client is given all
 * that came since the last write, so it slows nobody and its batches grow with the load.
 *
 * <p>Last values go first, while the live messages wait: a client then ends with each topic's
 * latest, whichever of the two was found first.
 */
public final class Push implements AutoCloseable {
  private static final int BATCH_BYTES = 512 << 10;

  /**
   * What a client asks for.
   *
   * @param group if not empty, those with this group and selection share its messages out
   * @param isLossy whether a full queue drops messages with a QoS of 1 too, and does not end
   * @param wantsRetained whether the topics' last values come first. A group gets none
   */
  public record Terms(Selection selection, String group, boolean isLossy, boolean wantsRetained) {}

  /** Is called on the subscription's context, and never after that is closed. */
  public interface Client {
    /** The subscription holds on every node. */
    void ready();

    /**
     * Completes once the messages have left this node, and is not called again until then.
     *
     * @param areRetained whether they are last values, and not live messages
     * @param dropped how many found no room since the last call
     */
    Future<Void> send(List<Event> events, boolean areRetained, long dropped);

    /** The subscription has ended. */
    void fail(Throwable cause);
  }

  /** Messages that go in one write. */
  private static final class Batch {
    private final List<Event> events = new ArrayList<>();
    private long bytes;
  }

  private final class Tap implements Subscriber {
    @Override
    public void deliver(Event event) {
      offer(event);
    }

    @Override
    public void missed(String cause) {
      if (!terms.isLossy) {
        context.runOnContext(unused -> fail(new IOException(cause)));
      }
    }
  }

  private final Switchboard board;
  private final Rights rights;
  private final Context context;
  private final Terms terms;
  private final Client client;

  // Only the context uses these.
  private @Nullable FutureTask<?> parsing;
  private @Nullable Subscription subscription;
  private boolean isClosed;

  // This object's lock guards these.
  private final Deque<Batch> queue = new ArrayDeque<>(1);

  /** With the batch that is being written. */
  private long queuedBytes;

  private long allowedBytes;
  private long dropped;
  private boolean isTaking = true;

  /** Whether {@link #sendNext} is sure to be called. */
  private boolean isSending = true;

  Push(Switchboard board, Rights rights, Context context, Terms terms, Client client) {
    this.board = board;
    this.rights = rights;
    this.context = context;
    this.terms = terms;
    this.client = client;
  }

  /** Call it on the context. */
  @Override
  public void close() {
    isClosed = true;
    discard();
    if (parsing != null) {
      parsing.cancel(false);
    }
    if (subscription != null) {
      subscription.close();
    }
  }

  void start() {
    here(CompletableFuture.supplyAsync(() -> terms.selection.parse(rights), this::queueParse))
        .map(interest -> interest.sharedBy(terms.group))
        .compose(interest -> establish(interest).compose(established -> sendRetained(interest)))
        .onComplete(sent -> sendNext(), this::fail);
  }

  /** No limit counts a subscription that has ended, so it must leave the parsers no work. */
  private void queueParse(Runnable parse) {
    if (!isClosed) {
      parsing = new FutureTask<>(parse, null);
      board.parsers.execute(parsing);
    }
  }

  private Future<Void> establish(Interest interest) {
    if (isClosed) {
      return Future.failedFuture("the subscription is closed");
    }
    subscription = board.broker.subscribe(interest, new Tap());
    return here(subscription.established());
  }

  private Future<Void> sendRetained(Interest interest) {
    if (isClosed) {
      return Future.succeededFuture();
    }
    client.ready();
    if (!terms.wantsRetained || interest.isShared()) {
      return Future.succeededFuture();
    }
    return here(
        board.broker.retained(
            interest,
            page ->
                here(CompletableFuture.completedFuture(page))
                    .compose(this::sendRetained)
                    .toCompletionStage()
                    .toCompletableFuture()));
  }

  private Future<Void> sendRetained(List<Event> page) {
    long bytes = page.stream().mapToLong(Event::weightBytes).sum();
    return hold(bytes)
        ? send(page, true, 0).onComplete(sent -> release(bytes))
        : Future.failedFuture(overrun());
  }

  private synchronized boolean hold(long bytes) {
    long neededBytes = queuedBytes + bytes;
    if (isTaking && neededBytes > allowedBytes) {
      allowedBytes = board.allowances.raise(allowedBytes, neededBytes);
    }
    if (neededBytes > allowedBytes) {
      return false;
    }
    queuedBytes = neededBytes;
    return true;
  }

  private synchronized void release(long bytes) {
    queuedBytes -= bytes;
    allowedBytes = board.allowances.lower(allowedBytes, queuedBytes);
  }

  private synchronized void offer(Event event) {
    if (!isTaking) {
      return;
    }
    int bytes = event.weightBytes();
    if (hold(bytes)) {
      if (queue.isEmpty() || queue.getLast().bytes + bytes > BATCH_BYTES) {
        queue.add(new Batch());
      }
      queue.getLast().events.add(event);
      queue.getLast().bytes += bytes;
    } else if (event.qos() == 0 || terms.isLossy) {
      dropped++;
    } else {
      discard();
      context.runOnContext(unused -> fail(overrun()));
    }
    if (!isSending) {
      isSending = true;
      context.runOnContext(unused -> sendNext());
    }
  }

  private void sendNext() {
    Batch batch;
    long missed;
    synchronized (this) {
      if (queue.isEmpty() && dropped == 0) {
        isSending = false;
        return;
      }
      batch = Objects.requireNonNullElseGet(queue.poll(), Batch::new);
      missed = dropped;
      dropped = 0;
    }
    long nowMicros = board.nowMicros.getAsLong();
    batch.events.removeIf(event -> event.hasExpired(nowMicros));
    // By way of the context, so that a fast client does not keep its thread to itself.
    send(batch.events, false, missed)
        .onComplete(sent -> release(batch.bytes))
        .onComplete(sent -> context.runOnContext(unused -> sendNext()), this::fail);
  }

  private Future<Void> send(List<Event> events, boolean areRetained, long missed) {
    if (isClosed) {
      return Future.failedFuture("the subscription is closed");
    }
    return events.isEmpty() && missed == 0
        ? Future.succeededFuture()
        : client.send(events, areRetained, missed);
  }

  private synchronized void discard() {
    isTaking = false;
    release(queue.stream().mapToLong(batch -> batch.bytes).sum());
    queue.clear();
  }

  private void fail(Throwable cause) {
    if (!isClosed) {
      close();
      client.fail(cause);
    }
  }

  private <T> Future<T> here(CompletableFuture<T> result) {
    return Future.fromCompletionStage(result, context);
  }

  private static DisplacedException overrun() {
    return new DisplacedException(
        "the subscriber's queue overflowed, or all the node's did, and messages were lost;"
            + " read faster, or use a named subscription");
  }
}
