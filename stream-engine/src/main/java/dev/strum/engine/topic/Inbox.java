package dev.strum.engine.topic;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Streams;
import dev.strum.pubsub.Event;
import dev.strum.ring.Async;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * The messages on their way into one stream, in order. A worker takes those that came since its
 * last turn, so the busier the topic, the larger the batches. Any thread may call.
 */
@SuppressWarnings({
  "FutureReturnValueIgnored", // Each outcome goes to its round.
  "ReferenceEquality" // A sender equals only itself.
})
final class Inbox {
  /** Bounds a worker's turn. */
  private static final int ROUND_MESSAGES = 1024;

  /** A message takes ten times its own memory once it has been parsed. */
  private static final int MAX_PARSED_MESSAGES = 8 * ROUND_MESSAGES;

  /** Serves until its stream is redefined, or it has failed. */
  private record Sender(Payloads payloads, Producer producer) {}

  /** Messages that are parsed together, and share an outcome. */
  private record Round(Sender sender, List<Event> events, CompletableFuture<Void> stored) {}

  private final String name;
  private final Streams streams;
  private final Executor workers;
  private final Deque<Round> waiting = new ArrayDeque<>();
  private Table stream;
  private @Nullable Sender sender;
  private long senders;
  private int parsedMessages;
  private boolean hasWorker;

  /** Takes a name that no other sender to the stream has. */
  Inbox(String name, Table stream, Streams streams, Executor workers) {
    this.name = name;
    this.stream = stream;
    this.streams = streams;
    this.workers = workers;
  }

  synchronized Table stream() {
    return stream;
  }

  /** Messages that have come already go by the old definition. */
  synchronized void redefine(Table changed) {
    stream = changed;
    sender = null;
  }

  /** Completes once the messages are durable, as rows or as rejects, or the stream is gone. */
  synchronized CompletableFuture<Void> add(List<Event> events) {
    if (sender == null) {
      sender = new Sender(new Payloads(stream), streams.producer(stream, name + "/" + ++senders));
    }
    List<CompletableFuture<Void>> outcomes = new ArrayList<>(1);
    for (int from = 0, to; from < events.size(); from = to) {
      Round last = waiting.peekLast();
      if (last == null || last.sender != sender || last.events.size() == ROUND_MESSAGES) {
        last = new Round(sender, new ArrayList<>(), new CompletableFuture<>());
        waiting.add(last);
      }
      to = Math.min(events.size(), from + ROUND_MESSAGES - last.events.size());
      last.events.addAll(events.subList(from, to));
      outcomes.add(last.stored);
    }
    callWorker();
    return outcomes.size() == 1 ? outcomes.get(0) : Async.whenAll(outcomes);
  }

  private synchronized void callWorker() {
    if (!hasWorker && !waiting.isEmpty() && parsedMessages < MAX_PARSED_MESSAGES) {
      hasWorker = true;
      workers.execute(this::storeNext);
    }
  }

  private void storeNext() {
    Round round;
    synchronized (this) {
      round = waiting.remove();
      parsedMessages += round.events.size();
    }
    CompletableFuture.completedFuture(round)
        .thenCompose(Inbox::store)
        .whenComplete((done, failure) -> finish(round, failure));
    synchronized (this) {
      hasWorker = false;
      callWorker();
    }
  }

  private static CompletableFuture<Void> store(Round round) {
    List<CompletableFuture<?>> receipts = new ArrayList<>();
    Sender by = round.sender;
    by.payloads.read(
        round.events,
        messages -> by.producer.sendIfGood(messages).map(receipts::add).isPresent(),
        delivery -> receipts.add(by.producer.send(delivery)));
    return Async.whenAll(receipts);
  }

  /** The rounds that wait for a failed producer fail in their turn, at once. */
  private void finish(Round round, @Nullable Throwable failure) {
    synchronized (this) {
      parsedMessages -= round.events.size();
      if (failure != null && sender == round.sender) {
        sender = null;
      }
      callWorker();
    }
    if (failure == null || isGone(failure)) {
      round.stored.complete(null);
    } else {
      round.stored.completeExceptionally(Async.cause(failure));
    }
  }

  private static boolean isGone(Throwable failure) {
    return Async.cause(failure) instanceof UserException refusal
        && refusal.category() == UserException.Category.UNKNOWN_NAME;
  }
}
