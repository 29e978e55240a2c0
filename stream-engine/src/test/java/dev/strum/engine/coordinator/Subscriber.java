package dev.strum.engine.coordinator;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** A client that follows a partition's committed rows, and moves on when its node stops. */
final class Subscriber {
  private static final Duration CHECK_INTERVAL = Duration.ofMillis(700);

  final List<Batch> batches = new ArrayList<>();

  private final Simulation<QueryRing.Node> simulation;
  private final Plan.Scan scan;
  private final int partition;
  private final List<Machine<QueryRing.Node>> doors;
  private Position position = new Position(0, Watermarks.NONE);
  private QueryRing.Node node;
  private Machine<QueryRing.Node> machine;
  private PartitionSource source;

  Subscriber(QueryRing ring, Table stream, int partition) {
    this(ring, stream, partition, ring.simulation.machines());
  }

  /** Takes the nodes that it may use. */
  Subscriber(QueryRing ring, Table stream, int partition, List<Machine<QueryRing.Node>> doors) {
    this.doors = doors;
    this.simulation = ring.simulation;
    this.partition = partition;
    IntStream columns =
        IntStream.concat(
            IntStream.range(0, stream.stored().size()), IntStream.of(Plan.Scan.POSITION));
    scan = new Plan.Scan(stream, columns.boxed().toList());
    check();
  }

  boolean hasEnded() {
    return position.watermark() == Watermarks.END;
  }

  boolean hasReached(Position place) {
    return position.offset() >= place.offset();
  }

  private void check() {
    if (hasEnded()) {
      return;
    }
    if (machine == null || !machine.isRunning() || !machine.program().equals(node)) {
      machine = simulation.anyOf(doors);
      node = machine.program();
      if (source != null) {
        source.close();
      }
      source = node.streams().follow(scan, partition, position, Reading.COMMITTED);
      source.start(() -> simulation.schedule(Duration.ZERO, this::drain));
      drain();
    }
    simulation.schedule(CHECK_INTERVAL, this::check);
  }

  private void drain() {
    for (Batch batch; !hasEnded() && (batch = source.poll()) != null; ) {
      batches.add(batch);
    }
    if (!hasEnded()) {
      position = source.position();
    }
  }
}
