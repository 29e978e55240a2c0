package dev.strum.engine.worker;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.common.collect.LinkedHashMultimap;
import com.google.common.collect.SetMultimap;
import com.google.protobuf.Empty;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.StoredQuery;
import dev.strum.proto.Deploy;
import dev.strum.proto.RunName;
import dev.strum.proto.TaskNotice;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * The queries that have tasks on this node. Tasks start at a coordinator's call, but only in the
 * epoch that the catalog shows, and stop when it shows another. So an epoch's tasks start once at
 * most, and none outlives its query, whatever becomes of the coordinator.
 */
public final class Deployments {
  private final Workshop workshop;
  private final Mirror<StoredQuery> queries;
  private final Function<TaskNotice, CompletableFuture<?>> tellCoordinator;
  private final Map<RunName, Deployment> running = new ConcurrentHashMap<>();

  /** Of each query, two at most: its own, and that of its understudy. */
  private final SetMultimap<String, RunName> runs = LinkedHashMultimap.create();

  /** Takes a way to whichever node coordinates a query now, which may change within an epoch. */
  public Deployments(
      Workshop workshop,
      Mirror<StoredQuery> queries,
      Function<TaskNotice, CompletableFuture<?>> tellCoordinator) {
    this.tellCoordinator = tellCoordinator;
    this.workshop = workshop;
    this.queries = queries;
    Site site = workshop.site();
    QueryCalls.DEPLOY.serve(site.calls(), site.host(), (caller, order) -> deployOnceKnown(order));
    QueryCalls.SAVE.serve(
        site.calls(), site.host(), (caller, order) -> find(order.getRun()).save(order));
    QueryCalls.CUE.serve(site.calls(), site.host(), (caller, cue) -> find(cue.getRun()).cue(cue));
    QueryCalls.SHIP.serve(
        site.calls(),
        workshop.workers(),
        (caller, shipment) -> find(shipment.getRun()).receive(shipment));
  }

  /** The query's entry in the catalog has changed. */
  public void review(String name) {
    for (RunName run : List.copyOf(runs.get(name))) {
      if (versionOf(run).isEmpty()) {
        runs.remove(name, run);
        queries.unpin(name);
        requireNonNull(running.remove(run)).stop();
      }
    }
  }

  private CompletableFuture<Empty> deployOnceKnown(Deploy order) {
    String name = order.getRun().getQuery();
    queries.touch(name);
    return queries.whenKnown(name).thenCompose(known -> deploy(order));
  }

  private CompletableFuture<Empty> deploy(Deploy order) {
    String name = order.getRun().getQuery();
    Peer self = workshop.site().self();
    Optional<StoredQuery> version = versionOf(order.getRun());
    checkState(version.isPresent(), "%s has yet to hear of this epoch", self.name());
    checkState(
        Places.nodes(order.getTasksList()).stream()
            .noneMatch(node -> node.id().equals(self.id()) && !node.equals(self)),
        "%s has restarted",
        self.name());
    Deployment deployment =
        running.computeIfAbsent(
            order.getRun(),
            run -> new Deployment(new Run(workshop, version.get(), run, tellCoordinator)));
    if (runs.put(name, order.getRun())) {
      queries.pin(name);
    }
    return deployment.deploy(order);
  }

  private Optional<StoredQuery> versionOf(RunName run) {
    return queries.get(run.getQuery()).filter(StoredQuery::isActive).stream()
        .flatMap(query -> query.versions().stream())
        .filter(version -> version.epoch() == run.getEpoch())
        .findAny();
  }

  private Deployment find(RunName run) {
    Deployment deployment = running.get(run);
    if (deployment == null) {
      throw new IllegalStateException(workshop.site().self().name() + " has not started its tasks");
    }
    return deployment;
  }
}
