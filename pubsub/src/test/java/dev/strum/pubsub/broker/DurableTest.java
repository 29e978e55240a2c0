package dev.strum.pubsub.broker;

import static dev.strum.pubsub.broker.Scene.event;
import static dev.strum.pubsub.broker.Scene.in;
import static dev.strum.pubsub.broker.Scene.rule;
import static dev.strum.pubsub.simulation.Conditions.above;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailbox.Letter;
import dev.strum.pubsub.Mailbox.Page;
import dev.strum.pubsub.Mailbox.TakenOverException;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.ring.simulation.Machine;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Mailboxes and retained events. */
class DurableTest {
  private static final ByteString MEGABYTE = ByteString.copyFrom(new byte[1 << 20]);

  private final Scene scene = new Scene(1, 3);
  private final BrokerRing ring = scene.ring;

  @Test
  void aMailboxKeepsItsRulesPlaceAndStateThroughARestartOfTheRing() {
    Mailbox first = scene.open(0, "m", in("t").where(above(0)));
    IntStream.range(0, 5).forEach(number -> scene.publish(1, "t", "" + number));
    Page page = ring.await(first.read(first.position(), 2));
    ring.await(first.acknowledge(page.next(), ByteString.copyFromUtf8("saved")));

    ring.simulation.machines().forEach(Machine::restart);
    scene.publish(1, "t", "5");
    Mailbox second = scene.open(2, "m");

    assertThat(first.existed()).isFalse();
    assertThat(second.existed()).isTrue();
    assertThat(second.state().toStringUtf8()).isEqualTo("saved");
    assertThat(second.rules()).isEqualTo(first.rules());
    assertThat(scene.drain(second)).containsExactly("3", "4", "5");
  }

  @Test
  void aLetterNamesAllTheRulesThatItSuited() {
    Mailbox mailbox = scene.open(0, "m");
    ring.await(mailbox.changeRules(Map.of("x", rule(in("a/#")), "y", rule(in("+/b"))), List.of()));
    scene.publish(1, "a/b", "1");
    ring.await(mailbox.changeRules(Map.of(), List.of("x")));
    scene.publish(1, "a/c", "2");
    scene.publish(1, "a/b", "3");

    List<Letter> letters = ring.await(mailbox.read(0, 10)).letters();

    assertThat(letters).hasSize(2);
    assertThat(letters.get(0).rules()).containsExactlyInAnyOrder("x", "y");
    assertThat(letters.get(1).rules()).containsExactly("y");
  }

  @Test
  void aReaderLearnsAtOnceThatItIsTakenOverAndCanChangeNothing() {
    Mailbox old = scene.open(0, "m", in("t"));
    var poll = old.read(0, 1);
    scene.open(1, "m");
    ring.simulation.runFor(Duration.ofMillis(50));

    assertThat(poll).isCompletedExceptionally();
    for (var change :
        List.of(
            old.acknowledge(1),
            old.changeRules(Map.of(), List.of("rule")),
            old.release(Duration.ZERO))) {
      assertThatThrownBy(() -> ring.await(change)).hasCauseInstanceOf(TakenOverException.class);
    }
    assertThat(scene.open(2, "m").rules()).containsKey("rule");
  }

  @Test
  void pullsNeedNoHoldAndALateOneMovesNothingBack() {
    scene.open(0, "m", in("t"));
    scene.publish(0, "t", "first");
    long next = ring.await(pull(1, 0, 1)).orElseThrow().next();
    var waiting = pull(2, next, 1);
    ring.runForSeconds(1);

    assertThat(ring.await(pull(1, 0, 0))).contains(new Page(List.of(), next, 0));
    scene.publish(0, "t", "second");
    assertThat(ring.await(waiting).orElseThrow().letters())
        .map(Letter::position)
        .containsExactly(next);
  }

  @Test
  void aPullFindsNothingOnceItsMailboxIsDeletedAndThenFindsItsNamesake() {
    scene.open(0, "m", in("t"));
    var waiting = pull(1, 0, 1);
    ring.runForSeconds(1);
    ring.await(ring.broker(0).mailboxes().delete("m"));
    assertThat(ring.await(waiting)).isEmpty();

    scene.open(0, "m", in("t"));
    scene.publish(0, "t", "anew");
    assertThat(ring.await(pull(1, 0, 1)).orElseThrow().letters()).hasSize(1);
  }

