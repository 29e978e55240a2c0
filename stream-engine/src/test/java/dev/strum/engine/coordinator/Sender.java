package dev.strum.engine.coordinator;

import dev.strum.columns.Batch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;

/** A client that sends batches over a time, and tries another node whenever one does not answer. */
final class Sender {
  private static final Duration PATIENCE = Duration.ofSeconds(2);

  private final Simulation<QueryRing.Node> simulation;
  private final Table stream;
  private final String id;
  private final List<Batch> batches;
  private final long meanGapNanos;
  private int acknowledged;

  Sender(QueryRing ring, Table stream, String id, List<Batch> batches, Duration length) {
    this.simulation = ring.simulation;
    this.stream = stream;
    this.id = id;
    this.batches = batches;
    meanGapNanos = length.toNanos() / (1 + batches.size());
    sendSoon();
  }

  boolean isDone() {
    return acknowledged == batches.size();
  }

  private void sendSoon() {
    int index = acknowledged;
    if (!isDone()) {
      simulation.schedule(
          Duration.ofNanos(simulation.random().nextLong(1 + 2 * meanGapNanos)), () -> send(index));
    }
  }

  private void send(int index) {
    if (index != acknowledged) {
      return;
    }
    var machine = simulation.anyOf(simulation.machines());
    if (machine.isRunning()) {
      var unused =
          machine
              .program()
              .streams()
              .producer(stream, id)
              .send(new Producer.Delivery(index + 1, batches.get(index), List.of()))
              .thenRun(
                  () -> {
                    if (index == acknowledged) {
                      acknowledged++;
                      sendSoon();
                    }
                  });
    }
    simulation.schedule(machine.isRunning() ? PATIENCE : Duration.ofMillis(50), () -> send(index));
  }
}
