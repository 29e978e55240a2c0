package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.strum.engine.harness.RandomLivePlans;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.Terms;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.Transactions;
import dev.strum.ring.Async;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.EnumSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Lasting queries stay exact through any faults and moves. See {@link Trial} for the checks. */
class QueryStormTest {
  private static final Duration STORM = Duration.ofSeconds(8);

  @Test
  void resultsAreExactThroughAStorm() {
    Seeds.forEach(seed -> storm(seed, streams -> streams));
  }

  /** Most nodes then know of the query only while they have its tasks. */
  @Test
  @Tag("long")
  void soAreTheyOnALargeRing() {
    Seeds.forEach(
        20,
        seed -> {
          storm(seed, new QueryRing(seed, 40));
          Terms byHandOnly = Terms.NONE.withAutoBalance(false);
          var trial = new Trial(new QueryRing(seed, 40), 60, Duration.ofSeconds(2), byHandOnly);
          for (int moves = 0; moves < 4; moves++) {
            move(trial, trial.random.nextInt(5) == 0);
          }
          trial.finish();
        });
  }

  @Test
  void resultsAreExactThroughMovesInWhichNodesDie() {
    Seeds.forEach(
        60,
        seed -> {
          Terms byHandOnly = Terms.NONE.withAutoBalance(false);
          var trial =
              new Trial(new QueryRing(seed, 3), rowsFor(seed), Duration.ofSeconds(2), byHandOnly);
          for (int moves = 0; moves < 8; moves++) {
            move(trial, trial.random.nextInt(5) == 0);
          }
          trial.finish();
        });
  }

  @Test
  void soAreThoseOfLiveJoinsAndTopRows() {
    Seeds.forEach(
        20,
        seed -> {
          var trial =
              new Trial(
                  new QueryRing(seed, 3),
                  20,
                  Duration.ofSeconds(2),
                  Terms.NONE.withAutoBalance(false),
                  random -> new RandomLivePlans(random, true).query(random.nextInt(2)));
          for (int moves = 0; moves < 4; moves++) {
            move(trial, trial.random.nextInt(3) == 0);
          }
          trial.finish();
        });
  }

  @Test
  void resultsThatAreNotFencedByEpochAreCaught() {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 1000; seed++) {
                storm(seed, QueryStormTest::withoutFencing);
              }
            })
        .hasMessageMatching("(?s).*(missing from|extra in).*");
  }

  private static void storm(long seed, UnaryOperator<Streams> tamper) {
    storm(seed, new QueryRing(seed, 3 + (int) (seed % 3), tamper));
  }

  private static void storm(long seed, QueryRing ring) {
    var trial = new Trial(ring, rowsFor(seed), STORM);
    ring.sites.catalog().loseAnswers(trial.random.nextBoolean() ? 0.1 : 0);
    // A ring is promised to survive one death, and the next only once it has repaired itself.
    Faults.storm(ring.simulation, STORM, EnumSet.complementOf(EnumSet.of(Faults.Kind.DEATH)));
    ring.sites.catalog().loseAnswers(0);
    switch (trial.random.nextInt(3)) {
      case 0 -> ring.any().crash();
      case 1 -> ring.simulation.machines().forEach(Machine::restart);
      default -> {}
    }
    trial.finish();
    trial.dropAll();
  }

  /** A move takes some tens of milliseconds, so a death within them may meet any of its steps. */
  private static void move(Trial trial, boolean withDeath) {
    QueryRing ring = trial.ring;
    ring.await(Trial.NAME, QueryStatus.State.RUNNING);
    QueryStatus before = ring.status(Trial.NAME);
    var move = trial.anyMove(before.tasks());
    CompletableFuture<Void> made = ring.any().program().queries().move(Trial.NAME, move);
    if (withDeath) {
      ring.simulation.runFor(Duration.ofNanos(trial.random.nextInt(150_000_000)));
      ring.any().restart();
      ring.simulation.runFor(Duration.ofSeconds(3));
    } else {
      // Only a split of one key group may be refused.
      String refusal =
          ring.simulation.await(
              made.handle((done, failure) -> failure == null ? "" : Async.describe(failure)));
      assertThat(refusal).matches("|.*has only one key group");
      assertThat(ring.status(Trial.NAME).epoch())
          .as("a move is no recovery")
          .isEqualTo(before.epoch());
    }
  }

  /** Now and then enough that state is saved as input and rolling copies, and not copied whole. */
  private static int rowsFor(long seed) {
    return seed % 8 == 0 ? 2000 : 60;
  }

  /** As if every epoch were the first, so that nothing is aborted and nobody refused. */
  private static Streams withoutFencing(Streams sound) {
    return Reflection.newProxy(
        Streams.class,
        (proxy, method, arguments) -> {
          Object result = method.invoke(sound, arguments);
          return result instanceof Transactions transactions ? new Unfenced(transactions) : result;
        });
  }

  private record Unfenced(Transactions sound) implements Transactions {
    @Override
    public CompletableFuture<Void> settle(long epoch, long checkpoint, long watermark) {
      return sound.settle(1, checkpoint, watermark);
    }

    @Override
    public Writer open(long epoch, int task, Runnable wake) {
      return sound.open(1, 1000 * (int) epoch + task, wake);
    }

    @Override
    public CompletableFuture<Void> release() {
      return sound.release();
    }
  }
}
