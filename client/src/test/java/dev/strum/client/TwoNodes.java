package dev.strum.client;

import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Timeout;

/** A client that was given the first of two nodes, and a thread for its calls that wait. */
@Timeout(60)
abstract class TwoNodes {
  final ScriptedNode first = new ScriptedNode();
  final ScriptedNode second = new ScriptedNode();
  final ExecutorService caller = Executors.newSingleThreadExecutor();
  final StrumClient client;

  TwoNodes() {
    first.knows(second);
    second.knows(first);
    client = StrumClient.connect(List.of(first.address), Duration.ofMillis(500));
  }

  static Batch batch(long... values) {
    return new Batch(List.of(LongColumn.of(values)), values.length);
  }

  @AfterEach
  void stop() {
    caller.shutdownNow();
    client.close();
    first.close();
    second.close();
  }
}
