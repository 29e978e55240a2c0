package dev.strum.log.replication;

import static com.google.common.base.Preconditions.checkArgument;
import static java.time.temporal.ChronoUnit.FOREVER;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.Logs;
import dev.strum.log.Primary;
import dev.strum.log.Steward;
import dev.strum.log.placement.Lineup;
import dev.strum.log.placement.Placement;
import dev.strum.log.placement.Placements;
import dev.strum.log.placement.Planner;
import dev.strum.log.placement.Roll;
import dev.strum.log.replication.Desk.Addressee;
import dev.strum.log.store.Space;
import dev.strum.log.store.Store;
import dev.strum.proto.LogQuestion;
import dev.strum.proto.LogReceipts;
import dev.strum.proto.LogShipment;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.site.Site;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * One node's part in the logs of its ring. Any thread may call. It ends with its host, after which
 * the store may be closed. If the store fails, it throws on the host's thread, which stops the
 * node.
 */
public final class ReplicatedLogs implements Logs {
  private static final System.Logger LOG = System.getLogger(ReplicatedLogs.class.getName());
  private static final long TAIL_BYTES = Math.min(64 << 20, Runtime.getRuntime().maxMemory() / 16);

  /** For what takes only a few answers from the catalog. */
  private static final Duration PATIENCE = Duration.ofSeconds(15);

  /** Several times what a failover takes. */
  private static final Duration CUSTODY_PATIENCE = Duration.ofSeconds(30);

  private static final Duration SEARCH_RETRY = Duration.ofSeconds(1);
  private static final long LONGEST_POLL_MILLIS = 100;

  private final Site site;
  private final Host host;
  private final Store store;
  private final Roll roll;
  private final Placements placements;
  private final Planner planner;
  private final Keeper keeper;
  private final Desk desk;
  private final Asker asker;
  private final Gauge gauge;

  /** Whether the roll, the placements and the store's copies are all known. */
  private boolean isLoaded;

  private ReplicatedLogs(Site site, Store store, long tailBytes) {
    this.site = site;
    this.store = store;
    host = site.host();
    roll = new Roll(site, this::onRoll);
    placements = new Placements(site, this::onPlaced);
    planner = new Planner(roll);
    var tails = new Tails(tailBytes);
    keeper = new Keeper(site, store, roll, placements, tails);
    desk = new Desk(host, keeper, tails);
    asker = new Asker(site, roll, placements, desk);
    gauge = new Gauge(host, store, roll);
  }

  /** Returns at once. What is asked of it waits until the catalog and the store have been read. */
  public static ReplicatedLogs start(Site site, Store store) {
    return start(site, store, TAIL_BYTES);
  }

  /**
   * Starts with a given bound on memory.
   *
   * @param tailBytes the memory for recent records, and as much again for those not yet durable
   */
  public static ReplicatedLogs start(Site site, Store store, long tailBytes) {
    var logs = new ReplicatedLogs(site, store, tailBytes);
    site.calls().serve(Courier.METHOD, (caller, bytes) -> logs.onShipment(bytes));
    site.calls().serve(Asker.METHOD, (caller, bytes) -> logs.onQuestion(bytes));
    site.host().execute(logs::load);
    return logs;
  }

  @Override
  public void serve(String kind, Function<Primary, Steward> stewards) {
    desk.serve(kind, stewards);
  }

  @Override
  public CompletableFuture<Void> create(LogId log) {
    return onceEntered(() -> awaitCompany(log)).thenComposeAsync(ready -> place(log), host);
  }

  @Override
  public CompletableFuture<Void> drop(LogId log) {
    return onceEntered(() -> placements.delete(log))
        .thenCompose(
            deleted ->
                until(() -> placements.of(log) == null, PATIENCE, () -> "the catalog is silent"));
  }

  @Override
  public CompletableFuture<ByteString> ask(LogId log, ByteString request, Duration patience) {
    checkArgument(request.size() <= MAX_BYTES, "a request of %s bytes", request.size());
    return ask(log, Addressee.STEWARD, request, patience);
  }

  public Custody custody() {
    return new Custody((log, request) -> ask(log, Addressee.CUSTODIAN, request, CUSTODY_PATIENCE));
  }

  @Override
  public CompletableFuture<List<LogId>> list(String kind) {
    return onceEntered(
        () ->
            completedFuture(
                placements
                    .all()
                    .map(Placement::log)
                    .filter(log -> log.kind().equals(kind))
                    .toList()));
  }

  @Override
  public CompletableFuture<Void> stepBack(Duration patience) {
    NodeId self = site.self().id();
    return onceEntered(
        () -> {
          roll.setStopping();
          return until(
              () ->
                  roll.isEntered()
                      && lineupsWith(self).stream().noneMatch(all -> all.inSync().contains(self)),
              patience,
              () -> "some logs cannot do without it");
        });
  }

