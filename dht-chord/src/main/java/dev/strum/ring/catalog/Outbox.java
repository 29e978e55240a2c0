package dev.strum.ring.catalog;

import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcAnswer.Written;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.ArcRequest.Write;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One client's writes to one arc. A few go at once, and those that come meanwhile share a request,
 * so that a burst of thousands, as when a node is lost, takes only a few rounds of Raft.
 */
final class Outbox {
  static final int MAX_OPEN_REQUESTS = 4;

  /** A request takes no more writes once it has so many bytes. */
  private static final int ENOUGH_BYTES = 64 << 10;

  private record Letter(Write write, CompletableFuture<Written> outcome) {}

  private final Arcs arcs;
  private final int arc;
  private final Deque<Letter> waiting = new ArrayDeque<>();
  private int openRequests;

  Outbox(Arcs arcs, int arc) {
    this.arcs = arcs;
    this.arc = arc;
  }

  CompletableFuture<Written> send(Write write) {
    var letter = new Letter(write, new CompletableFuture<>());
    synchronized (this) {
      waiting.add(letter);
    }
    sendWaiting();
    return letter.outcome;
  }

  private void sendWaiting() {
    List<Letter> letters = takeForRequest();
    if (letters.isEmpty()) {
      return;
    }
    var request = ArcRequest.newBuilder().setWrite(letters.get(0).write);
    letters.stream().skip(1).forEach(letter -> request.addMoreWrites(letter.write));
    var unused =
        arcs.ask(arc, request.build())
            .whenComplete(
                (answer, failure) -> {
                  if (failure == null) {
                    onAnswer(letters, answer);
                  } else {
                    onFailure(letters, failure);
                  }
                });
  }

  private synchronized List<Letter> takeForRequest() {
    List<Letter> letters = new ArrayList<>();
    if (openRequests < MAX_OPEN_REQUESTS && !waiting.isEmpty()) {
      openRequests++;
      for (int bytes = 0; bytes < ENOUGH_BYTES && !waiting.isEmpty(); ) {
        bytes += waiting.element().write.getSerializedSize();
        letters.add(waiting.remove());
      }
    }
    return letters;
  }

  private void onAnswer(List<Letter> letters, ArcAnswer answer) {
    synchronized (this) {
      openRequests--;
    }
    letters.get(0).outcome.complete(answer.getWritten());
    for (int index = 1; index < letters.size(); index++) {
      letters.get(index).outcome.complete(answer.getMoreWritten(index - 1));
    }
    sendWaiting();
  }

  /** Those that wait fail too, or a long queue would wait out one patience after another. */
  private void onFailure(List<Letter> letters, Throwable failure) {
    List<Letter> unsent;
    synchronized (this) {
      openRequests--;
      unsent = List.copyOf(waiting);
      waiting.clear();
    }
    letters.forEach(letter -> letter.outcome.completeExceptionally(failure));
    var unavailable = new CatalogException("arc " + arc + " of the catalog is unavailable", false);
    unsent.forEach(letter -> letter.outcome.completeExceptionally(unavailable));
  }
}
