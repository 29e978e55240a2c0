package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.StringValue;
import dev.strum.engine.balance.FairShare;
import dev.strum.engine.balance.NodeLoad;
import dev.strum.engine.balance.TaskLoad;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.MoveAnswer;
import dev.strum.proto.TransferRequest;
import dev.strum.ring.Async;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/**
 * Has a node that has just started take its share of the queries that it finds running in its
 * vicinity. It asks for one move at a time, since coordinators that each gave unasked would all
 * give at once. Use it on the host's thread.
 */
final class Arrival {
  /** A query's tasks, as its coordinator tells of them. */
  record Loads(List<TaskLoad> tasks) {}

  /** A node that does not last so long is given nothing, and others that come with it are seen. */
  private static final Duration DELAY = Duration.ofSeconds(3);

  /** How long a query that is recovering is waited for. */
  private static final Duration LOADS_PATIENCE = Duration.ofSeconds(10);

  private static final Duration MOVE_PATIENCE = Duration.ofMinutes(5);

  private final Workshop workshop;
  private final Site site;
  private final Offices offices;
  private final Errands errands;
  private final Map<String, List<TaskLoad>> loads = new TreeMap<>();
  private final Set<String> refused = new HashSet<>();

  Arrival(Workshop workshop, Offices offices) {
    this.workshop = workshop;
    this.offices = offices;
    site = workshop.site();
    errands = new Errands(site.host());
  }

  /** Queries that come later are placed with this node in view. */
  void begin(List<String> found) {
    if (!found.isEmpty()) {
      errands.after(DELAY, () -> survey(found));
    }
  }

  private void survey(List<String> queries) {
    var unused =
        Async.whenAll(queries.stream().filter(this::isActive).map(this::learnLoads).toList())
            .thenComposeAsync(learned -> errands.insist(this::rivals), site.host())
            .thenCompose(workshop.dispatcher()::survey)
            .thenAccept(
                offers ->
                    takeNext(
                        offers.stream()
                            .filter(offer -> !offer.isLeaving())
                            .map(Gauges::loadOf)
                            .toList()));
  }

  /** On a large ring, the nodes that have those queries' tasks stand for all. */
  private CompletableFuture<List<Peer>> rivals() {
    if (offices.knowsAll()) {
      return site.ring().members();
    }
    Stream<Peer> holders =
        loads.keySet().stream()
            .flatMap(query -> offices.entry(query).stream())
            .flatMap(entry -> Places.nodes(entry.record().getTasksList()).stream())
            .filter(node -> !node.id().equals(site.self().id()));
    return completedFuture(Stream.concat(Stream.of(site.self()), holders).distinct().toList());
  }

  private CompletableFuture<?> learnLoads(String query) {
    return Errands.insistFor(
            site.host(),
            LOADS_PATIENCE,
            () -> offices.ask(query, QueryCalls.LOADS, StringValue.of(query)))
        .thenAccept(
            answer -> loads.put(query, PlanCodec.decode(answer.getValue(), Loads.class).tasks()))
        .exceptionally(leftAlone -> null);
  }

  private void takeNext(List<NodeLoad> nodes) {
    loads.replaceAll(this::asPlacedNow);
    nodes.stream()
        .filter(node -> node.id() == site.self().id().bits())
        .filter(self -> !workshop.dispatcher().agent().isLeaving())
        .findAny()
        .flatMap(self -> new FairShare(self, nodes, loads).next())
        .ifPresent(
            transfer -> {
              var unused = take(transfer).thenRunAsync(() -> takeNext(nodes), site.host());
            });
  }

  /** Completes once this node's copy of the catalog shows the outcome. */
  private CompletableFuture<?> take(FairShare.Transfer transfer) {
    String query = transfer.query();
    TransferRequest request =
        TransferRequest.newBuilder()
            .setQuery(query)
            .setGiver(transfer.giver())
            .addAllTasks(transfer.tasks())
            .build();
    long revision = revisionOf(query);
    return Errands.insistFor(
            site.host(),
            MOVE_PATIENCE,
            () ->
                revisionOf(query) != revision
                    ? completedFuture(MoveAnswer.getDefaultInstance())
                    : offices
                        .ask(query, QueryCalls.TRANSFER, request)
                        .thenApply(Arrival::ifRefused))
        .handle((answer, silence) -> (answer == null || answer.hasRefusal()) && refused.add(query));
  }

  /** Any other answer has changed the query's entry, and is asked for again until that shows. */
  private static MoveAnswer ifRefused(MoveAnswer answer) {
    if (!answer.hasRefusal()) {
      throw new IllegalStateException("the catalog has yet to show the move");
    }
    return answer;
  }

  /** Other nodes may be taking their shares too. */
  private List<TaskLoad> asPlacedNow(String query, List<TaskLoad> tasks) {
    Optional<StoredQuery> stored = offices.entry(query).filter(StoredQuery::isActive);
    return stored.stream()
        .flatMap(entry -> entry.record().getTasksList().stream())
        .flatMap(
            place ->
                tasks.stream()
                    .filter(task -> task.task() == place.getTask())
                    .map(task -> task.on(place.getNode().getId(), refused.contains(query))))
        .toList();
  }

  private boolean isActive(String query) {
    return offices.entry(query).filter(StoredQuery::isActive).isPresent();
  }

  private long revisionOf(String query) {
    return offices.entry(query).map(StoredQuery::revision).orElse(0L);
  }
}