  @Test
  void aMailboxExpiresOnceItIsReleasedOrItsReaderIsGone() {
    Mailboxes mailboxes = ring.broker(0).mailboxes();
    ring.await(scene.open(0, "released").release(Duration.ofSeconds(10)));
    ring.await(mailboxes.open("abandoned", Duration.ofSeconds(10)));
    ring.await(scene.open(0, "lasting").release(Mailboxes.FOREVER));

    ring.runForSeconds(9);
    assertThat(ring.await(mailboxes.names())).hasSize(3);
    ring.runForSeconds(2);
    assertThat(ring.await(mailboxes.names())).containsExactly("abandoned", "lasting");
    ring.runForSeconds(60);
    assertThat(ring.await(mailboxes.names())).containsExactly("lasting");
    assertThat(ring.await(mailboxes.delete("lasting"))).isTrue();
    assertThat(scene.open(1, "lasting").existed()).isFalse();
  }

  @Test
  void aLogThatACrashLeftUnlistedExpiresUnlessARestoreMayBeFillingIt() {
    ring.await(scene.open(0, "kept", in("t")).release(Mailboxes.FOREVER));
    scene.publish(1, "t", "letter");
    var stray = new LogId("mailbox", "lost.1");
    ring.await(ring.logs(0).create(stray));
    ring.machine(0).restart();
    ring.runForSeconds(5);

    ring.await(ring.broker(0).mailboxes().expireStrays(() -> completedFuture(true)));
    ring.runForSeconds(70);
    assertThat(ring.await(ring.logs(1).list("mailbox"))).hasSize(2).contains(stray);

    ring.await(ring.broker(0).mailboxes().expireStrays(() -> completedFuture(false)));
    ring.runForSeconds(70);
    assertThat(ring.await(ring.logs(1).list("mailbox"))).hasSize(1).doesNotContain(stray);
    assertThat(scene.drain(scene.open(2, "kept"))).containsExactly("letter");
  }

  @Test
  void aMailboxThatIsSweptWhileItIsMadeComesToNoHarm() {
    var opening = ring.broker(0).mailboxes().open("m", Mailboxes.FOREVER);
    while (!opening.isDone()) {
      var unused = ring.broker(1).mailboxes().expireStrays(() -> completedFuture(false));
      ring.simulation.runFor(Duration.ofNanos(200_000));
    }
    ring.runForSeconds(70);

    assertThat(scene.open(2, "m").existed()).isTrue();
  }

  @Test
  void aFullMailboxDropsItsOldestLettersAndSaysSo() {
    var lone = new Scene(1, 1);
    Mailbox mailbox = lone.open(0, "m", in("t"));
    for (int count = 0; count < 70; count++) {
      lone.ring.await(lone.ring.broker(0).publish(Event.of("t", MEGABYTE, 1)));
    }
    lone.ring.await(lone.ring.broker(0).publish(Event.of("t", ByteString.EMPTY, 0)));
    lone.publish(0, "t", "last");

    Page page = lone.ring.await(mailbox.read(0, 10));

    assertThat(page.lost()).isEqualTo(7);
    assertThat(page.letters()).extracting(Letter::position).containsExactly(7L);
    assertThat(lone.ring.await(mailbox.read(70, 10)).letters())
        .extracting(letter -> Scene.text(letter.event()))
        .containsExactly("last");
  }

  @Test
  void savedStatesCannotPileUpBehindALetterThatIsNeverAcknowledged() {
    var lone = new Scene(1, 1);
    Mailbox mailbox = lone.open(0, "m", in("t"));
    lone.publish(0, "t", "held");

    for (int count = 0; count < 70; count++) {
      lone.ring.await(mailbox.acknowledge(0, MEGABYTE));
      assertThat(lone.ring.await(mailbox.read(0, 1)).lost()).isEqualTo(count < 63 ? 0 : 1);
    }
  }

