package dev.strum.log.replication;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.log.placement.Placements;
import dev.strum.log.simulation.SimulatedStores;
import dev.strum.log.store.Store;
import dev.strum.proto.LogPlacement;
import dev.strum.proto.Messages;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/** A simulated ring that keeps logs, each served by a {@link Clerical}. */
final class LogRing {
  static final String KIND = "test";
  static final Duration PATIENCE = Duration.ofSeconds(30);

  /** A few dozen records, so that most reads and all backlogs come from the disk. */
  static final long TAIL_BYTES = 4096;

  final SimulatedSites sites = new SimulatedSites();
  final SimulatedStores stores = new SimulatedStores();
  final Ledger ledger = new Ledger();
  final List<Machine<?>> retired = new ArrayList<>();
  final Simulation<ReplicatedLogs> simulation;
  private final Catalog truth = sites.catalog().truth();

  LogRing(long seed, int nodes) {
    this(seed, nodes, TAIL_BYTES, store -> store);
  }

  LogRing(long seed, int nodes, long tailBytes, UnaryOperator<Store> wrapper) {
    simulation =
        new Simulation<>(
            seed,
            host -> {
              var logs =
                  ReplicatedLogs.start(sites.on(host), wrapper.apply(stores.on(host)), tailBytes);
              logs.serve(KIND, primary -> new Clerical(primary, ledger));
              return logs;
            });
    simulation.invariant("promises are kept", ledger::requireSound);
    for (int node = 0; node < nodes; node++) {
      simulation.add();
    }
    simulation.runFor(Duration.ofMillis(200));
  }

  List<LogId> create(int count) {
    var logs = IntStream.range(0, count).mapToObj(index -> new LogId(KIND, "l" + index)).toList();
    awaitAll(logs.stream().map(log -> any().program().create(log)).toList());
    return logs;
  }

  LogId create() {
    return create(1).get(0);
  }

  Machine<ReplicatedLogs> any() {
    return simulation.anyOf(
        simulation.live().stream().filter(m -> m.isRunning() && !retired.contains(m)).toList());
  }

  static CompletableFuture<String> send(Machine<ReplicatedLogs> from, LogId log, String request) {
    return from.program()
        .ask(log, ByteString.copyFromUtf8(request), PATIENCE)
        .thenApply(ByteString::toStringUtf8);
  }

  String ask(LogId log, String request) {
    return simulation.await(send(any(), log, request));
  }

  void awaitAll(List<? extends CompletableFuture<?>> futures) {
    simulation.await(CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new)));
  }

  Duration timeOf(Runnable work) {
    long beganNanos = simulation.nowNanos();
    work.run();
    return Duration.ofNanos(simulation.nowNanos() - beganNanos);
  }

  void runForSeconds(int seconds) {
    simulation.runFor(Duration.ofSeconds(seconds));
  }

  /** The primary first, as the catalog has them. */
  List<Machine<ReplicatedLogs>> inSync(LogId log) {
    var key = Placements.key(log);
    return Messages.parse(LogPlacement.parser(), truth.get(key).join().orElseThrow().value())
        .getInSyncList()
        .stream()
        .map(bits -> machine(new NodeId(bits)))
        .toList();
  }

  /** The live nodes that follow a log's position. */
  List<Machine<ReplicatedLogs>> followers(LogId log) {
    NodeId position = log.position();
    return simulation.live().stream()
        .filter(m -> !retired.contains(m))
        .sorted(Comparator.comparing(m -> position.distanceTo(m.id()), Long::compareUnsigned))
        .limit(3)
        .toList();
  }

  /** The live nodes that have a copy on their disks. */
  List<Machine<ReplicatedLogs>> holders(LogId log) {
    return simulation.live().stream()
        .filter(m -> stores.disk(m.id()).load().join().stream().anyMatch(f -> f.log().equals(log)))
        .toList();
  }

  List<String> onDisk(Machine<?> machine, LogId log, long from) {
    return stores
        .disk(machine.id())
        .read(log, from, Long.MAX_VALUE, Integer.MAX_VALUE)
        .join()
        .stream()
        .map(ByteString::toStringUtf8)
        .toList();
  }

  /** From now on, each acknowledged record must be on so many disks at that moment. */
  void requireDisks(int least) {
    ledger.onAcknowledged(
        (log, offset) -> {
          long disks =
              simulation.machines().stream()
                  .filter(
                      m -> !stores.disk(m.id()).read(log, offset, offset + 1, 1).join().isEmpty())
                  .count();
          ledger.check(
              disks >= least || offset < ledger.start(log),
              "%s at %s is on %s disks",
              log,
              offset,
              disks);
        });
  }

  /** Waits until the logs are where they belong, and checks each copy against the ledger. */
  void awaitSettled(List<LogId> logs) {
    poll("the logs have settled", () -> logs.stream().allMatch(this::isSettled));
    // Appends whose senders gave up may still wait for a copy, and then have it made lagging.
    logs.forEach(log -> ask(log, "end"));
    poll("they have settled again", () -> logs.stream().allMatch(this::isSettled));
    for (LogId log : logs) {
      long end = Long.parseLong(ask(log, "end"));
      long start = ledger.start(log);
      List<String> kept = onDisk(followers(log).get(0), log, start);
      ledger.check(kept.size() == end - start, "%s lacks records", log);
      for (int index = 0; index < kept.size(); index++) {
        ledger.durable(log, start + index, kept.get(index));
      }
      for (var holder : holders(log)) {
        ledger.check(onDisk(holder, log, start).equals(kept), "%s differs on %s", log, holder);
      }
      ledger.requireSound();
    }
  }

  /** Cheaper than to look after every step. */
  void poll(String goal, BooleanSupplier isMet) {
    for (int tries = 0; !isMet.getAsBoolean(); tries++) {
      assertThat(tries).as("waiting until " + goal).isLessThan(120);
      simulation.runFor(Duration.ofMillis(500));
    }
  }

  private boolean isSettled(LogId log) {
    var followers = followers(log);
    var inSync = inSync(log);
    return inSync.get(0) == followers.get(0)
        && inSync.size() == followers.size()
        && inSync.containsAll(followers)
        && holders(log).size() == followers.size();
  }

  private Machine<ReplicatedLogs> machine(NodeId id) {
    return simulation.machines().stream().filter(m -> m.id().equals(id)).findAny().orElseThrow();
  }
}
