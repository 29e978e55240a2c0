package dev.strum.ring.catalog.raft;

import dev.strum.proto.CatalogCall;
import dev.strum.proto.CopyStatus;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.raft.ArcRecovery.Result;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Collectors;

/** One run of {@link ReplicatedCatalog#recover}. */
record Recovery(Link link, Ring ring, Router router, boolean emptyLostArcs) {
  private static final Duration CALL_LIMIT = Duration.ofSeconds(30);

  /** More writes than a surviving copy can have missed. */
  private static final long REVISION_LEAP = 1L << 32;

  /** Raft's own order: the copy that would win an election comes last. */
  private static final Comparator<CopyStatus> FRESHNESS =
      Comparator.comparingLong(CopyStatus::getGeneration)
          .thenComparingLong(CopyStatus::getLastTerm)
          .thenComparingLong(CopyStatus::getLastIndex);

  private record Holding(Peer node, CopyStatus status) {}

  CompletableFuture<List<ArcRecovery>> run() {
    return Futures.forEachArc(
        arc ->
            router
                .report(arc)
                .thenApply(report -> new ArcRecovery(arc, Result.INTACT, Optional.empty()))
                .exceptionallyCompose(
                    silent -> survey(arc).thenCompose(holdings -> decide(arc, holdings))));
  }

  /** Every node of the ring must answer, for a silent one may hold the majority. */
  private CompletableFuture<List<Holding>> survey(int arc) {
    return ring.members()
        .exceptionallyCompose(e -> failure("the ring cannot be listed", false))
        .thenCompose(nodes -> Futures.all(nodes.stream().map(node -> probe(arc, node)).toList()));
  }

  private CompletableFuture<Holding> probe(int arc, Peer node) {
    return link.call(link.meet(node), arc, CatalogCall.newBuilder().setProbe(true), CALL_LIMIT)
        .thenApply(reply -> new Holding(node, reply.getStatus()))
        .exceptionallyCompose(e -> failure("node " + node.name() + " does not answer", false));
  }

  private CompletableFuture<ArcRecovery> decide(int arc, List<Holding> holdings) {
    Optional<Holding> best =
        holdings.stream()
            .filter(holding -> holding.status().getHasState())
            .max(Comparator.comparing(Holding::status, FRESHNESS));
    if (best.isEmpty()) {
      return emptyLostArcs
          ? rebuild(arc, link.self(), 0, Result.EMPTIED)
          : untouched(arc, Result.LOST);
    }
    CopyStatus status = best.get().status();
    Set<NodeId> voting =
        holdings.stream()
            .filter(holding -> holding.status().getVoting())
            .filter(holding -> holding.status().getGeneration() == link.generation(arc))
            .map(holding -> holding.node().id())
            .collect(Collectors.toSet());
    return Quorum.isMet(status.getMembership(), voting)
        ? untouched(arc, Result.INTACT)
        : rebuild(arc, best.get().node(), status.getRevision(), Result.REBUILT);
  }

  /**
   * A generation is also the floor of its revisions. The clock lifts it above generations that no
   * survivor has heard of, since no arc takes a million writes a second.
   */
  private CompletableFuture<ArcRecovery> rebuild(int arc, Peer node, long revision, Result result) {
    long generation =
        Math.max(
            Math.max(revision, link.generation(arc)) + REVISION_LEAP,
            ChronoUnit.MICROS.between(Instant.EPOCH, Instant.now()));
    var rebuild = CatalogCall.Rebuild.newBuilder().setGeneration(generation);
    var call = CatalogCall.newBuilder().setRebuild(rebuild.setAllowEmpty(result == Result.EMPTIED));
    return link.tryCall(node.id(), arc, call, CALL_LIMIT)
        .thenCompose(
            reply ->
                reply.getDone()
                    ? announce(arc)
                    : failure("node " + node.name() + " did not rebuild arc " + arc, true))
        .thenApply(announced -> new ArcRecovery(arc, result, Optional.of(node)));
  }

  /** Any call spreads the new generation, and so fences the old one. */
  private CompletableFuture<List<Holding>> announce(int arc) {
    return survey(arc).exceptionally(heardLater -> List.of());
  }

  private static CompletableFuture<ArcRecovery> untouched(int arc, Result result) {
    return CompletableFuture.completedFuture(new ArcRecovery(arc, result, Optional.empty()));
  }

  private static <T> CompletableFuture<T> failure(String cause, boolean outcomeUnknown) {
    return CompletableFuture.failedFuture(
        new CatalogException("the recovery is unfinished: " + cause, outcomeUnknown));
  }
}
