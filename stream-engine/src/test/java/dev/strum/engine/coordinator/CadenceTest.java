package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.query.Errands;
import dev.strum.ring.Host;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CadenceTest {
  private final Simulation<Host> simulation = new Simulation<>(1, host -> host);
  private final Host host = simulation.add().program();
  private final Pacer pacer = new Pacer(host);

  @Test
  void turnsThatResultsOvertookDoNotHoldUpLaterOnes() {
    List<Paced> busy = Stream.generate(Paced::new).limit(1000).toList();
    for (int round = 0; round < 20; round++) {
      busy.forEach(query -> query.want(false));
      simulation.runFor(Duration.ofMillis(1500));
      busy.forEach(query -> query.want(true));
      simulation.runFor(Duration.ofMillis(1100));
    }
    Paced quiet = new Paced();

    quiet.want(false);
    simulation.runFor(Duration.ofSeconds(2));

    assertThat(quiet.taken).isEqualTo(2);
  }

  @Test
  void aNodeBeginsAThousandCheckpointsASecondForResults() {
    List<Paced> queries = Stream.generate(Paced::new).limit(2000).toList();
    simulation.runFor(Duration.ofSeconds(1));

    queries.forEach(query -> query.want(true));
    simulation.runFor(Duration.ofMillis(500));
    long before = queries.stream().filter(query -> query.taken == 2).count();
    simulation.runFor(Duration.ofSeconds(1));

    assertThat(queries.stream().filter(query -> query.taken == 2).count() - before)
        .isBetween(990L, 1001L);
  }

  @Test
  void aQueryThatIsCatchingUpIsInterruptedLess() {
    Paced current = new Paced();
    Paced behind = new Paced();
    behind.lag = Duration.ofHours(1);

    for (int millis = 0; millis < 2_000; millis++) {
      current.want(true);
      behind.want(true);
      simulation.runFor(Duration.ofMillis(1));
    }

    assertThat(current.taken).isGreaterThan(40);
    assertThat(behind.taken).isBetween(5L, 6L);
  }

  @Test
  void theLastOfABacklogIsCommittedWithoutThatPause() {
    Paced query = new Paced();
    query.lag = Duration.ofHours(1);
    query.want(true);
    simulation.runFor(Duration.ofMillis(50));
    query.want(true);
    simulation.runFor(Duration.ofMillis(100));
    assertThat(query.taken).isEqualTo(2);

    query.cadence.caughtUp(3);
    simulation.runFor(Duration.ofMillis(50));

    assertThat(query.taken).isEqualTo(3);
  }

  /** A query whose checkpoints take no time. It has taken its first. */
  private final class Paced {
    private final Cadence cadence = new Cadence(host, pacer, new Errands(host), this::take);
    private long taken;
    private Duration lag = Duration.ZERO;

    Paced() {
      cadence.begin(1);
    }

    void want(boolean urgent) {
      cadence.want(taken + 1, urgent);
    }

    private void take(long number) {
      taken = number;
      cadence.finished(0, 0, lag);
    }
  }
}
