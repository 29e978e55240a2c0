package dev.strum.pubsub.session;

import static dev.strum.pubsub.simulation.Conditions.above;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.strum.proto.mqtt.Will;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.simulation.BrokerRing;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.Async;
import dev.strum.ring.Peer;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.random.RandomGenerator;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Sessions on a simulated ring, through what one node cannot show. */
class SessionsTest {
  private static final int NODES = 4;
  private static final int HOUR = 3600;

  private final Map<Peer, Site> sites = new HashMap<>();
  private final Map<Peer, Sessions> sessions = new HashMap<>();
  private BrokerRing ring;

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aSessionThatWandersOverFailingNodesKeepsItsPromise(int qos) {
    Seeds.forEach(8, seed -> wander(seed, qos));
  }

  @ParameterizedTest
  @ValueSource(ints = {0, HOUR})
  void aChangeOfConditionNeitherRepeatsNorLosesWhatBothAdmit(int expirySeconds) {
    start(1);
    for (int node = 0; node < NODES; node++) {
      changeConditions(new Device(greeting("d" + node, expirySeconds, Optional.empty())), node);
    }
  }

  @Test
  void theWillsOfADeadNodesClientsArePublishedOnceAndTheirSessionsEnd() {
    start(1);
    List<String> wills = watchWills(3);
    connect(new Device(greeting("brief", 0, will(0))), 0);
    connect(new Device(greeting("lasting", 100, will(30))), 0);
    connect(new Device(greeting("alive", 0, will(0))), 1);

    ring.machine(0).crash();
    ring.runForSeconds(20);
    assertThat(wills).containsExactly("brief");
    ring.runForSeconds(40);
    assertThat(wills).containsExactly("brief", "lasting");
    assertThat(clientIds()).containsExactlyInAnyOrder("lasting", "alive");
    ring.runForSeconds(80);
    assertThat(clientIds()).containsExactly("alive");
  }

  @Test
  void onALargeRingFewWatchANodeForItsClients() {
    start(1, 60);
    List<String> wills = watchWills(3);
    connect(new Device(greeting("a", 0, will(0))), 0);
    Set<Peer> watchers = new HashSet<>();
    ring.simulation
        .network()
        .tap(
            (sender, recipient, parcel) -> {
              if (parcel.hasElection() && recipient.equals(ring.machine(0).peer())) {
                watchers.add(sender);
              }
            });
    ring.runForSeconds(2);
    assertThat(watchers).hasSizeBetween(5, 30);

    ring.machine(0).crash();
    ring.runForSeconds(20);

    assertThat(wills).containsExactly("a");
  }

  @Test
  void aNodeThatPausesForAMomentKeepsItsClients() {
    start(2);
    List<String> wills = watchWills(3);
    Device.Connection connection = connect(new Device(greeting("a", 0, will(0))), 0);

    ring.machine(0).pause(Duration.ofSeconds(5));
    ring.runForSeconds(30);

    assertThat(wills).isEmpty();
    assertThat(connection.dismissal).isEmpty();
  }

  @Test
  void aClientThatMayHaveMissedMessagesOfQos1IsDismissed() {
    start(2);
    ring.await(ring.broker(1).subscribe("t", event -> {}).established());
    Device.Connection strict = connect(new Device(greeting("a", 0, will(0))), 0);
    Device.Connection lax = connect(new Device(greeting("b", 0, will(0))), 0);
    ring.await(strict.subscribe("t", 1));
    ring.await(lax.subscribe("t", 0));

    ring.machine(0).pause(Duration.ofSeconds(6));
    ring.runForSeconds(10);

    assertThat(strict.dismissal).contains(Client.Dismissal.RING_UNAVAILABLE);
    assertThat(lax.dismissal).isEmpty();
  }

  @Test
  void aGoodbyeIsHonouredThoughTheClientIsAtOnceOnAnotherNode() {
    Seeds.forEach(
        3,
        seed -> {
          start(seed);
          List<String> wills = watchWills(3);
          Device device = new Device(greeting("a", HOUR, will(0)));
          connect(device, 0).end(false);
          assertThat(connect(device, 1).opened.join().isResumed()).isTrue();
          ring.runForSeconds(20);
          assertThat(wills).isEmpty();
        });
  }