  public CompletableFuture<LogStatus> status() {
    return CompletableFuture.supplyAsync(
        () -> {
          Space space = store.space();
          List<Lineup> own = lineupsWith(site.self().id());
          return new LogStatus(
              space.usedBytes(),
              space.freeBytes(),
              space.isFull(),
              gauge.daysUntilFull(),
              own.size(),
              (int) own.stream().filter(planner::isShort).count());
        },
        host);
  }

  /**
   * Gives this node's copies to others, and completes once no log needs it. It takes no more until
   * it starts again or is told to {@link #stay}, which it is if the patience runs out.
   */
  public CompletableFuture<Void> handOver(Duration patience) {
    return onceEntered(
            () -> {
              roll.setLeaving(true);
              return onceEntered(() -> awaitHeirs(patience));
            })
        .whenComplete(
            (done, failure) -> {
              if (failure != null) {
                stay();
              }
            });
  }

  /** Undoes {@link #handOver}. */
  public void stay() {
    host.execute(() -> roll.setLeaving(false));
  }

  /**
   * Declares a node dead for good, so that its copies are replaced at once, and a ring that is left
   * with one node goes on. It completes once that is recorded: see {@link #awaitRelease}.
   */
  public CompletableFuture<Void> forget(NodeId node) {
    return onceEntered(() -> roll.forget(node));
  }

  /**
   * Completes once others have all that a node had. It fails, saying how many do, if that takes too
   * long.
   */
  public CompletableFuture<Void> awaitRelease(NodeId node, Duration patience) {
    return until(() -> isLoaded, patience, () -> "the catalog does not answer")
        .thenComposeAsync(loaded -> placements.search(log -> log.lineup().has(node)), host)
        .thenComposeAsync(logs -> awaitRelease(node, logs, patience), host);
  }

  private CompletableFuture<Void> awaitRelease(NodeId node, List<LogId> logs, Duration patience) {
    CompletableFuture<Void> known = placements.pinAll(logs);
    return until(
            () -> known.isDone() && lineupsWith(node).isEmpty(),
            patience,
            () ->
                "no other node has yet taken "
                    + lineupsWith(node).size()
                    + " of its copies of logs")
        .whenCompleteAsync((done, failure) -> logs.forEach(placements::unpin), host);
  }

  private CompletableFuture<ByteString> ask(
      LogId log, Addressee addressee, ByteString request, Duration patience) {
    var result = new CompletableFuture<ByteString>();
    host.execute(() -> asker.ask(log, addressee, request, patience, result));
    return result;
  }

  private void load() {
    var found = loadUnlessDamaged();
    var known = CompletableFuture.allOf(roll.load(), placements.load());
    Outcomes.onOrStop(
        host,
        found.thenCombine(known, (copies, done) -> copies),
        copies -> copies.ifPresentOrElse(this::keep, this::disownCopies));
  }

  private CompletableFuture<Optional<List<Store.Found>>> loadUnlessDamaged() {
    if (store.isDamaged()) {
      return completedFuture(Optional.empty());
    }
    return store
        .load()
        .thenApply(Optional::of)
        .exceptionallyCompose(
            failure ->
                store.isDamaged() ? completedFuture(Optional.empty()) : failedFuture(failure));
  }

  private void keep(List<Store.Found> copies) {
    Outcomes.onOrStop(
        host,
        placements.pinAll(copies.stream().map(Store.Found::log).toList()),
        known -> {
          isLoaded = true;
          if (!copies.isEmpty()) {
            roll.noteRestart();
          }
          roll.setVoid(false);
          keeper.start(copies, desk::onTermEnded);
          reviewAll();
        });
  }

  /**
   * Has the others replace a damaged store's copies, as they would a dead node's. It is emptied
   * only once no log counts on it, for an empty copy that was in sync could take over.
   */
  private void disownCopies() {
    LOG.log(Level.WARNING, "the logs are damaged, so other nodes are taking them over");
    isLoaded = true;
    roll.setVoid(true);
    reviewAll();
    findOwnLogs();
  }

  /** A damaged store cannot say which logs it has, and some may be far from the vicinity. */
  private void findOwnLogs() {
    Outcomes.on(
        host,
        placements.search(log -> log.lineup().has(site.self().id())),
        this::discardOnceReleased,
        failure -> host.schedule(SEARCH_RETRY, this::findOwnLogs));
  }

  private void discardOnceReleased(List<LogId> logs) {
    NodeId self = site.self().id();
    CompletableFuture<Void> known = placements.pinAll(logs);
    Outcomes.onOrStop(
        host,
        until(
            () -> known.isDone() && (lineupsWith(self).isEmpty() || hasLastCopy()),
            FOREVER.getDuration(),
            () -> ""),
        settled -> {
          logs.forEach(placements::unpin);
          if (lineupsWith(self).isEmpty()) {
            Outcomes.onOrStop(
                host,
                store.discard(),
                done -> {
                  LOG.log(
                      Level.WARNING, "the damaged logs are discarded, and will be copied afresh");
                  keep(List.of());
                });
          } else {
            LOG.log(Level.WARNING, "some logs have no other copy, so the damaged ones are kept");
            Outcomes.onOrStop(host, store.load(), this::keep);
          }
        });
  }