  @Test
  void everyPublishToAMailboxThatDoesNotAnswerFailsInItsTime() {
    scene.open(0, "m", in("t"));
    scene.publish(0, "t", "");
    ring.machine(1).crash();
    ring.machine(2).crash();
    var first = ring.broker(0).publish(event("t", "1"));
    ring.simulation.runFor(Duration.ofMillis(500));
    var backlog = ring.broker(0).publish(Collections.nCopies(8, Event.of("t", MEGABYTE, 1)));
    var room = ring.broker(0).publish(Event.of("t", MEGABYTE, 0));

    ring.runForSeconds(29);
    assertThat(List.of(first, backlog, room)).noneMatch(CompletableFuture::isDone);
    ring.runForSeconds(2);
    assertThat(List.of(first, backlog)).allMatch(CompletableFuture::isCompletedExceptionally);
    assertThat(room).isCompleted();
  }

  @Test
  void expiredEventsAreLeftOut() {
    Mailbox mailbox = scene.open(0, "m", in("#"));
    long soonMicros = ring.simulation.nowMicros() + 1_000_000;
    var brief =
        new Event("a", ByteString.copyFromUtf8("1"), 1, true, soonMicros, Event.NO_PROPERTIES, "");
    ring.await(ring.broker(1).publish(List.of(brief, lastValue(event("b", "2")))));
    ring.runForSeconds(1);

    assertThat(scene.drain(mailbox)).containsExactly("2");
    assertThat(scene.retained(2, in("#"))).containsExactly("2");
  }

  @Test
  void retainedEventsAreReplacedRemovedAndFoundByWildcardAfterARestart() {
    assertThat(scene.retained(0, in("#"))).isEmpty();
    List<Event> events =
        List.of(
            event("a", "0"),
            event("a/b", "1"),
            event("a/b", "2"),
            event("a/c", "3"),
            event("a/c", ""),
            event("ab", "4"),
            event("$a", "5"));
    ring.await(ring.broker(0).publish(events.stream().map(DurableTest::lastValue).toList()));

    ring.simulation.machines().forEach(Machine::restart);

    assertThat(scene.retained(1, in("a/#"))).containsExactlyInAnyOrder("0", "2");
    assertThat(scene.retained(1, in("a"))).containsExactly("0");
    assertThat(scene.retained(2, in("#").where(above(1)))).containsExactlyInAnyOrder("2", "4");
  }

  @Test
  void aSearchWaitsForWhatAnotherNodeHasYetToStore() {
    scene.subscribe(1, "t");
    ring.await(ring.broker(0).publish(lastValue(event("t", "first"))));
    ring.runForSeconds(1);
    ring.simulation.network().straggle(0.5, Duration.ofMillis(200));
    for (int count = 0; count < 10; count++) {
      var unused = ring.broker(0).publish(lastValue(event("t", "earlier")));
      ring.simulation.runFor(Duration.ofNanos(100_000));
      unused = ring.broker(0).publish(lastValue(event("t", "" + count)));
      assertThat(scene.retained(1, in("t"))).containsExactly("" + count);
    }
  }

  @Test
  void aShelfSurvivesItsCompactionPagesItsAnswersAndRefusesWhatDoesNotFit() {
    var lone = new Scene(1, 1);
    // "Aa" and "BB" hash alike, so these topics share a shelf.
    List<String> topics =
        IntStream.range(64, 128)
            .mapToObj(it -> Integer.toBinaryString(it).replace("0", "Aa").replace("1", "BB"))
            .toList();
    for (int count = 0; count < 12; count++) {
      retain(lone, topics.get(count % 3));
    }
    lone.ring.machine(0).restart();
    assertThat(lone.retained(0, in("#"))).hasSize(3);

    assertThatThrownBy(() -> topics.forEach(topic -> retain(lone, topic)))
        .hasCauseInstanceOf(RefusedException.class);
    retain(lone, topics.get(0));
    assertThat(lone.retained(0, in("#"))).hasSize(31);
  }

  private static Event lastValue(Event plain) {
    return new Event(plain.topic(), plain.payload(), 1, true, Event.NEVER, Event.NO_PROPERTIES, "");
  }

  private static void retain(Scene scene, String topic) {
    scene.ring.await(scene.ring.broker(0).publish(lastValue(Event.of(topic, MEGABYTE, 1))));
  }

  private CompletableFuture<Optional<Page>> pull(int node, long position, int maxLetters) {
    return ring.broker(node).mailboxes().pull("m", position, maxLetters);
  }
}
