package dev.strum.engine.coordinator;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.harness.RandomPlans;
import dev.strum.engine.harness.StreamTables;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.QueryStatus.State;
import dev.strum.ring.NodeId;
import dev.strum.ring.Ring;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;

/** Rings on which most nodes know nothing of a given query or log. */
class LargeRingTest {
  private static final int NODES = 60;
  private static final Duration FORGETTING = Duration.ofSeconds(65);

  @Test
  void aQueryOutlivesTheRingsGrowthAndItsFarCoordinatorsDrain() {
    Seeds.forEach(
        2,
        seed -> {
          var trial = new Trial(new QueryRing(seed, 3), 60, Duration.ofSeconds(2));
          QueryRing ring = trial.ring;
          ring.await(Trial.NAME, State.RUNNING);
          while (ring.simulation.machines().size() < NODES) {
            ring.simulation.add();
          }
          ring.simulation.runFor(FORGETTING);
          QueryStatus before = ring.status(Trial.NAME);
          var leaver = ring.named(before.coordinator().orElseThrow());

          Optional<String> obstacle = ring.simulation.await(leaver.program().queries().drain());
          leaver.crash();

          assertThat(obstacle).isEmpty();
          ring.await(Trial.NAME, State.RUNNING);
          assertThat(ring.status(Trial.NAME).epoch()).isEqualTo(before.epoch());
          trial.finish();
          trial.dropAll();
          for (String namespace : List.of("roles", "logs", "queries")) {
            ring.poll(
                () -> namespace + " is empty",
                () -> ring.sites.catalog().truth().list(namespace).join().entries().isEmpty());
          }
        });
  }

  @Test
  @Tag("long")
  void andTheDeathInTurnOfAllWhoFirstKnewOfIt() {
    Seeds.forEach(
        3,
        seed -> {
          var trial = new Trial(new QueryRing(seed, NODES), 60, Duration.ofSeconds(2));
          QueryRing ring = trial.ring;
          NodeId position = NodeId.ofName(Trial.NAME);
          List<Machine<QueryRing.Node>> nearest =
              ring.simulation.machines().stream()
                  .sorted(
                      Comparator.comparing(
                          node -> position.distanceTo(node.id()), Long::compareUnsigned))
                  .limit(NODES / 2)
                  .toList();
          for (Machine<QueryRing.Node> node : nearest) {
            node.crash();
            ring.simulation.runFor(Duration.ofSeconds(35));
            ring.await(Trial.NAME, State.RUNNING);
          }
          trial.finish();
        });
  }

  @Test
  void onlyTheNodesNearAStreamReadItsDefinitionWhenAllSweep() {
    int nodes = 4 * NODES;
    var ring = new QueryRing(1, nodes);
    Table declared =
        StreamTables.declare("s", RandomPlans.TABLES.get(0).stored(), Optional.empty(), Map.of());
    ring.ask(node -> node.streams().create(declared));
    Set<NodeId> readers = new HashSet<>();
    ring.sites
        .catalog()
        .tap(
            (asker, leader, request, answer) -> {
              if (request.getScan().getNamespace().equals("streams")
                  && answer.getPage().getEntriesCount() > 0) {
                readers.add(asker);
              }
            });

    ring.simulation.runFor(Duration.ofSeconds(25));

    assertThat(readers).hasSizeBetween(Ring.MAX_FOLLOWERS, nodes / 4);
  }

  @Test
  void onlyTheNodesNearAQueryOrWithItsTasksHearOfIt() {
    var ring = new QueryRing(1, NODES);
    Set<NodeId> told = new HashSet<>();
    ring.sites
        .catalog()
        .tap(
            (asker, leader, request, answer) -> {
              if (answer.getNews().getChangesList().stream()
                  .anyMatch(change -> change.getNamespace().equals("queries"))) {
                told.add(asker);
              }
            });
    ring.simulation.runFor(Duration.ofSeconds(5));

    new Trial(ring, 60, Duration.ofSeconds(2)).finish();

    assertThat(told).hasSizeBetween(Ring.MAX_FOLLOWERS, NODES / 2);
  }
}
