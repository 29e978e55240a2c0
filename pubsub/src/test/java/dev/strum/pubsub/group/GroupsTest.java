package dev.strum.pubsub.group;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import com.google.protobuf.ByteString;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedSites;
import dev.strum.ring.simulation.Simulation;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class GroupsTest {
  private static final String GROUP = "rig";

  private SimulatedSites sites;
  private Simulation<Groups> simulation;
  private int devices;

  @BeforeEach
  void startRing() {
    start(1, 3);
  }

  @Test
  void membersHearOfEachOtherAndOfTheLeader() {
    Device low = join(0, 1);
    Device high = join(1, 5);
    simulation.await(node(2).leave(GROUP, high.id));
    simulation.runFor(ofSeconds(1));

    assertThat(low.heard)
        .containsExactly(
            new Notice.Joined(high.id),
            new Notice.Leader(Optional.of(high.id), 2),
            new Notice.Left(high.id),
            new Notice.Leader(Optional.of(low.id), 3));
    assertThat(high.heard).singleElement().isInstanceOf(Notice.Removed.class);

    simulation.await(node(1).delete(GROUP));
    simulation.runFor(ofSeconds(1));
    assertThat(low.heard).endsWith(new Notice.Removed("the group was deleted"));
    assertRefused(node(0).get(GROUP), "there is no group 'rig'");
  }

  @Test
  void messagesFollowCircuitsInOrder() {
    Device a = join(0, 0);
    Device b = join(1, 0);
    Device c = join(2, 0);
    simulation.await(node(2).setCircuit(GROUP, a.id, b.id, true, true));
    simulation.await(node(1).setCircuit(GROUP, a.id, c.id, false, true));
    simulation.network().delay(ofMillis(1), ofMillis(20));

    List<String> texts = IntStream.range(0, 100).mapToObj(Integer::toString).toList();
    List<CompletableFuture<Groups.Delivery>> sent = new ArrayList<>();
    for (String text : texts) {
      sent.add(send(a, Optional.empty(), text));
      simulation.runFor(ofMillis(3));
    }
    assertThat(simulation.await(Async.all(sent))).containsOnly(new Groups.Delivery(2, List.of()));
    assertThat(b.messages()).isEqualTo(texts).isEqualTo(c.messages());

    simulation.await(send(b, Optional.of(a.id), "back"));
    assertRefused(send(c, Optional.of(a.id), "against the way"), "there is no circuit");
    simulation.await(node(0).setCircuit(GROUP, b.id, a.id, false, false));
    assertThat(simulation.await(send(b, Optional.empty(), "to none")).delivered()).isZero();
    assertThat(a.messages()).containsExactly("back");

    simulation.await(node(0).leave(GROUP, b.id));
    assertThat(group().member(a.id).circuits()).containsExactly(c.id);
  }

  @Test
  void aMemberThatJoinsAgainKeepsItsCircuitsAndItsOldPortNoSay() {
    Device a = join(0, 0);
    Device old = join(1, 0);
    simulation.await(node(0).setCircuit(GROUP, a.id, old.id, true, true));
    Device anew = new Device(simulation, simulation.machines().get(2), old.id);
    simulation.await(node(2).join(GROUP, anew.id, 0, anew));
    node(1).close(old);
    simulation.runFor(ofSeconds(2));

    simulation.await(send(a, Optional.empty(), "hello"));
    assertThat(anew.messages()).containsExactly("hello");
  }

  @Test
  void thoseThatLoseTheirPortOrMissPingsGoAndThenTheEmptyGroup() {
    Device closing = join(0, 0);
    Device deaf = join(1, 0);
    Device well = join(1, 0);
    UUID pinging = id();
    simulation.await(node(2).join(GROUP, pinging, 0, null));
    deaf.answersPings = false;
    node(0).close(closing);
    simulation.runFor(ofSeconds(25));
    assertThat(group().members()).containsOnlyKeys(deaf.id, well.id, pinging);

    simulation.await(node(0).renew(GROUP, pinging));
    simulation.runFor(ofSeconds(25));
    assertThat(group().members()).containsOnlyKeys(well.id, pinging);
    assertThat(deaf.heard).endsWith(new Notice.Removed("it answered no ping for 30 s"));

    simulation.runFor(ofSeconds(20));
    assertThat(group().members()).containsOnlyKeys(well.id);
    node(1).close(well);
    simulation.runFor(ofSeconds(58));
    assertThat(stored()).hasSize(1);
    simulation.runFor(ofSeconds(4));
    assertThat(stored()).isEmpty();
    assertThat(sites.catalog().truth().list("roles").join().entries()).isEmpty();
  }

  @Test
  void anEmptyGroupThatIsCreatedAgainLastsLongEnoughToBeJoined() {
    simulation.runFor(Group.LIFE_WHEN_EMPTY.minusSeconds(1));
    simulation.await(node(1).create(GROUP));
    simulation.runFor(ofSeconds(2));

    Device device = join(1, 0);

    assertThat(group().members()).containsOnlyKeys(device.id);
  }

  @Test
  void aTieIsSettledByAnElectionThatAnyMayWin() {
    Set<Integer> winners = new HashSet<>();
    Seeds.forEach(
        20,
        seed -> {
          start(seed, 3);
          Device first = join(0, 9);
          List<Device> tied = List.of(join(0, 4), join(1, 4), join(2, 4));
          Device low = join(1, 3);
          node(0).close(first);
          simulation.runFor(ofMillis(100));
          UUID leader = simulation.await(node(1).getSettled(GROUP)).leader().orElseThrow();
          assertThat(tied).anyMatch(each -> each.id.equals(leader));
          winners.add(tied.stream().map(each -> each.id).toList().indexOf(leader));

          join(2, 4);
          simulation.runFor(ofSeconds(5));
          assertThat(low.heard(Notice.Leader.class))
              .endsWith(new Notice.Leader(Optional.of(leader), 2));
        });
    assertThat(winners).hasSizeGreaterThan(1);
  }

  @Test
  void membersTakeTheLeadersTimeAndFireInOneRound() {
    Seeds.forEach(
        14,
        seed -> {
          int nodes = 1 + (int) (seed % 7);
          start(seed, nodes);
          simulation.network().delay(ofMillis(1), ofMillis(4));
          List<Device> all = IntStream.range(0, 9).mapToObj(i -> join(i % nodes, i)).toList();
          all.forEach(each -> each.skewMicros = simulation.random().nextLong(-1L << 40, 1L << 40));
          Device leader = all.get(8);
          for (Device each : all) {
            var correction = simulation.await(each.node.program().synchronize(GROUP, each.id));
            each.skewMicros += correction.offsetMicros();
            assertThat(correction.errorMicros()).isLessThan(10_000);
            assertThat(each.skewMicros)
                .isCloseTo(leader.skewMicros, within(correction.errorMicros()));
          }

          long orderedMicros = leader.clockMicros();
          var firing = simulation.await(node(0).fire(GROUP, ofSeconds(1), ByteString.EMPTY));
          assertThat(firing.triggered()).isEqualTo(9);
          assertThat(firing.atMicros().orElseThrow())
              .isCloseTo(orderedMicros + 1_000_000, within(100_000L));
          Notice.Fire order = leader.heard(Notice.Fire.class).get(0);
          assertThat(order.round()).isBetween(1, 3 * nodes);
          assertThat(all).allMatch(each -> each.heard(Notice.Fire.class).equals(List.of(order)));
        });
  }

  @Test
  void devicesThatTellNoTimeCanStillBeFired() {
    Device leader = join(0, 1);
    Device other = join(1, 0);
    other.tellsTime = false;
    assertRefused(node(1).synchronize(GROUP, other.id), "must tell its time");
    leader.answersPings = false;
    assertRefused(node(1).synchronize(GROUP, other.id), leader.id + " did not answer");
    var firing = simulation.await(node(2).fire(GROUP, ofSeconds(1), ByteString.EMPTY));
    assertThat(firing.atMicros()).isEmpty();
    assertThat(firing.triggered()).isEqualTo(2);
  }

  @Test
  void aGroupOutlivesTheNodeOfItsLeader() {
    Device leader = join(0, 9);
    Device heir = join(1, 5);
    Device other = join(2, 1);
    UUID portless = id();
    simulation.await(node(0).join(GROUP, portless, 0, null));
    leader.node.crash();

    assertRefused(node(1).fire(GROUP, ofSeconds(1), ByteString.EMPTY), "did not confirm");
    simulation.runFor(ofSeconds(6));
    assertThat(heir.heard(Notice.Fire.class)).isEmpty();
    assertThat(other.heard(Notice.Fire.class)).isEmpty();
    Group group = simulation.await(node(2).get(GROUP));
    assertThat(group.members()).containsOnlyKeys(heir.id, other.id, portless);
    assertThat(group.leader()).contains(heir.id);
    assertThat(group.member(portless).node()).isNotEqualTo(leader.node.peer());
    assertThat(simulation.await(node(1).fire(GROUP, ofSeconds(1), ByteString.EMPTY)).triggered())
        .isEqualTo(2);
  }

  @Test
  void aNodeThatWasCutOffRemovesNobodyOnItsReturn() {
    Seeds.forEach(
        10,
        seed -> {
          start(seed, 3);
          Device cutOff = join(0, 0);
          List<UUID> others = List.of(join(1, 0).id, join(2, 0).id);
          simulation.network().partition(List.of(cutOff.node.id()));
          simulation.runFor(ofMillis(8_000 + 137 * (seed % 10)));
          simulation.network().heal();
          simulation.runFor(ofSeconds(15));
          assertThat(group().members()).containsOnlyKeys(others);
          assertThat(cutOff.heard).last().isInstanceOf(Notice.Removed.class);
        });
  }

  @Test
  void afterAStormTheRecordAndThePortsAgree() {
    Seeds.forEach(
        25,
        seed -> {
          start(seed, 4);
          Map<Device, Groups> joined = new HashMap<>();
          List<Device> all = new ArrayList<>();
          for (int i = 0; i < 30; i++) {
            simulation.schedule(ofMillis(900L * i), () -> joinAnywhere(all, joined));
          }
          Faults.storm(simulation, ofSeconds(30));
          simulation.runFor(ofSeconds(70));

          simulation.await(simulation.programs().get(0).create(GROUP));
          simulation.runFor(ofSeconds(20));
          Group group = simulation.await(simulation.programs().get(0).getSettled(GROUP));
          List<Device> staying =
              all.stream()
                  .filter(
                      each -> each.node.isLive() && each.node.program().equals(joined.get(each)))
                  .filter(each -> each.heard(Notice.Removed.class).isEmpty())
                  .toList();
          assertThat(group.members())
              .containsOnlyKeys(staying.stream().map(each -> each.id).toList());
          group.leader().ifPresent(id -> assertThat(group.contenders()).contains(group.member(id)));
          Map<Long, UUID> leaders = new HashMap<>();
          for (Device each : all) {
            for (Notice.Leader news : each.heard(Notice.Leader.class)) {
              news.leader()
                  .ifPresent(
                      id ->
                          assertThat(leaders.computeIfAbsent(news.term(), term -> id))
                              .isEqualTo(id));
            }
          }
        });
  }

  @Test
  void limitsAreRefusedClearly() {
    simulation.await(
        Async.all(
            IntStream.range(0, Group.MAX_MEMBERS)
                .mapToObj(i -> node(i % 3).join(GROUP, id(), i, null))
                .toList()));
    assertThat(sites.catalog().writes()).isLessThan(20);
    assertRefused(node(0).join(GROUP, id(), 0, null), "it may have 256 members");
    assertThatThrownBy(() -> node(0).create("a/b")).hasMessageContaining("a group's name");
    ByteString large = ByteString.copyFrom(new byte[Groups.MAX_PAYLOAD_BYTES + 1]);
    assertThatThrownBy(() -> node(0).send(GROUP, Optional.empty(), Optional.empty(), large))
        .hasMessageContaining("may have 65536 bytes");

    simulation.await(
        Async.all(
            IntStream.range(1, Groups.MAX_GROUPS).mapToObj(i -> node(0).create("g" + i)).toList()));
    assertRefused(node(0).create("one-more"), "a ring may have 1000 groups");
  }

  private void start(long seed, int nodes) {
    sites = new SimulatedSites();
    simulation = new Simulation<>(seed, host -> new Groups(sites.on(host)));
    for (int i = 0; i < nodes; i++) {
      simulation.add();
    }
    simulation.runFor(ofSeconds(1));
    assertThat(sites.catalog().requests()).as("requests by an idle ring").isZero();
    simulation.await(node(0).create(GROUP));
  }

  private void joinAnywhere(List<Device> all, Map<Device, Groups> joined) {
    Machine<Groups> node = simulation.anyOf(simulation.machines());
    if (!node.isLive()) {
      return;
    }
    Device device = new Device(simulation, node, id());
    Groups program = node.program();
    all.add(device);
    var unused =
        program
            .join(GROUP, device.id, devices % 3, device)
            .thenRun(() -> joined.put(device, program));
  }

  private Groups node(int number) {
    return simulation.machines().get(number).program();
  }

  private UUID id() {
    return new UUID(0, ++devices);
  }

  private Device join(int node, int priority) {
    Device device = new Device(simulation, simulation.machines().get(node), id());
    simulation.await(node(node).join(GROUP, device.id, priority, device));
    return device;
  }

  private CompletableFuture<Groups.Delivery> send(Device from, Optional<UUID> to, String text) {
    return from.node.program().send(GROUP, Optional.of(from.id), to, ByteString.copyFromUtf8(text));
  }

  private Group group() {
    return simulation.await(node(0).get(GROUP));
  }

  private List<Entry> stored() {
    return sites.catalog().truth().list("groups").join().entries();
  }

  private void assertRefused(CompletableFuture<?> request, String cause) {
    simulation.runUntil("an answer", ofSeconds(30), request::isDone);
    assertThatThrownBy(request::join).hasMessageContaining(cause);
  }
}
