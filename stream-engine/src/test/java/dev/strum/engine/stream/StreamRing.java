package dev.strum.engine.stream;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Values;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer.Receipt;
import dev.strum.engine.stream.Readings.Row;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.ring.RingStreams;
import dev.strum.log.LogId;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.simulation.SimulatedStores;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A simulated ring that keeps streams. */
final class StreamRing {
  final SimulatedSites sites = new SimulatedSites();
  final SimulatedStores stores = new SimulatedStores();
  final Simulation<Streams> simulation;

  StreamRing(long seed, int nodes) {
    simulation =
        new Simulation<>(
            seed,
            host -> {
              Site site = sites.on(host);
              return RingStreams.start(site, ReplicatedLogs.start(site, stores.on(host)), host);
            });
    for (int node = 0; node < nodes; node++) {
      simulation.add();
    }
    simulation.runFor(Duration.ofMillis(200));
  }

  Machine<Streams> anyMachine() {
    return simulation.anyOf(simulation.live());
  }

  Streams any() {
    return anyMachine().program();
  }

  Streams node(int index) {
    return simulation.machines().get(index).program();
  }

  <T> T await(CompletableFuture<T> future) {
    return simulation.await(future);
  }

  void runForSeconds(double seconds) {
    simulation.runFor(Duration.ofMillis((long) (1000 * seconds)));
  }

  Table create(String... options) {
    return await(any().create(Readings.declare("readings", options)));
  }

  Receipt send(Table stream, Row... rows) {
    return await(any().send(stream, Optional.empty(), Readings.delivery(0, rows)));
  }

  StreamStatus status(Table stream) {
    return await(any().status(stream));
  }

  /** Every steward then has nothing but its log to go by. */
  void restartAll() {
    simulation.machines().forEach(Machine::restart);
    runForSeconds(0.2);
  }

  /** The node that serves a partition while the ring is calm. */
  Machine<Streams> primary(Table stream, int partition) {
    var position = Partition.of(stream, partition).log().position();
    return simulation.live().stream()
        .min(Comparator.comparing(m -> position.distanceTo(m.id()), Long::compareUnsigned))
        .orElseThrow();
  }

  /** The records of a partition that are on its primary's disk. */
  List<ByteString> records(Table stream, int partition) {
    LogId log = Partition.of(stream, partition).log();
    var disk = stores.disk(primary(stream, partition).id());
    return disk.read(log, 0, Long.MAX_VALUE, Integer.MAX_VALUE).join();
  }

  /** How many copies of logs all disks have. */
  int copies() {
    return simulation.live().stream().mapToInt(m -> stores.disk(m.id()).load().join().size()).sum();
  }

  /** Follows partition 0 from its oldest row, with the columns id and _late and any others. */
  Reader follow(Table stream, Reading reading, String... more) {
    return follow(anyMachine(), stream, 0, await(any().oldest(stream)).get(0), reading, more);
  }

  Reader follow(
      Machine<Streams> machine,
      Table stream,
      int partition,
      Position from,
      Reading reading,
      String... more) {
    List<String> columns = new ArrayList<>(List.of("id", "_late"));
    columns.addAll(List.of(more));
    return new Reader(
        machine, Readings.scan(stream, columns.toArray(String[]::new)), partition, from, reading);
  }

  /** All that partition 0 holds now, in some columns. */
  List<List<Object>> read(Table stream, String... columns) {
    Position oldest = await(any().oldest(stream)).get(0);
    Reader reader =
        new Reader(anyMachine(), Readings.scan(stream, columns), 0, oldest, Reading.COMMITTED);
    reader.catchUp(await(any().newest(stream)).get(0));
    reader.close();
    return reader.rows;
  }

  /** Polls a source as a task would, only when it is woken, and holds it to its contract. */
  final class Reader {
    final PartitionSource source;
    final List<List<Object>> rows = new ArrayList<>();

    /** For each row, the watermark of its batch. */
    final List<Long> watermarks = new ArrayList<>();

    /** For each batch, the position after it and the rows up to there. */
    final List<Position> positions = new ArrayList<>();

    final List<Integer> counts = new ArrayList<>();
    private final Plan.Scan scan;
    RuntimeException failure;
    int wakes;
    private boolean closed;

    Reader(Machine<Streams> machine, Plan.Scan scan, int partition, Position from, Reading how) {
      this.scan = scan;
      var host = machine.host();
      source = machine.program().follow(scan, partition, from, how);
      source.start(() -> host.execute(this::drain));
      host.execute(this::drain);
    }

    List<Long> ids() {
      return rows.stream().map(row -> (Long) row.get(0)).toList();
    }

    List<Long> lateIds() {
      return rows.stream()
          .filter(row -> (Boolean) row.get(1))
          .map(row -> (Long) row.get(0))
          .toList();
    }

    void catchUp(Position end) {
      simulation.runUntil(
          "the reader has caught up",
          Duration.ofSeconds(60),
          () -> source.position().offset() >= end.offset());
    }

    void close() {
      closed = true;
      source.close();
    }

    private void drain() {
      wakes++;
      try {
        while (!closed && take()) {
          positions.add(source.position());
          counts.add(rows.size());
        }
      } catch (RuntimeException thrown) {
        failure = thrown;
      }
    }

    private boolean take() {
      long before = source.watermark();
      Batch batch = source.poll();
      if (source.watermark() < before || (batch != null && batch.watermark() < before)) {
        throw new AssertionError("the watermark fell from " + before);
      }
      if (batch == null) {
        return false;
      }
      rows.addAll(Values.toRows(scan.schema().types(), batch));
      while (watermarks.size() < rows.size()) {
        watermarks.add(batch.watermark());
      }
      return true;
    }
  }
}
