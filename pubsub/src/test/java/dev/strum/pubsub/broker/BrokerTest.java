package dev.strum.pubsub.broker;

import static dev.strum.pubsub.broker.Scene.event;
import static dev.strum.pubsub.broker.Scene.in;
import static dev.strum.pubsub.simulation.Conditions.above;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.proto.EventProperties;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mode;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.Subscription;
import dev.strum.pubsub.TopicInfo;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.pubsub.topic.Topics;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.simulation.Seeds;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class BrokerTest {
  private final Scene scene = new Scene(1, 3);
  private final BrokerRing ring = scene.ring;

  @Test
  void aTopicsFirstEventReachesEachFilterThatMatchesOnce() {
    var matching =
        Stream.of("a/b/c", "a/b/+", "a/#", "+/b/c", "#").map(it -> scene.subscribe(0, it)).toList();
    var others = Stream.of("a/b", "a/+", "b/#").map(it -> scene.subscribe(0, it)).toList();

    scene.publish(1, "a/b/c", "1");
    scene.publish(2, "$SYS/b/c", "2");

    assertThat(matching).containsOnly(List.of("1"));
    assertThat(others).containsOnly(List.of());
  }

  @Test
  void whatIsPublishedTheMomentThatASubscriptionIsEstablishedArrives() {
    Seeds.forEach(
        10,
        seed -> {
          var slow = new Scene(seed, 12);
          slow.publish(0, "warm", "");
          slow.ring.simulation.network().straggle(0.3, Duration.ofMillis(300));
          for (int node = 1; node < 12; node++) {
            List<String> inbox = slow.subscribe(node, in("t").where(above(100 - node)));
            slow.publish(0, "t", "" + (101 - node));
            assertThat(inbox).containsExactly("" + (101 - node));
          }
        });
  }

  @Test
  void aLoneNodeDeliversAndAcknowledgesDuringTheCall() {
    var lone = new Scene(1, 1);
    List<String> inbox = lone.subscribe(0, "t");
    lone.publish(0, "t", "1");
    lone.ring.calls.clear();

    assertThat(lone.ring.broker(0).publish(event("t", "2"))).isCompleted();
    assertThat(inbox).containsExactly("1", "2");
    lone.ring.runForSeconds(10);
    assertThat(lone.ring.calls).isEmpty();
  }

  @Test
  void anEventCrossesTheRingWhole() {
    List<Event> inbox = new ArrayList<>();
    ring.await(ring.broker(0).subscribe("t", inbox::add).established());
    List<String> others = scene.subscribe(0, in("t").except("me"));
    var properties = EventProperties.newBuilder().setContentType("").setIsText(false).build();
    var payload = ByteString.copyFrom(new byte[Event.MAX_BYTES - 100]);
    var event = new Event("t", payload, 2, true, Event.NEVER - 1, properties, "me");

    ring.await(ring.broker(1).publish(event));

    assertThat(inbox.equals(List.of(event))).isTrue();
    assertThat(others).isEmpty();
  }

  @Test
  void aBurstTravelsInFewBatchesAndInOrder() {
    List<String> inbox = scene.subscribe(0, "t/#");
    scene.publish(1, "warm", "");
    List<String> numbers = IntStream.range(0, 5000).mapToObj(Integer::toString).toList();

    ring.await(
        Async.whenAll(
            numbers.stream().map(it -> ring.broker(1).publish(event("t/" + it, it))).toList()));

    assertThat(inbox).isEqualTo(numbers);
    assertThat(ring.calls.count("pubsub.batch")).isLessThan(5);
  }

  @Test
  void publishersAreSlowedAndThenRefusedWhileTheRingTakesNothing() {
    scene.subscribe(0, "t");
    scene.publish(1, "t", "");
    ring.simulation.network().partition(List.of(ring.machine(1).id()));
    ByteString megabyte = ByteString.copyFrom(new byte[1 << 20]);

    var futures =
        Stream.generate(() -> ring.broker(1).publish(Event.of("t", megabyte, 0)))
            .limit(40)
            .toList();

    assertThat(futures.get(0)).isCompleted();
    assertThat(futures.get(5)).isNotDone();
    assertThatThrownBy(() -> scene.publish(1, "t", "")).hasCauseInstanceOf(RefusedException.class);
    ring.await(Async.whenAll(futures));
    assertThatThrownBy(() -> scene.publish(1, "t", "")).hasCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void theArchiveHoldsBackTheAcknowledgement() {
    var stored = new CompletableFuture<Void>();
    ring.broker(0).archiveIn(events -> stored);
    var acknowledged = ring.broker(0).publish(event("t", "1"));
    var unacknowledged = ring.broker(0).publish(Event.of("t", ByteString.EMPTY, 0));
    ring.runForSeconds(1);
    assertThat(acknowledged).isNotDone();

    stored.completeExceptionally(new RefusedException("full"));

    assertThat(acknowledged).isCompletedExceptionally();
    assertThat(unacknowledged).isCompleted();
  }

  @Test
  void anyNumberOfFiltersMakesFewLayersAndLeavesNone() {
    List<String> inbox = new ArrayList<>();
    List<Subscription> all =
        IntStream.range(0, 5000)
            .mapToObj(
                it -> ring.broker(0).subscribe(it + "/x/y", event -> inbox.add(event.topic())))
            .toList();
    ring.await(Async.whenAll(all.stream().map(Subscription::established).toList()));
    List<String> topics = List.of("0/x/y", "200/x/y", "4999/x/y");
    topics.forEach(topic -> scene.publish(1, topic, ""));

    assertThat(inbox).isEqualTo(topics);
    assertThat(scene.directory()).hasSizeLessThanOrEqualTo(2 * Audiences.NARROW_LAYERS + 1);

    all.forEach(Subscription::close);
    ring.runForSeconds(10);
    ring.calls.clear();
    ring.runForSeconds(10);
    assertThat(scene.directory()).isEmpty();
    assertThat(ring.calls).isEmpty();
    assertThat(ring.broker(1).mayBeWanted("0/x/y")).isFalse();
  }

  @Test
  void theLongestFilterCanUseAWiderLayer() {
    IntStream.range(0, Audiences.NARROW_LAYERS).forEach(it -> scene.subscribe(0, "" + it));
    String topic = "a".repeat(Topics.MAX_BYTES - 1) + "/";
    List<String> inbox = scene.subscribe(0, topic);

    scene.publish(1, topic, "1");

    assertThat(inbox).containsExactly("1");
  }

  @Test
  void aSharedGroupThatTheDirectoryCannotHoldIsRefused() {
    Interest group = in("t").sharedBy("g".repeat(Catalog.MAX_VALUE_BYTES));

    assertThatThrownBy(() -> scene.subscribe(0, group)).isInstanceOf(RefusedException.class);
  }

  @Test
  void aLargeEventReachesManySharedGroupsOfOneNode() {
    var inboxes =
        IntStream.range(0, 40)
            .mapToObj(it -> scene.subscribe(0, in("t").sharedBy("g" + it)))
            .toList();

    scene.publish(1, "t", "1".repeat(1 << 20));

    assertThat(inboxes.stream().map(List::size)).containsOnly(1);
  }

  @Test
  void aSharedGroupWaitsForALostNodeOnceHoweverMuchWasDealtToIt() {
    var group = in("t").sharedBy("g");
    List<String> survivor = scene.subscribe(0, group);
    scene.subscribe(1, group);
    ring.simulation.network().partition(List.of(ring.machine(1).id()));
    List<Event> events = Collections.nCopies(10, event("t", "1".repeat(1 << 20)));

    var acknowledged = ring.broker(0).publish(events);
    ring.runForSeconds(3);

    assertThat(acknowledged).isCompleted();
    assertThat(survivor.size()).isEqualTo(events.size());
  }

  @Test
  void aSharedGroupGetsEachEventOnceAndOutlivesItsMembers() {
    var group = in("jobs/+").sharedBy("g");
    List<String> first = scene.subscribe(0, group);
    List<String> second = scene.subscribe(1, group);
    List<String> otherGroup = scene.subscribe(2, group.sharedBy("h"));
    Mailbox mailbox = scene.open(2, "m", group);
    IntStream.range(0, 6).forEach(job -> scene.publish(2, "jobs/a", "" + job));
    assertThat(List.of(first, second, scene.drain(mailbox))).allMatch(got -> got.size() == 2);

    ring.machine(1).crash();
    IntStream.range(6, 12).forEach(job -> scene.publish(2, "jobs/a", "" + job));

    assertThat(Stream.of(first, second, scene.drain(mailbox)).flatMap(List::stream))
        .containsExactlyInAnyOrderElementsOf(otherGroup)
        .hasSize(12);
  }

  @Test
  void theListingHasLayersMeshesMailboxesAndPublishedTopics() {
    scene.subscribe(0, "plant/+/temp");
    scene.open(1, "m", in("orders"));
    ring.await(ring.broker(2).setMode("alarm", Mode.MESH));
    scene.publish(2, "plant/s1/temp", "1");
    var root = Optional.of(ring.machine(scene.rootOf("plant/#")).peer().name());

    assertThat(ring.await(ring.broker(1).topics()))
        .containsExactly(
            new TopicInfo("alarm", Mode.MESH, Optional.empty(), 0),
            new TopicInfo("orders", Mode.TREE, Optional.empty(), 1),
            new TopicInfo("plant/#", Mode.TREE, root, 0),
            new TopicInfo("plant/s1/temp", Mode.TREE, root, 0));
  }
}
