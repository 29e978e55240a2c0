package dev.strum.ring.catalog.raft;

import dev.strum.proto.ArcAnswer;
import dev.strum.proto.ArcRequest;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.proto.LeaderReport;
import dev.strum.ring.NodeId;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.CatalogException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Takes requests to arcs' leaders, again and again until one answers or patience runs out. */
final class Router implements Arcs {
  /** A leader answers a poll that has no news at its first tick after this long. */
  static final Duration POLL_HOLD = Duration.ofSeconds(5);

  /** Long enough for a sync, and short enough to get past a paused leader. */
  private static final Duration ATTEMPT_LIMIT = Duration.ofSeconds(3);

  private static final Duration POLL_LIMIT = POLL_HOLD.plusSeconds(2);

  private static final long FIRST_RETRY_MILLIS = 25;
  private static final long LONGEST_RETRY_MILLIS = 200;

  private final Link link;
  private final Duration patience;
  private final List<Locator> locators;
  private volatile boolean closed;

  Router(Link link, Ring ring, Duration patience) {
    this.link = link;
    this.patience = patience;
    locators =
        IntStream.range(0, link.arcCount()).mapToObj(arc -> new Locator(arc, link, ring)).toList();
  }

  @Override
  public CompletableFuture<ArcAnswer> ask(int arc, ArcRequest request) {
    return new Errand(arc, CatalogCall.newBuilder().setRequest(request).build())
        .run(patience)
        .thenApply(CatalogReply::getAnswer);
  }

  CompletableFuture<LeaderReport> report(int arc) {
    return new Errand(arc, CatalogCall.newBuilder().setReport(true).build())
        .run(ATTEMPT_LIMIT)
        .thenApply(CatalogReply::getReport);
  }

  Locator locator(int arc) {
    return locators.get(arc);
  }

  void close() {
    closed = true;
  }

  /** One request, through all its attempts. */
  @SuppressWarnings("FutureReturnValueIgnored") // Whatever fails, the deadline ends the errand.
  private final class Errand {
    private final int arc;
    private final CatalogCall call;
    private final CompletableFuture<CatalogReply> result = new CompletableFuture<>();

    /** The attempts that were sent and not refused. */
    private int inDoubt;

    private boolean givenUp;
    private long retryMillis = FIRST_RETRY_MILLIS;

    Errand(int arc, CatalogCall call) {
      this.arc = arc;
      this.call = call;
    }

    CompletableFuture<CatalogReply> run(Duration limit) {
      attempt();
      return result
          .orTimeout(limit.toNanos(), TimeUnit.NANOSECONDS)
          .exceptionallyCompose(ended -> CompletableFuture.failedFuture(giveUp()));
    }

    private void attempt() {
      if (closed) {
        result.cancel(false);
      } else if (!result.isDone()) {
        locator(arc).leader().thenAccept(this::send);
      }
    }

    private void send(Optional<NodeId> leader) {
      if (leader.isEmpty()) {
        retry();
      } else if (beginAttempt()) {
        callLeader(leader.get())
            .whenComplete(
                (reply, failure) -> {
                  if (failure == null && (reply.hasAnswer() || reply.hasReport())) {
                    result.complete(reply);
                    return;
                  }
                  locator(arc).doubt(leader.get());
                  if (failure == null) {
                    refused();
                  } else if (call.getRequest().hasMulticast()) {
                    result.cancel(false);
                  }
                  retry();
                });
      }
    }

    private CompletableFuture<CatalogReply> callLeader(NodeId leader) {
      boolean isHeld = call.getRequest().hasPoll() && !call.getRequest().getPoll().getAtOnce();
      var reply = link.call(leader, arc, call.toBuilder(), isHeld ? POLL_LIMIT : ATTEMPT_LIMIT);
      if (isHeld) {
        locator(arc).cancelOnDoubt(reply);
      }
      // A multicast cannot be sent again, so it is better left to finish.
      if (!call.getRequest().hasMulticast()) {
        locator(arc).cancelOnNewLeader(reply, leader);
      }
      return reply;
    }

    private void retry() {
      Duration delay = Duration.ofMillis(retryMillis);
      retryMillis = Math.min(2 * retryMillis, LONGEST_RETRY_MILLIS);
      Futures.after(delay).thenRun(this::attempt);
    }

    private synchronized boolean beginAttempt() {
      inDoubt++;
      return !givenUp;
    }

    private synchronized void refused() {
      inDoubt--;
    }

    private synchronized CatalogException giveUp() {
      givenUp = true;
      boolean hasEffect = call.getRequest().hasWrite() || call.getRequest().hasMulticast();
      String cause = closed ? "this node is stopping" : "no majority of its nodes answers";
      return new CatalogException(
          "arc " + arc + " of the catalog is unavailable: " + cause, hasEffect && inDoubt > 0);
    }
  }
}
