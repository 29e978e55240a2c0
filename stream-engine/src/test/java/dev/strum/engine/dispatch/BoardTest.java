package dev.strum.engine.dispatch;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.collect.ImmutableSortedMap;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.engine.dispatch.Cost.Kind;
import dev.strum.engine.dispatch.Tender.Span;
import dev.strum.engine.harness.StreamTables;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Terms;
import dev.strum.engine.state.Budget;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedHost;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** The board and the agents alone, on a simulated ring. */
class BoardTest {
  private static final Terms GPU = Terms.NONE.withRequires(List.of("gpu"));
  private static final double SMALL_NANOS = 1e5;
  private static final double LARGE_NANOS = 2e7;

  @Test
  void anIdleRingSpreadsQueriesByName() {
    var ring = new Agents(1, 8);
    for (int query = 0; query < 20; query++) {
      String name = "q" + query;
      assertThat(ring.place(tender(name, Terms.NONE, SMALL_NANOS, 1)))
          .containsExactly(ring.following(NodeId.ofName(name)).peer());
    }
  }

  @Test
  void parallelTasksGetANodeEachAsFarAsThereAreNodes() {
    Seeds.forEach(
        6,
        seed -> {
          int size = 3 + 3 * (int) seed;
          List<Peer> nodes =
              new Agents(seed, size).place(tender("wide", Terms.NONE, SMALL_NANOS, 2, size));
          assertThat(nodes.subList(0, 2)).doesNotHaveDuplicates();
          assertThat(nodes.subList(2, nodes.size())).doesNotHaveDuplicates();
        });
  }

  @Test
  void aNodeThatIsSlowToClaimStillGetsItsShare() {
    var ring = new Agents(1, 2);
    var placed = ring.post(tender("q", Terms.NONE, SMALL_NANOS, 2));
    Machine<Dispatcher> slow = ring.simulation.machines().get(1);
    ring.simulation.runUntil(
        "it is posted", Duration.ofSeconds(1), () -> ring.sites.catalog().writes() > 0);
    slow.pause(Duration.ofMillis(150));

    assertThat(ring.simulation.await(placed)).doesNotHaveDuplicates();
  }

  @Test
  void manyTasksOnFewNodesAreSharedEvenlyInFewWrites() {
    var ring = new Agents(1, 3);
    List<Peer> nodes = ring.place(tender("wide", Terms.NONE, SMALL_NANOS, 6, 90));

    for (Machine<?> machine : ring.simulation.machines()) {
      assertThat(Collections.frequency(nodes, machine.peer())).isBetween(31, 33);
    }
    assertThat(ring.sites.catalog().writes()).isLessThan(10);
  }

  @Test
  void tasksGoToTheirHomesUnlessThoseAreBusy() {
    Seeds.forEach(
        6,
        seed -> {
          var ring = new Agents(seed, seed % 2 == 0 ? 3 : 60);
          List<Peer> homes = List.of(ring.peer(2), ring.peer(0), ring.peer(1));
          assertThat(ring.place(homed(tender("idle", Terms.NONE, SMALL_NANOS, 2, 1), homes)))
              .isEqualTo(homes);

          ring.agent(2).run("other", List.of(new Cost(Kind.JOIN, LARGE_NANOS)));
          assertThat(ring.place(homed(tender("busy", Terms.NONE, SMALL_NANOS, 2, 1), homes)))
              .doesNotContain(ring.peer(2));
        });
  }

  @Test
  void anIdleNodeGoesByItsLatestSelfTest() {
    var ring = new Agents(1, 4);
    for (int fastest = 0; fastest < 4; fastest++) {
      ring.testedSpeeds.put(ring.peer(fastest).name(), 2.0 * (1 << fastest));
      ring.simulation.runFor(Duration.ofSeconds(3));
      ring.place(tender("prompt" + fastest, Terms.NONE, SMALL_NANOS, 1));

      assertThat(ring.place(tender("q" + fastest, Terms.NONE, 10 * LARGE_NANOS, 1)))
          .containsExactly(ring.peer(fastest));
    }
  }

  @Test
  void theNodeThatIsFastestAtAKindOfOperatorWinsIt() {
    Seeds.forEach(
        6,
        seed -> {
          var ring = new Agents(seed, 6);
          for (int node = 0; node < 6; node++) {
            Speedometer meter = ring.agent(node).speedometer();
            meter.record(
                new Cost(Kind.CALCULATE, 10), 1_000_000, node == 1 ? 2_000_000 : 30_000_000);
            meter.record(new Cost(Kind.JOIN, 10), 1_000_000, node == 4 ? 2_000_000 : 30_000_000);
          }
          assertThat(ring.place(tender("q", Terms.NONE, LARGE_NANOS, 1, 1)))
              .containsExactly(ring.peer(1), ring.peer(4));
        });
  }

