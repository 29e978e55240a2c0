package dev.strum.node.daemon;

import com.google.common.base.Throwables;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.node.http.Operations;
import dev.strum.proto.Messages;
import dev.strum.proto.NodeRecord;
import dev.strum.proto.NodeState;
import dev.strum.proto.Verdict;
import dev.strum.ring.Calls;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.raft.ReplicatedCatalog;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;

/**
 * Keeps this node in the registry, admits newcomers, and retires it. These take turns on one
 * thread, so that a node that has removed its name cannot enter it again.
 */
final class Membership implements AutoCloseable {
  private static final String ADMIT = "node.admit";
  private static final String RETIRE = "node.retire";
  private static final Duration ADMISSION_TIMEOUT = Duration.ofSeconds(30);
  private static final Duration RETIREMENT_TIMEOUT = Operations.RETIREMENT_LIMIT.minusSeconds(20);
  private static final Duration LOGS_PATIENCE = RETIREMENT_TIMEOUT.minusSeconds(100);
  private static final Duration RETRY_DELAY = Duration.ofSeconds(1);

  /** A node's entry can vanish under it: if it is forgotten while cut off, or in a recovery. */
  private static final Duration RENEWAL_PERIOD = Duration.ofSeconds(30);

  /** Time for the answer to reach whoever asked this node to retire. */
  private static final Duration LAST_WORDS = Duration.ofMillis(500);

  private final ScheduledExecutorService thread =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("strum-membership").build());
  private final NodeRecord self;
  private final DataFolder folder;
  private final Registry registry;
  private final ReplicatedCatalog catalog;
  private final ReplicatedLogs logs;
  private final CompletableFuture<Void> ended;

  /** Completes {@code ended} once this node has retired, and fails it if its name is another's. */
  Membership(
      NodeRecord self,
      DataFolder folder,
      Registry registry,
      ReplicatedCatalog catalog,
      ReplicatedLogs logs,
      CompletableFuture<Void> ended) {
    this.self = self;
    this.folder = folder;
    this.registry = registry;
    this.catalog = catalog;
    this.logs = logs;
    this.ended = ended;
  }

  /**
   * Has a member enter a newcomer's name, before the newcomer touches the ring, and gives the
   * ring's number of arcs. Blocks.
   */
  static int askAdmission(Calls calls, Peer seed, NodeRecord newcomer) {
    Verdict verdict;
    try {
      verdict = verdict(calls.call(seed, ADMIT, newcomer.toByteString(), ADMISSION_TIMEOUT)).join();
    } catch (CompletionException failure) {
      throw new UncheckedIOException(
          "cannot join the ring: " + Throwables.getRootCause(failure).getMessage(),
          new IOException(failure));
    }
    obey(verdict);
    return verdict.getArcs();
  }

  static CompletableFuture<Void> askToRetire(Calls calls, Peer node) {
    return verdict(calls.call(node, RETIRE, ByteString.EMPTY, RETIREMENT_TIMEOUT))
        .thenAccept(Membership::obey);
  }

  void start(Calls calls) {
    calls.serve(
        ADMIT,
        (caller, request) -> inTurn(() -> admit(Messages.parse(NodeRecord.parser(), request))));
    calls.serve(RETIRE, (caller, request) -> retireAfterLogs());
    thread.execute(this::renew);
  }

  @Override
  public void close() {
    thread.shutdownNow();
  }

  private void renew() {
    if (hasRetired()) {
      return;
    }
    Duration delay = RENEWAL_PERIOD;
    try {
      registry.enter(self).join().ifPresent(this::yieldName);
      registry.listIfDue().join();
    } catch (CompletionException failure) {
      if (!(failure.getCause() instanceof CatalogException)) {
        ended.completeExceptionally(failure.getCause());
      }
      delay = RETRY_DELAY;
    }
    after(delay, this::renew);
  }

  private void yieldName(Peer holder) {
    ended.completeExceptionally(
        folder.refusal(
            "belongs to a forgotten node, whose name '%s' is now that of the node at %s; use an empty folder"
                .formatted(holder.name(), holder.address())));
  }

  private String admit(NodeRecord newcomer) {
    if (hasRetired()) {
      return "the seed has retired; join through another node";
    }
    // A founder may not have entered its own name yet.
    registry.enter(self).join().ifPresent(this::yieldName);
    return registry
        .enter(newcomer)
        .join()
        .map(
            holder ->
                "the name '%s' belongs to the node at %s; choose another with --name, or run 'strum forget %s' if that one is gone for good"
                    .formatted(holder.name(), holder.address(), holder.name()))
        .orElse("");
  }

  /** Logs may take long to move, so they do not hold up this node's other turns. */
  private CompletableFuture<ByteString> retireAfterLogs() {
    return logs.handOver(LOGS_PATIENCE)
        .handle((done, failure) -> failure)
        .thenCompose(failure -> inTurn(() -> failure == null ? retire() : stay(failure)));
  }

  private String stay(Throwable obstacle) {
    logs.stay();
    return "%s is still needed: %s"
        .formatted(self.getPeer().getName(), Throwables.getRootCause(obstacle).getMessage());
  }

  private String retire() {
    try {
      catalog.handOver().join();
    } catch (CompletionException failure) {
      return stay(failure);
    }
    folder.update(state -> state.setStage(NodeState.Stage.RETIRED));
    try {
      registry.remove(Peer.from(self.getPeer())).join();
    } finally {
      after(LAST_WORDS, () -> ended.complete(null));
    }
    return "";
  }

  private boolean hasRetired() {
    return folder.state().getStage() == NodeState.Stage.RETIRED;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // It fails only once the node is closing.
  private void after(Duration delay, Runnable work) {
    thread.schedule(work, delay.toMillis(), TimeUnit.MILLISECONDS);
  }

  private CompletableFuture<ByteString> inTurn(Supplier<String> refusal) {
    return CompletableFuture.supplyAsync(
        () ->
            Verdict.newBuilder()
                .setRefusal(refusal.get())
                .setArcs(folder.state().getArcs())
                .build()
                .toByteString(),
        thread);
  }

  private static CompletableFuture<Verdict> verdict(CompletableFuture<ByteString> answer) {
    return answer.thenApply(bytes -> Messages.parse(Verdict.parser(), bytes));
  }

  private static void obey(Verdict verdict) {
    if (!verdict.getRefusal().isEmpty()) {
      throw new UserException(UserException.Category.BAD_OPTION, verdict.getRefusal());
    }
  }
}
