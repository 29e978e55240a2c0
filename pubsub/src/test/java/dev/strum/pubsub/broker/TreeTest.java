package dev.strum.pubsub.broker;

import static dev.strum.pubsub.broker.Scene.in;
import static dev.strum.pubsub.simulation.Conditions.above;
import static dev.strum.pubsub.simulation.Conditions.equalTo;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.proto.pubsub.TreeReceipt;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.content.Condition;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.pubsub.simulation.TappedCalls;
import dev.strum.pubsub.simulation.TrafficTrial;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.site.Site;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class TreeTest {
  private static final int NODES = 14;
  private static final TopicFilter LAYER = TopicFilter.parse("t");

  @Test
  void theLossOfTheRootOrAnInnerNodeLosesNothing() {
    Seeds.forEach(8, seed -> loseANode(seed, site -> site));
  }

  @Test
  void aTreeThatAcknowledgesDuringItsRepairIsCaught() {
    var complete = TreeReceipt.newBuilder().setOutcome(TreeReceipt.Outcome.COMPLETE).build();
    TappedCalls.Tap hopeful =
        (method, request, proceed) ->
            method.equals("pubsub.batch")
                ? proceed.get().exceptionally(silence -> complete.toByteString())
                : proceed.get();

    assertThatThrownBy(() -> loseANode(1, site -> TappedCalls.of(site, hopeful)))
        .hasMessageContaining("what a survivor got");
  }

  @Test
  void aLapseThatCannotBeWrittenIsNoFaultOfThePublishers() {
    var unrecorded = TreeReceipt.newBuilder().setOutcome(TreeReceipt.Outcome.UNRECORDED).build();
    TappedCalls.Tap stuck =
        (method, request, proceed) ->
            method.equals("pubsub.batch")
                ? CompletableFuture.completedFuture(unrecorded.toByteString())
                : proceed.get();
    var scene = new Scene(new BrokerRing(1, 3, site -> TappedCalls.of(site, stuck)));
    IntStream.range(0, 3).forEach(node -> scene.subscribe(node, "t"));

    assertThatThrownBy(() -> scene.publish(0, "t", "1")).hasRootCauseInstanceOf(IOException.class);
  }

  @Test
  void aNodeThatWasGivenUpForDeadFindsItsWayBack() {
    var scene = new Scene(1, 4);
    var inboxes = IntStream.range(0, 4).mapToObj(node -> scene.subscribe(node, "t")).toList();
    int root = scene.rootOf("t");
    scene.ring.machine((root + 1) % 4).pause(Duration.ofSeconds(10));
    scene.ring.runForSeconds(13);

    scene.publish(root, "t", "1");

    assertThat(inboxes).containsOnly(List.of("1"));
  }

  @Test
  void messagesFollowTheSubscribersAndTheirConditionsAndNotTheRing() {
    var large = new TrafficTrial(1, 1000, false);
    var small = new TrafficTrial(1, 40, false);

    assertThat(small.measure(10, any -> Condition.ALWAYS).messages()).isBetween(10.0, 11.0);
    assertThat(large.measure(10, any -> Condition.ALWAYS).messages()).isBetween(10.0, 11.0);
    assertThat(large.measure(100, any -> Condition.ALWAYS).messages()).isBetween(100.0, 101.0);
    assertThat(large.measure(100, node -> equalTo(node)).messages()).isLessThan(4);
  }

  /** Seeds take turns between the root and an inner node, and between a crash and a silence. */
  private static void loseANode(long seed, UnaryOperator<Site> wrapper) {
    var scene = new Scene(new BrokerRing(seed, NODES, wrapper));
    var inboxes =
        IntStream.range(0, NODES)
            .mapToObj(node -> scene.subscribe(node, in("t").where(above(limitOf(node)))))
            .toList();
    int victim = seed % 2 == 0 ? scene.rootOf("t") : anInnerNode(scene);
    int publisher = (victim + 1) % NODES;
    Mailbox mailbox = scene.open((victim + 2) % NODES, "m", in("t"));
    Machine<RingBroker> machine = scene.ring.machine(victim);
    var simulation = scene.ring.simulation;
    simulation.network().straggle(0.1, Duration.ofMillis(50));
    simulation.schedule(
        Duration.ofNanos(simulation.random().nextLong(1_000_000_000)),
        seed % 4 < 2
            ? machine::crash
            : () -> simulation.network().partition(List.of(machine.id())));

    var feed = new Feed(scene, publisher, "t", 200);
    feed.finish();

    assertThat(scene.drain(mailbox)).isEqualTo(feed.sent);
    for (int node = 0; node < NODES; node++) {
      if (node != victim) {
        assertThat(inboxes.get(node))
            .as("what a survivor got")
            .isEqualTo(feed.sent.subList(limitOf(node) + 1, feed.sent.size()));
      }
    }
  }

  /** The later that a node joins, and so the deeper it is, the more it wants. */
  private static int limitOf(int node) {
    return 10 * (NODES - 1 - node);
  }

  private static int anInnerNode(Scene scene) {
    int root = scene.rootOf("t");
    return IntStream.range(0, NODES)
        .filter(node -> node != root && !scene.ring.broker(node).children(LAYER).isEmpty())
        .findFirst()
        .orElseThrow();
  }
}
