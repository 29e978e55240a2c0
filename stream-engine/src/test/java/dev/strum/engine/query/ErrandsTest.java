package dev.strum.engine.query;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.ring.Host;
import dev.strum.ring.simulation.Simulation;
import java.io.IOException;
import java.time.Duration;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

class ErrandsTest {
  @Test
  void aRetryThatThrowsFailsItsErrandAndNotTheHost() {
    Simulation<Host> simulation = new Simulation<>(1, host -> host);
    Iterator<CompletableFuture<Void>> oneTry =
        List.of(CompletableFuture.<Void>failedFuture(new IOException("no answer"))).iterator();

    CompletableFuture<Void> errand = new Errands(simulation.add().program()).insist(oneTry::next);
    simulation.runFor(Duration.ofSeconds(1));

    assertThat(errand).isCompletedExceptionally();
  }
}
