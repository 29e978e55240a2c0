package dev.strum.client;

import dev.strum.columns.UserException;
import dev.strum.proto.api.Messages;
import dev.strum.proto.api.Published;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Publishes messages in order. One goes at once if all before it are acknowledged, and otherwise
 * with those that follow it, so batches grow with the load and no timer is waited for. Any thread
 * may call.
 *
 * <p>When its node is lost, it sends another what was not acknowledged, in order, but for those
 * with a QoS of 0. Subscribers may then get some twice. Once it has failed, as it does when a
 * message is refused, all that is not acknowledged fails alike, and so does every later call.
 */
public final class Publisher implements AutoCloseable {
  private static final int BATCH_BYTES = 256 << 10;
  private static final int MAX_OPEN_BATCHES = 8;

  /** About what a message adds to a batch beside its topic and payload. */
  private static final int OVERHEAD_BYTES = 16;

  private record Batch(List<TopicMessage> messages, CompletableFuture<Void> acknowledged) {
    Batch() {
      this(new ArrayList<>(), new CompletableFuture<>());
    }
  }

  private final Nodes nodes;
  private final Outage outage;
  private final Deque<Batch> unanswered = new ArrayDeque<>();
  private Batch filling = new Batch();
  private long fillingBytes;
  private long sentBatches;
  private @Nullable Call<Messages, Published> call;
  private @Nullable RuntimeException failure;
  private boolean closed;

  private Publisher(Nodes nodes, Outage outage) {
    this.nodes = nodes;
    this.outage = outage;
  }

  static Publisher open(Nodes nodes, Outage outage) {
    Publisher publisher = new Publisher(nodes, outage);
    new Receiver<>(
            outage, publisher::connect, publisher::detach, publisher::settle, publisher::fail)
        .start("strum-publisher");
    return publisher;
  }

  /**
   * Takes a message, after waiting for room if a few megabytes are not yet acknowledged.
   *
   * @return completes with the acknowledgement, on a thread that must not be made to wait. Messages
   *     that go together share it
   */
  public synchronized CompletableFuture<Void> publish(TopicMessage message) {
    int size = message.payload().size();
    if (size > TopicMessage.MAX_PAYLOAD_BYTES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "a message has %d bytes at most, not %d".formatted(TopicMessage.MAX_PAYLOAD_BYTES, size));
    }
    while (failure == null && fillingBytes >= BATCH_BYTES) {
      Waits.interruptibly(this::wait);
    }
    Waits.rethrow(failure);
    if (closed) {
      throw new IllegalStateException("the publisher is closed");
    }
    Batch batch = filling;
    batch.messages.add(message);
    fillingBytes += OVERHEAD_BYTES + message.topic().length() + size;
    sendIfDue();
    return batch.acknowledged;
  }

  /** Waits until all that was published before is acknowledged. */
  public synchronized void flush() {
    long awaited = sentBatches + (filling.messages.isEmpty() ? 0 : 1);
    while (failure == null && sentBatches - unanswered.size() < awaited) {
      Waits.interruptibly(this::wait);
    }
    Waits.rethrow(failure);
  }

  /** Waits until all is acknowledged. */
  @Override
  public synchronized void close() {
    if (closed) {
      return;
    }
    try {
      flush();
    } finally {
      closed = true;
      if (call != null) {
        call.close();
      }
    }
  }

  private void sendIfDue() {
    boolean isDue =
        fillingBytes >= BATCH_BYTES
            ? unanswered.size() < MAX_OPEN_BATCHES
            : fillingBytes > 0 && unanswered.isEmpty();
    if (isDue && call != null) {
      call.send(TopicWire.encode(filling.messages));
      unanswered.add(filling);
      sentBatches++;
      filling = new Batch();
      fillingBytes = 0;
    }
  }

  private Call<Messages, Published> connect() throws NodeLost {
    detach();
    Call<Messages, Published> fresh = nodes.call(TopicWire.PUBLISH_ALL);
    attach(fresh);
    return fresh;
  }

  private synchronized void detach() {
    call = null;
    if (closed) {
      throw new StrumException("the publisher was closed before its messages were acknowledged");
    }
  }

  private synchronized void attach(Call<Messages, Published> fresh) {
    if (closed) {
      fresh.close();
    }
    call = fresh;
    for (Batch batch : unanswered) {
      batch.messages.removeIf(message -> message.qos() == 0);
      fresh.send(
          batch.messages.isEmpty()
              ? Messages.getDefaultInstance()
              : TopicWire.encode(batch.messages));
    }
    if (unanswered.isEmpty()) {
      outage.end();
    }
    sendIfDue();
    notifyAll();
  }

  private void settle(Published answer) {
    oldest().acknowledged.complete(null);
    dropOldest();
  }

  private synchronized Batch oldest() {
    return unanswered.element();
  }

  private synchronized void dropOldest() {
    unanswered.remove();
    sendIfDue();
    notifyAll();
  }

  private void fail(RuntimeException cause) {
    giveUp(cause).forEach(batch -> batch.acknowledged.completeExceptionally(cause));
  }

  private synchronized List<Batch> giveUp(RuntimeException cause) {
    List<Batch> lost = new ArrayList<>(unanswered);
    lost.add(filling);
    failure = closed && unanswered.isEmpty() && fillingBytes == 0 ? null : cause;
    notifyAll();
    return lost;
  }
}