  @Test
  void aNodeThatSleptThroughATakeoverLetsGoAndPublishesNoSecondWill() {
    start(3);
    List<String> wills = watchWills(3);
    Device device = new Device(greeting("a", 0, will(0)));
    Device.Connection old = connect(device, 0);

    ring.machine(0).pause(Duration.ofSeconds(3));
    Device.Connection fresh = connect(device, 1);
    ring.runForSeconds(30);

    assertThat(old.dismissal).contains(Client.Dismissal.TAKEN_OVER);
    assertThat(fresh.dismissal).isEmpty();
    assertThat(wills).containsExactly("a");
  }

  @Test
  void ofClientsThatClaimAnIdAtOnceNoTwoKeepIt() {
    Seeds.forEach(
        8,
        seed -> {
          start(seed);
          List<Device.Connection> rivals = new ArrayList<>();
          for (int rival = 0; rival < 6; rival++) {
            rivals.add(beginConnecting(new Device(greeting("a", 0, Optional.empty())), anyNode()));
          }
          ring.runForSeconds(20);
          assertThat(rivals).filteredOn(rival -> rival.dismissal.isEmpty()).hasSize(1);
        });
  }

  @Test
  void aStalledClientKeepsItsSessionPastItsExpiry() {
    start(4);
    Device device = new Device(greeting("a", 1, Optional.empty()));
    Device.Connection connection = connect(device, 0);
    ring.await(connection.subscribe("t", 1));
    connection.isReading = false;
    ring.await(publish(1, "first", 1));
    ring.runForSeconds(200);
    ring.await(publish(1, "second", 1));
    connection.readAgain();
    ring.runForSeconds(1);

    assertThat(device.inbox).containsExactly("first", "second");
  }

  @Test
  void aClientIsDisconnectedOnceForWhatItsFullMailboxLost() {
    start(5);
    Device device = new Device(greeting("a", HOUR, Optional.empty()));
    Device.Connection connection = connect(device, 0);
    ring.await(connection.subscribe("t", 1));
    connection.isReading = false;
    ring.await(publish(1, "first", 1));
    for (int megabytes = 0; megabytes <= Mailbox.MAX_BYTES >> 20; megabytes++) {
      ring.await(publish(1, megabytes + " ".repeat(1 << 20), 1));
    }
    connection.readAgain();
    ring.runForSeconds(5);
    assertThat(connection.dismissal).contains(Client.Dismissal.TOO_SLOW);

    Device.Connection next = connect(device, 2);
    ring.simulation.runUntil("it reads on", Duration.ofSeconds(9), () -> device.inbox.size() > 3);
    assertThat(next.dismissal).isEmpty();
  }

  @Test
  void aMessageCountsTowardTheBudgetUntilItsClientHasReadIt() {
    startRing(6, NODES);
    startFirstSessions(ring.broker(0), 3 << 20);
    List<Device.Connection> deaf = new ArrayList<>();
    for (String id : List.of("a", "b", "c", "d")) {
      Device.Connection connection = connect(new Device(greeting(id, 0, Optional.empty())), 0);
      deaf.add(connection);
      connection.stallsAtNextMessage = true;
      ring.await(connection.subscribe(id, 1));
      ring.await(ring.broker(1).publish(Event.of(id, ByteString.copyFrom(new byte[1 << 20]), 1)));
    }
    ring.runForSeconds(1);

    assertThat(deaf).filteredOn(connection -> connection.dismissal.isEmpty()).hasSize(2);
  }

  @Test
  void aClientThatIsRefusedAMailboxLeavesNoIdBehind() {
    startRing(7, NODES);
    Broker real = ring.broker(0);
    Mailboxes full =
        Reflection.newProxy(
            Mailboxes.class,
            (proxy, method, arguments) ->
                method.getName().equals("open")
                    ? CompletableFuture.failedFuture(new RefusedException("too many"))
                    : method.invoke(real.mailboxes(), arguments));
    Broker broker =
        Reflection.newProxy(
            Broker.class,
            (proxy, method, arguments) ->
                method.getName().equals("mailboxes") ? full : method.invoke(real, arguments));
    startFirstSessions(broker, Long.MAX_VALUE);

    var refused = beginConnecting(new Device(greeting("a", Greeting.FOREVER, will(0))), 0);
    ring.runForSeconds(1);

    assertThat(refused.opened).isCompletedExceptionally();
    assertThat(clientIds()).isEmpty();
  }

