package dev.strum.ring.catalog.raft;

import dev.strum.proto.ArcRequest;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.proto.LeaderReport;
import dev.strum.proto.Membership;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;

/**
 * A copy's belief that it leads, as of the arrival of one call. Before it answers a read, a
 * majority must confirm its term afresh (Ongaro, 6.4). Ratis's own linearizable reads will not do:
 * they skip that check when the commit index has not moved since the last one, so a deposed leader
 * would go on answering.
 */
record Leadership(Replica copy, long term, Membership membership, Link link) {
  /** How many entries a member may trail by under load, and still count as caught up. */
  private static final int MAX_LAG = 256;

  static Optional<Leadership> of(Replica copy, Link link) {
    long term = copy.term();
    Membership membership = copy.membership();
    return copy.leads() && copy.term() == term
        ? Optional.of(new Leadership(copy, term, membership, link))
        : Optional.empty();
  }

  /** Only a write may block, while the log's queue is full. */
  CompletableFuture<CatalogReply.Builder> answer(ArcRequest request) {
    copy.state().lead(term);
    var answer =
        switch (request.getKindCase()) {
          case WRITE -> copy.write(request);
          // A deposed leader's news is late, but never wrong.
          case POLL, MULTICAST -> copy.state().handle(request);
          default -> confirm().thenCompose(confirmed -> copy.state().handle(request));
        };
    return answer.thenApply(CatalogReply.newBuilder()::setAnswer);
  }

  CompletableFuture<CatalogReply.Builder> report(boolean moving) {
    List<NodeId> voters = Quorum.voters(membership);
    LeaderReport.Builder report =
        LeaderReport.newBuilder()
            .setLeader(link.self().id().bits())
            .setGeneration(copy.generation())
            .setRevision(copy.state().revision())
            .setSettled(!moving && copy.isSettledOn(membership))
            .addAllHints(link.introduce(voters));
    return Async.all(voters.stream().map(this::examine).toList())
        .thenCombine(confirm(), (members, confirmed) -> report.addAllMembers(members))
        .thenApply(CatalogReply.newBuilder()::setReport);
  }

  private CompletableFuture<LeaderReport.Member> examine(NodeId node) {
    long leastIndex = copy.committedIndex() - MAX_LAG;
    return link.probe(node, copy.arc())
        .thenApply(
            reply ->
                LeaderReport.Member.newBuilder()
                    .setId(node.bits())
                    .setCaughtUp(
                        agrees(reply)
                            && reply.getStatus().getVoting()
                            && reply.getStatus().getLastIndex() >= leastIndex)
                    .build());
  }

  /** Completes as soon as a majority agrees, and fails if none does. */
  @SuppressWarnings("FutureReturnValueIgnored") // Silence counts as disagreement.
  private CompletableFuture<Boolean> confirm() {
    CompletableFuture<Boolean> confirmed = new CompletableFuture<>();
    Set<NodeId> agreeing = ConcurrentHashMap.newKeySet();
    Function<NodeId, CompletableFuture<Void>> count =
        node ->
            agreement(node)
                .thenAccept(
                    agrees -> {
                      if (agrees && agreeing.add(node) && Quorum.isMet(membership, agreeing)) {
                        confirmed.complete(true);
                      }
                    });
    Async.all(Quorum.voters(membership).stream().map(count).toList())
        .thenRun(
            () -> {
              if (!confirmed.isDone()) {
                confirmed.completeExceptionally(new IllegalStateException("no longer the leader"));
              }
            });
    return confirmed;
  }

  private CompletableFuture<Boolean> agreement(NodeId node) {
    return node.equals(link.self().id())
        ? CompletableFuture.completedFuture(true)
        : link.tryCall(node, copy.arc(), CatalogCall.newBuilder(), Link.BRIEF)
            .thenApply(this::agrees);
  }

  private boolean agrees(CatalogReply reply) {
    return reply.getGeneration() == copy.generation() && reply.getTerm() == term;
  }
}
