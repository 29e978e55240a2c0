package dev.strum.node.daemon;

import com.google.common.base.Ascii;
import dev.strum.columns.UserException;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.node.http.Operations;
import dev.strum.ring.Calls;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.raft.ArcRecovery;
import dev.strum.ring.catalog.raft.ReplicatedCatalog;
import dev.strum.ring.clock.RingClock;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.concurrent.CompletableFuture;

/** Does what operators ask of the ring through this node. */
record RingOperations(
    long ringId,
    Calls calls,
    ReplicatedCatalog catalog,
    ReplicatedLogs logs,
    RingClock clock,
    Registry registry,
    Census census)
    implements Operations {

  @Override
  public CompletableFuture<JsonObject> status() {
    return census
        .take()
        .thenCombine(
            catalog.arcs(),
            (nodes, arcs) -> new RingStatus(ringId, nodes, arcs, clock.status().server()).toJson());
  }

  @Override
  public CompletableFuture<Void> retire(String name) {
    return find(name)
        .thenCompose(census::ask)
        .thenApply(
            report ->
                report.orElseThrow(
                    () ->
                        refusal(
                            "%s is down; start it, or run 'strum forget %1$s' if it is gone for good",
                            name)))
        .thenCompose(
            report -> Membership.askToRetire(calls, Peer.from(report.getRecord().getPeer())));
  }

  @Override
  public CompletableFuture<Void> forget(String name) {
    return find(name)
        .thenCompose(
            node ->
                census
                    .ask(node)
                    .thenCompose(
                        report ->
                            report.isPresent()
                                ? CompletableFuture.completedFuture(false)
                                : logs.forget(node.id())
                                    .thenCompose(done -> registry.remove(node))))
        .thenAccept(
            removed -> {
              if (!removed) {
                throw refusal("%s is up; take it out with 'strum retire %1$s'", name);
              }
            });
  }

  @Override
  public CompletableFuture<JsonObject> recover(boolean emptyLostArcs) {
    return catalog
        .recover(emptyLostArcs)
        .thenApply(
            arcs ->
                JsonObject.of(
                    "arcs", new JsonArray(arcs.stream().map(RingOperations::json).toList())));
  }

  private static JsonObject json(ArcRecovery arc) {
    return new JsonObject()
        .put("arc", arc.arc())
        .put("result", Ascii.toLowerCase(arc.result().name()))
        .put("node", arc.node().map(Peer::name).orElse(null));
  }

  private CompletableFuture<Peer> find(String name) {
    return registry
        .find(name)
        .thenApply(
            found -> found.orElseThrow(() -> refusal("the ring has no node named '%s'", name)));
  }

  @SuppressWarnings("AnnotateFormatMethod")
  private static UserException refusal(String format, String name) {
    return new UserException(UserException.Category.BAD_OPTION, format.formatted(name));
  }
}