  private boolean hasLastCopy() {
    NodeId self = site.self().id();
    return lineupsWith(self).stream()
        .map(Lineup::inSync)
        .filter(inSync -> inSync.contains(self))
        .anyMatch(inSync -> inSync.stream().allMatch(n -> n.equals(self) || !roll.isStaying(n)));
  }

  private void reviewAll() {
    placements.all().map(Placement::log).toList().forEach(this::onPlaced);
  }

  private void onRoll() {
    if (isLoaded) {
      keeper.onRollChanged();
      asker.onRollChanged();
    }
  }

  private void onPlaced(LogId log) {
    if (isLoaded) {
      gauge.ensureRunning();
      keeper.onPlacement(log);
      asker.onPlacement(log);
    }
  }

  private CompletableFuture<ByteString> onShipment(ByteString bytes) {
    Frame<LogShipment> shipment = Frame.part(LogShipment.parser(), bytes);
    return ifLoaded(() -> keeper.receive(shipment)).thenApply(LogReceipts::toByteString);
  }

  private CompletableFuture<ByteString> onQuestion(ByteString bytes) {
    Frame<LogQuestion> question = Frame.part(LogQuestion.parser(), bytes);
    return ifLoaded(() -> asker.receive(question));
  }

  /** Not a stage of a future, so that a broken invariant reaches the host. */
  private <T> CompletableFuture<T> ifLoaded(Supplier<CompletableFuture<T>> work) {
    return Outcomes.begin(
        host, () -> isLoaded ? work.get() : failedFuture(new Refusal("it is starting")));
  }

  /** On a ring that has just formed, a log is not begun on one disk for want of a moment. */
  private CompletableFuture<Void> awaitCompany(LogId log) {
    if (roll.size() > 1) {
      return completedFuture(null);
    }
    return site.ring()
        .followers(log.position(), 2)
        .thenCompose(
            found ->
                until(
                    () -> roll.size() >= found.size(), PATIENCE, () -> "other nodes are starting"));
  }

  private CompletableFuture<Void> awaitHeirs(Duration patience) {
    NodeId self = site.self().id();
    return roll.stayingCount() == 0 && !lineupsWith(self).isEmpty()
        ? failedFuture(new Refusal("no other node is left to take its logs"))
        : awaitRelease(self, patience);
  }

  private CompletableFuture<Void> place(LogId log) {
    return planner
        .first(log.position())
        .map(lineup -> amongTheLiving(log, lineup))
        .orElseGet(() -> failedFuture(new Refusal("every node of the ring is leaving")))
        .thenCompose(
            lineup -> placements.compareAndSet(log, Catalog.ABSENT, Placement.newTerm(lineup)))
        .thenAccept(applied -> {});
  }

  /** Nodes that have not been watched from here seem well, even if all of them are long dead. */
  private CompletableFuture<Lineup> amongTheLiving(LogId log, Lineup planned) {
    if (planned.has(site.self().id())) {
      return completedFuture(planned);
    }
    return Outcomes.map(
        host,
        site.ring().followers(log.position(), 1).exceptionally(lost -> List.of()),
        live ->
            live.stream()
                .filter(nearest -> !planned.has(nearest.id()))
                .findAny()
                .flatMap(nearest -> planner.first(nearest.id()))
                .orElse(planned));
  }

  private List<Lineup> lineupsWith(NodeId node) {
    return placements.all().map(Placement::lineup).filter(lineup -> lineup.has(node)).toList();
  }

  /** Runs work on the host's thread, once the ring knows this node as it is. */
  private <T> CompletableFuture<T> onceEntered(Supplier<CompletableFuture<T>> work) {
    return until(() -> isLoaded && roll.isEntered(), PATIENCE, () -> "the catalog does not answer")
        .thenComposeAsync(entered -> work.get(), host);
  }

  private CompletableFuture<Void> until(
      BooleanSupplier condition, Duration patience, Supplier<String> complaint) {
    var met = new CompletableFuture<Void>();
    long beganNanos = host.elapsedNanos();
    host.execute(
        new Runnable() {
          private long pollMillis = 1;

          @Override
          public void run() {
            if (condition.getAsBoolean()) {
              met.complete(null);
            } else if (patience.minusNanos(host.elapsedNanos() - beganNanos).isNegative()) {
              met.completeExceptionally(new TimeoutException(complaint.get()));
            } else {
              host.schedule(Duration.ofMillis(pollMillis), this);
              pollMillis = Math.min(2 * pollMillis, LONGEST_POLL_MILLIS);
            }
          }
        });
    return met;
  }
}
