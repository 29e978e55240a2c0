package dev.strum.node.daemon;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.engine.session.show.Roster;
import dev.strum.log.replication.LogStatus;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.node.daemon.RingStatus.Sighting;
import dev.strum.proto.Messages;
import dev.strum.proto.NodeRecord;
import dev.strum.proto.NodeReport;
import dev.strum.ring.Async;
import dev.strum.ring.Calls;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.clock.ClockStatus;
import dev.strum.ring.clock.RingClock;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** Finds out which nodes are up by asking each, in a bounded time and with or without a catalog. */
record Census(
    NodeRecord self,
    DataFolder folder,
    Registry registry,
    Calls calls,
    ChordNode chord,
    RingClock clock,
    ReplicatedLogs logs) {
  private static final String REPORT = "node.report";
  private static final Duration PATIENCE = Duration.ofMillis(1500);

  void start() {
    calls.serve(
        REPORT, (caller, request) -> logs.status().thenApply(disk -> report(disk).toByteString()));
  }

  CompletableFuture<List<Sighting>> take() {
    return registry
        .list()
        .copy()
        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .thenCompose(this::visit)
        .exceptionallyCompose(unavailable -> takeFromMemory());
  }

  CompletableFuture<List<Roster.Member>> roster() {
    return take()
        .thenApply(
            nodes ->
                nodes.stream()
                    .map(
                        node ->
                            new Roster.Member(
                                latest(Peer.from(node.record().getPeer())),
                                node.report().map(NodeReport::getSuccessorName)))
                    .toList());
  }

  /**
   * This node and then the others, up or down, as last known if the catalog is slow to say. Clients
   * forget those that are left out, so one that has just started must not name itself alone.
   */
  CompletableFuture<List<Peer>> members() {
    return registry
        .list()
        .copy()
        .orTimeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .exceptionally(unavailable -> registry.lastListing().orElseGet(this::booked))
        .thenApply(
            records ->
                Stream.concat(
                        Stream.of(self),
                        records.stream()
                            .filter(other -> other.getPeer().getId() != self.getPeer().getId()))
                    .map(record -> latest(Peer.from(record.getPeer())))
                    .toList());
  }

  /** Empty if the node does not answer. */
  CompletableFuture<Optional<NodeReport>> ask(Peer node) {
    return calls
        .call(latest(node), REPORT, ByteString.EMPTY, PATIENCE)
        .thenApply(bytes -> Optional.of(Messages.parse(NodeReport.parser(), bytes)))
        .exceptionally(silent -> Optional.empty());
  }

  /**
   * The book also holds nodes that have left, so its dead count only if nothing better is known.
   */
  private CompletableFuture<List<Sighting>> takeFromMemory() {
    Optional<List<NodeRecord>> listed = registry.lastListing();
    return visit(Stream.concat(listed.orElse(List.of()).stream(), booked().stream()).toList())
        .thenApply(
            all ->
                all.stream()
                    .filter(
                        node ->
                            node.isUp() || listed.isEmpty() || listed.get().contains(node.record()))
                    .toList());
  }

  private List<NodeRecord> booked() {
    return folder.state().getBookList().stream()
        .map(peer -> Registry.record(Peer.from(peer), List.of()))
        .toList();
  }

  private CompletableFuture<List<Sighting>> visit(List<NodeRecord> records) {
    Map<Long, CompletableFuture<Sighting>> visits = new HashMap<>();
    Stream.concat(records.stream(), Stream.of(self))
        .forEach(record -> visits.computeIfAbsent(record.getPeer().getId(), id -> visit(record)));
    return Async.whenAll(visits.values())
        .thenApply(done -> visits.values().stream().map(CompletableFuture::join).toList());
  }

  private CompletableFuture<Sighting> visit(NodeRecord record) {
    return ask(Peer.from(record.getPeer())).thenApply(report -> new Sighting(record, report));
  }

  private Peer latest(Peer node) {
    return chord
        .peer(node.id())
        .filter(known -> known.incarnation() > node.incarnation())
        .orElse(node);
  }

  private NodeReport report(LogStatus disk) {
    ClockStatus time = clock.status();
    NodeReport.Builder report =
        NodeReport.newBuilder()
            .setRecord(self)
            .setSuccessorName(
                chord.status().successor().map(Peer::name).orElse(self.getPeer().getName()))
            .setLogs(describe(disk))
            .setLoad(load())
            .setClockState(Ascii.toLowerCase(time.state().name()));
    if (time.state() != ClockStatus.State.SEARCHING) {
      report.setClockOffsetMicros(time.offsetMicros()).setClockErrorMicros(time.errorBoundMicros());
    }
    return report.build();
  }

  private static NodeReport.Load load() {
    Runtime runtime = Runtime.getRuntime();
    return NodeReport.Load.newBuilder()
        .setCores(Threads.CORES)
        .setCpuMillis(
            ProcessHandle.current().info().totalCpuDuration().orElse(Duration.ZERO).toMillis())
        .setHeapBytes(runtime.totalMemory() - runtime.freeMemory())
        .build();
  }

  private static NodeReport.Logs describe(LogStatus status) {
    NodeReport.Logs.Builder logs =
        NodeReport.Logs.newBuilder()
            .setUsedBytes(status.usedBytes())
            .setFreeBytes(status.freeBytes())
            .setFull(status.isFull())
            .setShortOfCopies(status.logsShortOfCopies());
    status.daysUntilFull().ifPresent(logs::setDaysUntilFull);
    return logs.build();
  }
}
