package dev.strum.engine.coordinator;

import static com.google.common.base.Preconditions.checkState;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.StringValue;
import dev.strum.engine.dispatch.Offer;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Hands over all that depends on a node that is about to stop: its logs' primacy, its tasks, and
 * then each query that it coordinates. Use it once, on the host's thread.
 */
final class Drain {
  /** Fewer could not go on without this node, so there would be nothing to gain. */
  private static final int LEAST_STAYING = 2;

  /** A node that is busy may miss one. */
  private static final int ROLL_CALLS_TO_GIVE_UP = 2;

  private static final Duration ROLL_CALL_PERIOD = Duration.ofMillis(100);

  /** Enough to hide the waits within a move, and few enough to leave time for rows. */
  private static final int QUERIES_AT_ONCE = 16;

  /** A refusal may only mean that a taker was slow to answer, or that the query is starting. */
  private static final int REFUSALS_TO_GIVE_UP = 3;

  private final Workshop workshop;
  private final Site site;
  private final Offices offices;
  private final Errands errands;
  private final CompletableFuture<Optional<String>> outcome = new CompletableFuture<>();
  private final Map<String, Integer> refusals = new HashMap<>();
  private List<Peer> staying = List.of();
  private int missedRollCalls;

  Drain(Workshop workshop, Offices offices) {
    this.workshop = workshop;
    this.offices = offices;
    site = workshop.site();
    errands = new Errands(site.host());
  }

  /** See {@link Queries#drain}. */
  CompletableFuture<Optional<String>> run() {
    workshop.dispatcher().agent().leave();
    errands.after(
        Queries.DRAIN_LIMIT, () -> end("that took over " + Queries.DRAIN_LIMIT.toSeconds() + " s"));
    callRoll();
    return outcome.whenComplete((obstacle, never) -> errands.close());
  }

  /** It asks the nodes themselves, for the catalog may have stopped with them. */
  private void callRoll() {
    var unused =
        errands
            .insist(
                () ->
                    site.ring()
                        .followers(site.self().id(), Ring.MAX_FOLLOWERS)
                        .exceptionally(lost -> staying))
            .thenCompose(workshop.dispatcher()::survey)
            .thenAccept(this::hear);
  }

  private void hear(List<Offer> offers) {
    List<Peer> present = stayers(offers);
    if (present.size() >= LEAST_STAYING) {
      boolean isFirst = staying.isEmpty();
      staying = present;
      missedRollCalls = 0;
      if (isFirst) {
        handOverAll();
      }
    } else if (++missedRollCalls == ROLL_CALLS_TO_GIVE_UP) {
      end("too few nodes stay");
    }
    errands.after(ROLL_CALL_PERIOD, this::callRoll);
  }

  private void handOverAll() {
    var unused =
        CompletableFuture.allOf(workshop.logs().stepBack(Queries.DRAIN_LIMIT), handOverQueries())
            .whenCompleteAsync(
                (done, failure) -> {
                  if (failure != null) {
                    end(Async.describe(failure));
                  }
                  outcome.complete(
                      offices.names().stream()
                          .filter(this::hasTasksOf)
                          .findFirst()
                          .map(query -> "the tasks of " + query + " could not move"));
                },
                site.host());
  }

  /** Goes round again, since this node may have won an election meanwhile. */
  private CompletableFuture<Void> handOverQueries() {
    Queue<String> waiting = new ArrayDeque<>(offices.names());
    waiting.removeIf(query -> !mustVacate(query) && !leads(query));
    return waiting.isEmpty()
        ? completedFuture(null)
        : Async.whenAll(
                Stream.generate(() -> handOverEach(waiting)).limit(QUERIES_AT_ONCE).toList())
            .thenCompose(done -> handOverQueries());
  }

  private CompletableFuture<Void> handOverEach(Queue<String> waiting) {
    String query = waiting.poll();
    return query == null
        ? completedFuture(null)
        : errands
            .insist(() -> vacate(query))
            .thenCompose(vacated -> errands.insist(() -> passOn(query)))
            .thenCompose(passed -> handOverEach(waiting));
  }

  /** Like the next, it fails until the catalog shows that it is done. */
  private CompletableFuture<Void> vacate(String query) {
    return !mustVacate(query)
        ? completedFuture(null)
        : offices
            .ask(query, QueryCalls.VACATE, StringValue.of(query))
            .thenAcceptAsync(
                answer -> {
                  if (answer.hasRefusal() || answer.hasInterruption()) {
                    refusals.merge(query, 1, Integer::sum);
                  }
                  checkState(!mustVacate(query));
                },
                site.host());
  }

  private CompletableFuture<Void> passOn(String query) {
    return !leads(query)
        ? completedFuture(null)
        : heirOf(query)
            .thenAcceptAsync(
                heir -> {
                  heir.ifPresent(node -> offices.passOn(query, node));
                  checkState(!leads(query));
                },
                site.host());
  }

  /** Only the nodes that follow a query's name are sure to know of it. */
  private CompletableFuture<Optional<Peer>> heirOf(String query) {
    return site.ring()
        .followers(NodeId.ofName(query), Ring.MAX_FOLLOWERS)
        .thenComposeAsync(
            near -> {
              Optional<Peer> known = near.stream().filter(staying::contains).findFirst();
              return known.isPresent()
                  ? completedFuture(known)
                  : workshop
                      .dispatcher()
                      .survey(near)
                      .thenApply(offers -> stayers(offers).stream().findFirst());
            },
            site.host());
  }

  private static List<Peer> stayers(List<Offer> offers) {
    return offers.stream().filter(offer -> !offer.isLeaving()).map(Offer::node).toList();
  }

  private boolean mustVacate(String query) {
    return hasTasksOf(query) && refusals.getOrDefault(query, 0) < REFUSALS_TO_GIVE_UP;
  }

  private boolean hasTasksOf(String query) {
    return offices.entry(query).filter(StoredQuery::isActive).stream()
        .flatMap(entry -> entry.record().getTasksList().stream())
        .anyMatch(task -> task.getNode().equals(site.self().toInfo()));
  }

  private boolean leads(String query) {
    return offices.coordinatorOf(query).filter(site.self()::equals).isPresent();
  }

  private void end(String obstacle) {
    outcome.complete(Optional.of(obstacle));
  }
}