  @Test
  void aSaturatedNodeLosesHoweverGenerousTheDeadline() {
    var ring = new Agents(1, 3);
    Machine<Dispatcher> first = ring.following(NodeId.ofName("q"));
    first.program().agent().speedometer().record(new Cost(Kind.JOIN, 1), 0, 1_800_000_000);
    Terms generous = Terms.NONE.withDeadline(Optional.of(Duration.ofMinutes(1)));

    assertThat(ring.place(tender("q", generous, SMALL_NANOS, 1, 1))).doesNotContain(first.peer());
  }

  @Test
  void survivorsKeepTheirClaimsAndTheRestAreClaimedAtOnce() {
    Seeds.forEach(
        10,
        seed -> {
          var ring = new Agents(seed, 4);
          Tender tender = tender("q", Terms.NONE, SMALL_NANOS, 4, 4);
          List<Peer> before = ring.place(tender);
          ring.simulation.machines().get(3).crash();
          long beganNanos = ring.simulation.nowNanos();
          List<Peer> after = ring.place(tender.heldBy(before.stream().map(Optional::of).toList()));

          assertThat(ring.simulation.nowNanos() - beganNanos).isLessThan(40_000_000);
          assertThat(after).doesNotContain(ring.peer(3));
          IntStream.range(0, before.size())
              .filter(task -> !before.get(task).equals(ring.peer(3)))
              .forEach(task -> assertThat(after.get(task)).isEqualTo(before.get(task)));
        });
  }

  @Test
  void aNodeThatLeavesOrDiesAfterItHasJoinedHoldsNothingUp() {
    Seeds.forEach(
        20,
        seed -> {
          var ring = new Agents(seed, 4);
          var placed = ring.post(tender("q", Terms.NONE, SMALL_NANOS, 4, 4));
          ring.simulation.runUntil(
              "it is posted", Duration.ofSeconds(1), () -> ring.sites.catalog().writes() > 0);
          ring.agent(2).leave();
          ring.simulation.machines().get(3).crash();

          assertThat(ring.simulation.await(placed)).containsOnly(ring.peer(0), ring.peer(1));
        });
  }

  @Test
  void allIsClaimedThoughMessagesAndAnswersAreLost() {
    Seeds.forEach(
        20,
        seed -> {
          var ring = new Agents(seed, 6, "n1", "n4");
          ring.simulation.network().lose(0.3);
          ring.sites.catalog().loseAnswers(0.2);

          assertThat(ring.place(tender("q", GPU, LARGE_NANOS, 2, 3, 1)))
              .hasSize(6)
              .isSubsetOf(ring.peer(1), ring.peer(4));
        });
  }

  @Test
  void claimsThatDoNotRunSoonCeaseToCount() {
    var ring = new Agents(1, 1);
    ring.place(tender("q", Terms.NONE, LARGE_NANOS, 1));
    assertThat(ring.agent(0).offer().advert().getWaitNanos()).isEqualTo(LARGE_NANOS);

    ring.simulation.runFor(Duration.ofSeconds(3));
    assertThat(ring.agent(0).offer().advert().getWaitNanos()).isZero();
  }

  @Test
  void aRareTagIsFoundAnywhereOnALargeRing() {
    var ring = new Agents(1, 120, "n77");
    for (int query = 0; query < 5; query++) {
      assertThat(ring.place(tender("q" + query, GPU, SMALL_NANOS, 2, 2)))
          .containsOnly(ring.peer(77));
    }
    assertThat(ring.obstacles).isEmpty();
  }

  @Test
  void aTaskThatNoNodeCanRunSaysWhyAndWaitsForOne() {
    var ring = new Agents(1, 4, "n4");
    var placed = ring.post(tender("q", GPU, SMALL_NANOS, 1));
    ring.simulation.runFor(Duration.ofSeconds(20));

    assertThat(ring.obstacles)
        .containsOnly(
            "a node that can run task 0: n0 lacks the tag 'gpu'; n1 lacks the tag 'gpu';"
                + " n2 lacks the tag 'gpu'; nor can 1 more");
    assertThat(ring.sites.catalog().writes()).as("it is posted once").isOne();
    assertThat(ring.postings()).extracting(Posting::state).containsExactly("blocked");

    Peer able = ring.simulation.add().peer();
    assertThat(ring.simulation.await(placed)).containsExactly(able);
    assertThat(ring.postings()).extracting(Posting::state).containsExactly("claimed");
  }

  @Test
  void aBlockedQueryIsForgottenOnceItsCoordinatorGivesUp() {
    var ring = new Agents(1, 4);
    Errands errands = new Errands(ring.poster().host());
    var placed =
        new WeakReference<>(
            ring.poster().program().place(tender("q", GPU, SMALL_NANOS, 1), errands, cause -> {}));
    ring.simulation.runFor(Duration.ofSeconds(3));
    errands.close();
    ring.simulation.runFor(Duration.ofSeconds(3));

    System.gc();
    assertThat(placed.get()).isNull();
    assertThat(ring.postings()).as("the next coordinator takes it over").hasSize(1);
  }

