package dev.strum.pubsub.broker;

import static dev.strum.pubsub.broker.Scene.event;
import static dev.strum.pubsub.broker.Scene.in;
import static dev.strum.pubsub.simulation.Conditions.above;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mode;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Nodes that are cut off, and nodes that stop. */
class AbsenceTest {
  private static final int NODES = 12;

  private static final class Inbox implements Subscriber {
    private final List<String> payloads = new ArrayList<>();
    private boolean isWarned;

    @Override
    public void deliver(Event event) {
      payloads.add(Scene.text(event));
    }

    @Override
    public void missed(String cause) {
      isWarned = true;
    }
  }

  private final Scene scene = new Scene(1, NODES);
  private final BrokerRing ring = scene.ring;

  @ParameterizedTest
  @ValueSource(strings = {"root", "inner", "leaf"})
  void thoseOnANodeThatWasCutOffAreToldAndNoOthers(String place) {
    List<Inbox> inboxes = subscribeAll();
    int victim = nodeAt(place);
    cutOff(victim);
    scene.publish((victim + 1) % NODES, "t", "1");
    ring.runForSeconds(2);
    ring.simulation.network().heal();
    ring.runForSeconds(4);

    assertThat(inboxes.get(victim).payloads).isEmpty();
    assertThat(inboxes).filteredOn(it -> it.isWarned).containsExactly(inboxes.get(victim));
  }

  @Test
  void aNodeThatStaysCutOffSaysSoAndOnItsReturnDeposesNobody() {
    List<Inbox> inboxes = subscribeAll();
    int root = scene.rootOf("t");
    int victim = nodeAt("inner");
    cutOff(victim);
    ring.runForSeconds(13);
    assertThat(inboxes.get(victim).isWarned).isTrue();

    ring.simulation.network().heal();
    ring.runForSeconds(4);
    assertThat(scene.rootOf("t")).isEqualTo(root);
  }

  @Test
  void oneRepairAfterAnotherWarnsNobody() {
    List<Inbox> inboxes = subscribeAll();
    for (String place : List.of("inner", "root", "root")) {
      ring.machine(nodeAt(place)).crash();
      ring.runForSeconds(15);
    }
    assertThat(inboxes).noneMatch(it -> it.isWarned);
  }

  @Test
  void aMemberThatWasPutOutOfAMeshOrASharedGroupIsTold() {
    ring.await(ring.broker(0).setMode("alarm", Mode.MESH));
    List<Inbox> inboxes = List.of(subscribe(0, in("alarm")), subscribe(1, in("alarm")));
    Inbox worker = subscribe(2, in("jobs").sharedBy("g"));
    scene.publish(3, "jobs", "1");
    // Shorter than a tree's repair, so that the tree has nothing to tell.
    ring.machine(1).pause(Duration.ofSeconds(3));
    ring.machine(2).pause(Duration.ofSeconds(6));
    scene.publish(3, "jobs", "2");
    ring.runForSeconds(6);

    assertThat(inboxes).filteredOn(it -> it.isWarned).containsExactly(inboxes.get(1));
    assertThat(worker.isWarned).isTrue();
  }

  @Test
  void aNodeThatWasStruckOffIsToldOfSubscriptionsAgainThoughItPublishesNothing() {
    subscribe(0, in("own"));
    ring.machine(0).pause(Duration.ofSeconds(6));
    subscribe(1, in("t"));
    ring.runForSeconds(6);
    // A watch whose answer is lost lags.
    ring.sites.catalog().loseAnswers(0.3);

    for (int number = 0; number < 30; number++) {
      subscribe(1, in("t" + number));
      assertThat(ring.broker(0).mayBeWanted("t" + number)).isTrue();
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"root", "inner", "leaf"})
  void aNodeThatLeavesHoldsUpNoSubscriptionAndNoDelivery(String place) {
    List<Inbox> inboxes = new ArrayList<>(subscribeAll());
    int leaver = nodeAt(place);
    int other = (leaver + 1) % NODES;
    subscribe(leaver, in("t").sharedBy("g"));
    ring.await(ring.broker(leaver).leave());
    assertThat(ring.broker(leaver).publish(event("u", ""))).isCompletedExceptionally();
    ring.machine(leaver).crash();
    inboxes.remove(leaver);

    var acknowledged = ring.broker(other).publish(event("t", "1"));
    var subscription = ring.broker(other).subscribe("new", event -> {});
    ring.simulation.runFor(Duration.ofMillis(500));
    assertThat(subscription.established()).isCompleted();
    assertThat(inboxes).allMatch(it -> it.payloads.equals(List.of("1")));
    assertThat(acknowledged.isDone()).isEqualTo(place.equals("leaf"));

    ring.await(acknowledged);
    ring.runForSeconds(5);
    assertThat(inboxes).noneMatch(it -> it.isWarned);
  }

  @Test
  void withoutTheCatalogALostNodeFailsPublishesButDoesNotStopDelivery() {
    List<Inbox> inboxes = subscribeAll();
    int root = scene.rootOf("t");
    ring.machine(nodeAt("leaf")).crash();
    ring.sites.catalog().loseAnswers(1);
    ring.runForSeconds(11);

    ByteString large = ByteString.copyFromUtf8("1" + " ".repeat(1 << 20));
    long beganNanos = ring.simulation.nowNanos();
    ring.await(
        Async.whenAll(
            Stream.generate(() -> ring.broker(root).publish(Event.of("t", large, 0)))
                .limit(4)
                .toList()));
    assertThat(Duration.ofNanos(ring.simulation.nowNanos() - beganNanos))
        .isLessThan(Duration.ofSeconds(1));
    assertThat(inboxes).filteredOn(it -> it.payloads.size() == 4).hasSize(NODES - 1);
    assertThatThrownBy(() -> scene.publish(root, "t", "1")).hasMessageContaining("catalog");
  }

  /** Every other one has a condition. */
  private List<Inbox> subscribeAll() {
    return IntStream.range(0, NODES)
        .mapToObj(node -> subscribe(node, node % 2 == 0 ? in("t") : in("t").where(above(0))))
        .toList();
  }

  private Inbox subscribe(int node, Interest interest) {
    var inbox = new Inbox();
    ring.await(ring.broker(node).subscribe(interest, inbox).established());
    return inbox;
  }

  private void cutOff(int node) {
    ring.simulation.network().partition(List.of(ring.machine(node).id()));
  }

  private int nodeAt(String place) {
    int root = scene.rootOf("t");
    return place.equals("root")
        ? root
        : IntStream.range(0, NODES)
            .filter(node -> node != root)
            .filter(
                node ->
                    ring.broker(node).children(TopicFilter.parse("t")).isEmpty()
                        == place.equals("leaf"))
            .findFirst()
            .orElseThrow();
  }
}
