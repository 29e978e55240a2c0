package dev.strum.pubsub.broker;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.strum.pubsub.Mode;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Selection;
import dev.strum.ring.catalog.Watcher;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class MeshTest {
  /** A few turns' limits, and far less than it takes to notice a death. */
  private static final Duration LONGEST_DELAY = Duration.ofMillis(150);

  @Test
  void itDeliversThroughTheLossOfAnyOneNodeWithoutWaiting() {
    Seeds.forEach(16, MeshTest::loseANode);
  }

  @Test
  void aTopicChangesModeUnderItsSubscribersAndAnIdleMeshIsQuiet() {
    var scene = new Scene(1, 5);
    var inboxes = IntStream.range(0, 4).mapToObj(node -> scene.subscribe(node, "a/#")).toList();
    scene.publish(4, "a/b", "1");

    scene.ring.await(scene.ring.broker(0).setMode("a/b", Mode.MESH));
    scene.ring.calls.clear();
    scene.publish(4, "a/b", "2");
    scene.ring.runForSeconds(1);
    assertThat(scene.ring.calls).contains("pubsub.mesh").doesNotContain("pubsub.batch");
    scene.ring.calls.clear();
    scene.ring.runForSeconds(10);
    assertThat(scene.ring.calls).doesNotContain("pubsub.mesh");

    scene.ring.await(scene.ring.broker(1).setMode("a/b", Mode.TREE));
    scene.publish(4, "a/b", "3");
    assertThat(inboxes).containsOnly(List.of("1", "2", "3"));
  }

  @Test
  void eventsThatAreOnTheirWayOutlastAChangeOfMode() {
    var scene = new Scene(1, 9);
    var inboxes = IntStream.range(0, 8).mapToObj(node -> scene.subscribe(node, "t")).toList();
    List<String> sent = new ArrayList<>();
    List<CompletableFuture<Void>> receipts = new ArrayList<>();
    scene.ring.simulation.network().delay(Duration.ofMillis(1), Duration.ofMillis(20));

    for (Mode mode : List.of(Mode.MESH, Mode.TREE, Mode.MESH, Mode.TREE)) {
      var change = scene.ring.broker(0).setMode("t", mode);
      while (!change.isDone()) {
        String payload = "" + sent.size();
        sent.add(payload);
        receipts.add(scene.ring.broker(8).publish(Scene.event("t", payload)));
        scene.ring.simulation.runFor(Duration.ofMillis(1));
      }
    }
    scene.ring.await(Async.whenAll(receipts));
    scene.ring.runForSeconds(10);

    assertThat(inboxes)
        .allSatisfy(inbox -> assertThat(inbox).containsExactlyInAnyOrderElementsOf(sent));
    assertThat(scene.directory()).noneMatch(name -> name.startsWith("mesh"));
  }

  @Test
  void aPublisherThatStallsThroughAChangeOfModeAcknowledgesNothingThatIsLost() {
    var scene = new Scene(1, 4);
    scene.ring.await(scene.ring.broker(0).setMode("t", Mode.MESH));
    List<String> inbox = scene.subscribe(1, "t");
    scene.publish(3, "t", "1");

    var receipt = scene.ring.broker(3).publish(Scene.event("t", "2"));
    scene.ring.machine(3).pause(Duration.ofSeconds(15));
    scene.ring.await(scene.ring.broker(0).setMode("t", Mode.TREE));
    scene.ring.runForSeconds(20);
    scene.publish(3, "t", "3");

    assertThat(inbox).containsExactly("1", "3");
    assertThat(receipt)
        .failsWithin(Duration.ZERO)
        .withThrowableThat()
        .withMessageContaining("mode");
  }

  @Test
  void aNodeThatReturnsWithALaggingWatchAcknowledgesNothingIntoAMeshThatHasEnded() {
    var isLagging = new AtomicBoolean();
    var scene =
        new Scene(
            new BrokerRing(
                1, 4, site -> site.self().name().equals("n3") ? lagging(site, isLagging) : site));
    scene.ring.await(scene.ring.broker(0).setMode("t", Mode.MESH));
    scene.subscribe(3, "t");
    scene.ring.runForSeconds(1);

    isLagging.set(true);
    scene.ring.simulation.network().partition(List.of(scene.ring.machine(3).id()));
    scene.ring.await(scene.ring.broker(0).setMode("t", Mode.TREE));
    scene.ring.runForSeconds(6);
    List<String> inbox = scene.subscribe(1, "t");
    scene.ring.simulation.network().heal();
    scene.ring.runForSeconds(15);
    scene.publish(3, "t", "1");

    assertThat(inbox).containsExactly("1");
  }

  @Test
  void itMendsSoAsToSurviveTheNextLoss() {
    var scene = new Scene(1, 9);
    scene.ring.await(scene.ring.broker(0).setMode("t", Mode.MESH));
    var inboxes = IntStream.range(0, 9).mapToObj(node -> scene.subscribe(node, "t")).toList();
    for (int victim = 8; victim > 2; victim--) {
      scene.ring.machine(victim).crash();
      scene.ring.runForSeconds(15);
    }

    scene.publish(0, "t", "1");
    scene.ring.runForSeconds(1);

    assertThat(inboxes.subList(0, 3)).containsOnly(List.of("1"));
  }

  /** The same site, whose watches of the directory tell nothing once they lag. */
  private static Site lagging(Site site, AtomicBoolean isLagging) {
    Catalog catalog =
        Reflection.newProxy(
            Catalog.class,
            (proxy, method, arguments) -> {
              if (method.getName().equals("watch")
                  && arguments[0] instanceof Selection selection
                  && selection.namespace().equals(Directory.NAMESPACE)) {
                Object watcher = arguments[2];
                arguments[2] =
                    Reflection.newProxy(
                        Watcher.class,
                        (same, news, details) ->
                            isLagging.get() ? null : news.invoke(watcher, details));
              }
              return method.invoke(site.catalog(), arguments);
            });
    return new Site(
        site.host(), site.calls(), site.ring(), catalog, site.elections(), site.nowMicros());
  }

  /** The publisher is a member for even seeds, and the loss is silent for half of each kind. */
  private static void loseANode(long seed) {
    int nodes = 3 + (int) (seed % 7);
    var scene = new Scene(seed, nodes);
    var simulation = scene.ring.simulation;
    scene.ring.await(scene.ring.broker(0).setMode("alarm", Mode.MESH));
    int victim = simulation.random().nextInt(1, nodes);
    List<List<Long>> arrivals = new ArrayList<>();
    List<List<String>> inboxes = new ArrayList<>();
    for (int node = (int) (seed % 2); node < nodes; node++) {
      List<Long> times = new ArrayList<>();
      scene.ring.broker(node).subscribe("alarm", event -> times.add(simulation.nowNanos()));
      List<String> inbox = scene.subscribe(node, "alarm");
      if (node != victim) {
        arrivals.add(times);
        inboxes.add(inbox);
      }
    }
    Machine<RingBroker> machine = scene.ring.machine(victim);
    simulation.schedule(
        Duration.ofNanos(simulation.random().nextLong(1_000_000_000)),
        seed % 4 < 2
            ? machine::crash
            : () -> simulation.network().partition(List.of(machine.id())));

    long beganNanos = simulation.nowNanos();
    var feed = new Feed(scene, 0, "alarm", 120);
    feed.finish();
    simulation.runFor(LONGEST_DELAY);

    assertThat(inboxes).containsOnly(feed.sent);
    for (List<Long> times : arrivals) {
      for (int number = 0; number < times.size(); number++) {
        assertThat(Duration.ofNanos(times.get(number) - beganNanos))
            .isLessThan(Feed.GAP.multipliedBy(number).plus(LONGEST_DELAY));
      }
    }
  }
}
