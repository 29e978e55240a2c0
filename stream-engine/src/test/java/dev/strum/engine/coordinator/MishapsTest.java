package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.engine.query.RestoreMark;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.query.Terms;
import dev.strum.engine.stream.access.Partition;
import dev.strum.log.LogId;
import dev.strum.proto.RestoreRecord;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Faults that leave every node alive, or meet a query's making or dropping. */
class MishapsTest {
  private static final Duration TIME_TO_SWEEP = Duration.ofSeconds(12);

  @Test
  void aQueryGoesOnThoughOneLinkStaysBad() {
    Seeds.forEach(
        8,
        seed -> {
          var trial = new Trial(new QueryRing(seed, 3), 60, Duration.ofSeconds(2));
          var simulation = trial.ring.simulation;
          simulation.runFor(Duration.ofMillis(trial.random.nextInt(1000)));
          NodeId one = simulation.machines().get((int) (seed % 3)).id();
          NodeId other = simulation.machines().get((int) ((seed + 1) % 3)).id();

          simulation.network().block((from, to) -> from.equals(one) && to.equals(other));
          if (trial.random.nextBoolean()) {
            simulation.network().block((from, to) -> from.equals(other) && to.equals(one));
          }

          trial.finish();
        });
  }

  @Test
  void aCrashWithinACreateLeavesTheWholeQueryOrNothing() {
    for (int millis = 0; millis < 24; millis += 3) {
      var ring = new QueryRing(millis, 3);
      Query query = new Plant(ring).define("counts", 1, Terms.NONE);
      var creator = ring.any();

      var unused = creator.program().queries().create(query);
      ring.simulation.runFor(Duration.ofMillis(millis));
      creator.restart();
      ring.simulation.runFor(TIME_TO_SWEEP);

      if (names(ring, StoredQuery.NAMESPACE).isEmpty()) {
        assertThat(leftovers(ring)).isEmpty();
      } else {
        ring.await("counts", State.RUNNING);
      }
    }
  }

  @Test
  void aCoordinatorThatDiesAtTheEndOfADropLeavesNoRole() {
    var ring = new QueryRing(1, 3);
    new Plant(ring).start("counts", 1, Terms.NONE);
    var coordinator = ring.named(ring.status("counts").coordinator().orElseThrow());

    dropUntilTheEntryIsGone(ring);
    coordinator.crash();

    assertThat(leftovers(ring)).isNotEmpty();
    ring.simulation.runFor(TIME_TO_SWEEP);
    assertThat(leftovers(ring)).isEmpty();
  }

  @Test
  void aRingThatDiesAtTheEndOfADropSweepsUpWhenItStarts() {
    var ring = new QueryRing(1, 3);
    new Plant(ring).start("counts", 1, Terms.NONE);

    dropUntilTheEntryIsGone(ring);
    ring.simulation.machines().forEach(Machine::restart);
    var unused = ring.any().program().logs().create(new LogId("journal", "counts#1"));
    ring.simulation.runFor(Duration.ofSeconds(1));

    assertThat(leftovers(ring)).hasSize(2);
    ring.simulation.runFor(TIME_TO_SWEEP);
    assertThat(leftovers(ring)).isEmpty();
  }

  @Test
  void aLogWhoseStreamIsGoneIsFreedUnlessItIsBeingRestored() {
    var ring = new QueryRing(1, 3);
    new Plant(ring).start("counts", 1, Terms.NONE);
    var simulation = ring.simulation;
    List<String> used = names(ring, "logs");
    var mark = new RestoreMark(ring.sites.catalog().truth());
    mark.advance(1, RestoreRecord.Stage.FILLING).join();
    simulation.await(ring.any().program().logs().create(new Partition("counts", 7, 0).log()));

    ring.any().restart();
    simulation.runFor(TIME_TO_SWEEP);
    assertThat(names(ring, "logs")).hasSize(used.size() + 1);

    mark.advance(1, RestoreRecord.Stage.DONE).join();
    ring.any().restart();
    simulation.runFor(TIME_TO_SWEEP);
    assertThat(names(ring, "logs")).isEqualTo(used);
  }

  private static void dropUntilTheEntryIsGone(QueryRing ring) {
    var unused = ring.any().program().queries().drop("counts");
    Catalog truth = ring.sites.catalog().truth();
    Key key = StoredQuery.key("counts");
    ring.simulation.runUntil(
        "the entry is gone", Duration.ofSeconds(5), () -> truth.get(key).join().isEmpty());
  }

  private static List<String> leftovers(QueryRing ring) {
    return Stream.concat(names(ring, "roles").stream(), names(ring, "logs").stream())
        .filter(name -> name.contains("counts#"))
        .toList();
  }

  private static List<String> names(QueryRing ring, String namespace) {
    return ring.sites.catalog().truth().list(namespace).join().entries().stream()
        .map(entry -> entry.key().name())
        .toList();
  }
}