  private void wander(long seed, int qos) {
    start(seed);
    RandomGenerator random = ring.simulation.random();
    Device device = new Device(greeting("a", HOUR, Optional.empty()));
    int node = 1;
    Device.Connection connection = connect(device, node);
    ring.await(connection.subscribe("t", qos));
    List<String> published = new ArrayList<>();
    List<CompletableFuture<Void>> receipts = new ArrayList<>();
    for (int round = 0; round < 12; round++) {
      for (int burst = random.nextInt(12); burst > 0; burst--) {
        published.add("m" + published.size());
        receipts.add(publish(0, published.get(published.size() - 1), qos));
      }
      ring.simulation.runFor(Duration.ofMillis(random.nextInt(60)));
      switch (random.nextInt(4)) {
        case 0 -> connection.end(true);
        case 1 -> {
          ring.machine(node).crash();
          ring.runForSeconds(random.nextInt(6));
          ring.machine(node).restart();
        }
        default -> {}
      }
      node = 1 + random.nextInt(NODES - 1);
      connection = connect(device, node);
      assertThat(connection.opened.join().isResumed()).isTrue();
    }
    ring.await(Async.whenAll(receipts));
    ring.runForSeconds(20);

    assertThat(connection.dismissal).isEmpty();
    assertThat(qos == 2 ? device.inbox : device.inbox.stream().distinct().toList())
        .isEqualTo(published);
  }

  private void start(long seed) {
    start(seed, NODES);
  }

  private void start(long seed, int nodes) {
    startRing(seed, nodes);
    for (int node = 0; node < nodes; node++) {
      var unused = sessionsOf(node);
    }
  }

  private void startRing(long seed, int nodes) {
    sessions.clear();
    ring =
        new BrokerRing(
            seed,
            nodes,
            site -> {
              sites.put(site.self(), site);
              return site;
            });
  }

  private void changeConditions(Device device, int node) {
    Device.Connection connection = connect(device, node);
    Interest all = Interest.in(TopicFilter.parse("t"));
    ring.await(connection.subscribe(all.where(above(-1)), 2));
    List<String> sent = new ArrayList<>();

    // Only a wider one has to wait for the ring.
    for (Interest next :
        List.of(all.where(above(-2)), all.except("a"), all, all.where(above(-1)))) {
      var change = connection.subscribe(next, 2);
      while (!change.isDone()) {
        String payload = "" + sent.size();
        sent.add(payload);
        var unused = publish(sent.size() % NODES, payload, 2);
        ring.simulation.runFor(Duration.ofNanos(200_000));
      }
    }
    ring.runForSeconds(10);
    assertThat(device.inbox).containsExactlyInAnyOrderElementsOf(sent);
    connection.end(false);
  }

  private Sessions sessionsOf(int node) {
    return sessions.computeIfAbsent(
        ring.machine(node).peer(),
        peer -> new Sessions(sites.get(peer), ring.broker(node), Long.MAX_VALUE));
  }

  private void startFirstSessions(Broker broker, long budgetBytes) {
    Peer node = ring.machine(0).peer();
    sessions.put(node, new Sessions(sites.get(node), broker, budgetBytes));
  }

  private int anyNode() {
    return ring.simulation.random().nextInt(NODES);
  }

  private Device.Connection beginConnecting(Device device, int node) {
    return device.connect(ring.machine(node).host(), sessionsOf(node));
  }

  private Device.Connection connect(Device device, int node) {
    Device.Connection connection = beginConnecting(device, node);
    ring.await(connection.opened);
    return connection;
  }

  private CompletableFuture<Void> publish(int node, String payload, int qos) {
    return ring.broker(node).publish(Event.of("t", ByteString.copyFromUtf8(payload), qos));
  }

  /** Gives the clients' ids. */
  private List<String> watchWills(int node) {
    List<String> wills = new ArrayList<>();
    ring.await(ring.broker(node).subscribe("will", it -> wills.add(it.publisher())).established());
    return wills;
  }

  private List<String> clientIds() {
    var listing = sites.get(ring.machine(1).peer()).catalog().list(Register.NAMESPACE);
    return ring.await(listing).entries().stream().map(entry -> entry.key().name()).toList();
  }

  private static Optional<Will> will(int delaySeconds) {
    return Optional.of(
        Will.newBuilder().setTopic("will").setQos(1).setDelaySeconds(delaySeconds).build());
  }

  private static Greeting greeting(String id, int expirySeconds, Optional<Will> will) {
    return new Greeting(id, false, false, expirySeconds, will, 5);
  }
}
