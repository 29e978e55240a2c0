package dev.strum.ring.catalog;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.protobuf.ByteString;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class MirrorTest {
  private static final Key KEY = new Key("test", "key");

  private final SimulatedCatalog catalog = new SimulatedCatalog();
  private final Catalog truth = catalog.truth();
  private final Simulation<Mirror<String>> simulation =
      new Simulation<>(
          1,
          host ->
              new Mirror<>(
                  host,
                  catalog.on(host),
                  "test",
                  entry -> entry.value().toStringUtf8(),
                  name -> {}));
  private final Mirror<String> mirror = simulation.add().program();

  @BeforeEach
  void load() {
    simulation.await(mirror.load());
  }

  @Test
  void theWatchNeverTakesAnOfferedEntryBack() {
    put("old");
    mirror.offer(put("new"));
    simulation.invariant("it is new", () -> mirror.get("key").orElseThrow().equals("new"));
    simulation.runFor(Duration.ofSeconds(1));
  }

  @Test
  void aLateOfferDoesNotUndoADeletion() {
    Entry entry = put("value");
    truth.delete(KEY).join();
    simulation.runFor(Duration.ofSeconds(1));
    mirror.offer(entry);
    assertThat(mirror.values()).isEmpty();
  }

  @Test
  void catchingUpSeesADeletionAndTheOldWatchDoesNotUndoIt() {
    catalog.loseAnswers(1);
    Entry entry = put("value");
    mirror.offer(entry);
    simulation.runFor(Duration.ofMillis(50));
    truth.delete(KEY).join();
    catalog.loseAnswers(0);

    simulation.await(mirror.catchUp());
    mirror.offer(entry);
    assertThat(mirror.values()).isEmpty();
    simulation.invariant("it stays gone", () -> mirror.values().isEmpty());
    simulation.runFor(Duration.ofSeconds(2));
  }

  private Entry put(String value) {
    truth.put(KEY, ByteString.copyFromUtf8(value)).join();
    return truth.get(KEY).join().orElseThrow();
  }
}