  @Test
  void onlyTheTaskThatReadsAnOutsideTableNeedsToReachIt() {
    var ring = new Agents(1, 5, "n3");
    Table table =
        StreamTables.declare(
            "f", Schema.of(new Schema.Field("v", Type.INT)), Optional.empty(), Map.of());
    Tender plain = tender("q", Terms.NONE, SMALL_NANOS, 1, 5);
    List<Peer> nodes =
        ring.place(
            new Tender(
                "q", "q", Terms.NONE, plain.tasks(), ImmutableSortedMap.of(0, table), List.of()));

    assertThat(nodes.get(0)).isEqualTo(ring.peer(3));
    assertThat(nodes.subList(1, 6)).doesNotHaveDuplicates();
  }

  @Test
  void aDeadlineIsImpossibleOnlyBelowTheCostliestPathAtTheBestSpeeds() {
    var ring = new Agents(1, 3);
    Terms terms = Terms.NONE.withDeadline(Optional.of(Duration.ofMillis(30)));
    Tender tender = tender("q", terms, LARGE_NANOS, 3, 3);
    assertThat(ring.simulation.await(ring.poster().program().warning(tender)))
        .get()
        .asString()
        .contains("about 42.0 ms");

    ring.agent(2).speedometer().record(new Cost(Kind.JOIN, 100), 1_000_000, 40_000_000);
    assertThat(ring.simulation.await(ring.poster().program().warning(tender))).isEmpty();
  }

  /** Stages of so many tasks, each fed by all of the one before. All but the first are joins. */
  private static Tender tender(String name, Terms terms, double nanos, int... widths) {
    List<Tender.Task> tasks = new ArrayList<>();
    List<Span> feeders = List.of();
    for (int stage = 0; stage < widths.length; stage++) {
      Span span = new Span(tasks.size(), widths[stage]);
      Cost cost = new Cost(stage == 0 ? Kind.CALCULATE : Kind.JOIN, nanos);
      for (int share = 0; share < widths[stage]; share++) {
        tasks.add(
            new Tender.Task(
                tasks.size(), stage, cost, feeders, Optional.empty(), Optional.empty()));
      }
      feeders = List.of(span);
    }
    return new Tender(name, name, terms, tasks, ImmutableSortedMap.of(), List.of());
  }

  private static Tender homed(Tender tender, List<Peer> homes) {
    List<Tender.Task> tasks =
        tender.tasks().stream()
            .map(
                task ->
                    new Tender.Task(
                        task.number(),
                        task.stage(),
                        task.cost(),
                        task.feeders(),
                        Optional.of(homes.get(task.number()).id()),
                        Optional.empty()))
            .toList();
    return new Tender(
        tender.name(), tender.name(), tender.terms(), tasks, tender.outsideReads(), List.of());
  }

  /** A ring of dispatchers, whose first node posts. */
  private static final class Agents {
    final Map<String, Double> testedSpeeds = new HashMap<>();
    final SimulatedSites sites = new SimulatedSites();
    final List<String> obstacles = new ArrayList<>();
    final Simulation<Dispatcher> simulation;

    /** Takes the nodes that have the tag, and that reach outside tables. */
    Agents(long seed, int size, String... equipped) {
      simulation = new Simulation<>(seed, host -> start(host, List.of(equipped)));
      for (int node = 0; node < size; node++) {
        simulation.add();
      }
      simulation.runFor(Duration.ofMillis(200));
    }

    Machine<Dispatcher> poster() {
      return simulation.machines().get(0);
    }

    Peer peer(int node) {
      return simulation.machines().get(node).peer();
    }

    Agent agent(int node) {
      return simulation.machines().get(node).program().agent();
    }

    Machine<Dispatcher> following(NodeId position) {
      return Collections.min(
          simulation.machines(),
          Comparator.comparing(node -> position.distanceTo(node.id()), Long::compareUnsigned));
    }

    CompletableFuture<List<Peer>> post(Tender tender) {
      Errands errands = new Errands(poster().host());
      return poster().program().place(tender, errands, cause -> cause.ifPresent(obstacles::add));
    }

    List<Peer> place(Tender tender) {
      return simulation.await(post(tender));
    }

    List<Posting> postings() {
      return simulation.await(poster().program().postings());
    }

    private Dispatcher start(SimulatedHost host, List<String> equipped) {
      boolean isEquipped = equipped.contains(host.self().name());
      Abilities abilities =
          new Abilities(
              Abilities.Tags.of(isEquipped ? GPU.requires() : List.of()),
              table -> {
                if (!isEquipped) {
                  throw new UserException(UserException.Category.BAD_OPTION, "it has no folder");
                }
              },
              1,
              new Budget(0),
              () -> testedSpeeds.getOrDefault(host.self().name(), 1.0));
      return Dispatcher.start(sites.on(host), abilities, host);
    }
  }
}
