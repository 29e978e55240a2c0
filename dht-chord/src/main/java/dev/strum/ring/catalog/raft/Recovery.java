package dev.strum.ring.catalog.raft;

import com.google.common.base.Throwables;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CopyStatus;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.raft.ArcRecovery.Result;
import java.net.SocketTimeoutException;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** One run of {@link ReplicatedCatalog#recover}. */
record Recovery(Link link, Ring ring, Router router, Duration patience, boolean emptyLostArcs) {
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
        link.arcCount(),
        arc ->
            router
                .report(arc)
                .thenApply(report -> new ArcRecovery(arc, Result.INTACT, Optional.empty()))
                .exceptionallyCompose(
                    silent ->
                        survey(arc)
                            .thenCompose(listed -> addAbsentees(arc, listed))
                            .thenCompose(holdings -> decide(arc, holdings))));
  }

  /** Every node of the ring must answer, for a silent one may hold the majority. */
  private CompletableFuture<List<Holding>> survey(int arc) {
    return ring.members()
        .exceptionallyCompose(e -> failure("the ring cannot be listed", false))
        .thenCompose(nodes -> Async.all(nodes.stream().map(node -> probe(arc, node)).toList()));
  }

  /**
   * The ring drops a node that has paused for a few seconds, though its copy is as good as ever. So
   * each member that the copies name is asked too, and is lost only if it cannot be reached at all.
   */
  private CompletableFuture<List<Holding>> addAbsentees(int arc, List<Holding> listed) {
    var absentees =
        listed.stream()
            .flatMap(holding -> link.meet(holding.status().getHintsList()).stream())
            .distinct()
            .filter(node -> listed.stream().noneMatch(holding -> holding.node().id().equals(node)))
            .flatMap(node -> link.peer(node).stream())
            .map(node -> probeAbsentee(arc, node))
            .toList();
    return Async.all(absentees)
        .thenApply(
            found ->
                Stream.concat(listed.stream(), found.stream().flatMap(Optional::stream)).toList());
  }

  private CompletableFuture<Optional<Holding>> probeAbsentee(int arc, Peer node) {
    return link.call(node.id(), arc, CatalogCall.newBuilder().setProbe(true), patience)
        .thenApply(reply -> Optional.of(new Holding(node, reply.getStatus())))
        .exceptionallyCompose(
            e ->
                isSilence(Throwables.getRootCause(e))
                    ? failure(
                        "node " + node.name() + " is paused or hung; resume or kill it", false)
                    : CompletableFuture.completedFuture(Optional.empty()));
  }

  private static boolean isSilence(Throwable cause) {
    return cause instanceof TimeoutException || cause instanceof SocketTimeoutException;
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
