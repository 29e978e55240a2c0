package dev.strum.ring.election;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import dev.strum.proto.Parcel.ProtocolCase;
import dev.strum.proto.RoleRecord;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Watcher;
import dev.strum.ring.election.Electorate.Voter;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedElection;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class ElectionsTest {
  private static final int SEEDS = 20;
  private static final Duration FAILOVER = ofSeconds(3);

  @ParameterizedTest
  @EnumSource
  void aDeadLeaderIsReplacedWithinThreeSeconds(Algorithm algorithm) {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var electorate = Electorate.of(seed, algorithm, 3 + (int) (seed % 6));
          Leadership first = electorate.agreedLeader().orElseThrow();
          electorate.machineOf(first).crash();
          electorate.awaitLeaderAfter(first.epoch(), FAILOVER);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aLeaderThatRestartsDoesNotKeepItsEpoch(Algorithm algorithm) {
    var electorate = Electorate.of(0, algorithm, 4);
    Leadership first = electorate.agreedLeader().orElseThrow();

    electorate.machineOf(first).restart();

    electorate.awaitLeaderAfter(first.epoch(), ofMillis(1_500));
  }

  @ParameterizedTest
  @EnumSource
  void aLeaderDeposedWhilePausedHearsSoOnWaking(Algorithm algorithm) {
    var electorate = Electorate.of(0, algorithm, 4);
    Leadership first = electorate.agreedLeader().orElseThrow();
    Machine<Voter> sleeper = electorate.machineOf(first);

    sleeper.pause(ofSeconds(30));
    Leadership second = electorate.awaitLeaderAfter(first.epoch(), ofMillis(30_600));

    assertThat(sleeper.program().role.isLeader()).isFalse();
    assertThat(sleeper.program().heard).containsExactly(Optional.of(first), Optional.of(second));
  }

  @ParameterizedTest
  @EnumSource
  void aHealthyLeaderOutlastsNewcomersPausesFlappingAndBadLinks(Algorithm algorithm) {
    Seeds.forEach(
        SEEDS / 2,
        seed -> {
          var electorate = Electorate.of(seed, algorithm, 4);
          var simulation = electorate.simulation;
          Leadership first = electorate.agreedLeader().orElseThrow();
          NodeId leader = first.leader().id();
          simulation.add(new NodeId(-1));
          electorate.grow(3);

          for (Machine<Voter> other : simulation.live()) {
            if (other.id().equals(leader)) {
              other.pause(ofSeconds(1));
            } else {
              simulation.network().partition(List.of(other.id()));
              simulation.runFor(ofMillis(simulation.random().nextInt(1_000, 6_000)));
              simulation.network().heal();
              simulation.runFor(ofSeconds(1));
              other.pause(ofSeconds(4));
              simulation
                  .network()
                  .block((from, to) -> from.equals(leader) && to.equals(other.id()));
            }
            simulation.runFor(ofSeconds(8));
            simulation.network().heal();
          }

          assertThat(electorate.agreedLeader()).contains(first);
        });
  }

  @ParameterizedTest
  @EnumSource
  void aStalledRoundStartsAgainWithTheLiveMembers(Algorithm algorithm) {
    var electorate = Electorate.of(0, algorithm, 5);
    var simulation = electorate.simulation;
    var members = simulation.live().stream().map(Machine::peer).toList();
    electorate.machineOf(electorate.agreedLeader().orElseThrow()).crash();
    simulation.network().lose(0.5);

    var roles = openEverywhere(electorate, "stale", () -> completedFuture(members));
    simulation.runFor(ofSeconds(1));
    simulation.network().lose(0);

    awaitAgreement(electorate, roles, ofSeconds(4));
  }

  @ParameterizedTest
  @EnumSource
  void roundsLengthenUntilASlowNetworkCanFinishOne(Algorithm algorithm) {
    Seeds.forEach(
        SEEDS / 4,
        seed -> {
          var electorate = Electorate.of(seed, algorithm, 5);
          electorate.simulation.network().delay(ofMillis(200), ofMillis(50));
          var roles =
              openEverywhere(electorate, "far", SimulatedElection.everyone(electorate.simulation));
          awaitAgreement(electorate, roles, ofSeconds(20));
        });
  }

  @ParameterizedTest
  @EnumSource
  void membersThatDoNotRunTheRoleAreLeftOut(Algorithm algorithm) {
    var electorate = Electorate.of(0, algorithm, 5);
    Members everyone = SimulatedElection.everyone(electorate.simulation);

    var roles =
        electorate.simulation.programs().subList(1, 3).stream()
            .map(voter -> voter.elections.open("few", everyone, leadership -> {}))
            .toList();

    awaitAgreement(electorate, roles, ofSeconds(1));
  }

  @ParameterizedTest
  @EnumSource
  void nodesNeedNotAgreeOnTheMembers(Algorithm algorithm) {
    Seeds.forEach(
        SEEDS,
        seed -> {
          var electorate = Electorate.of(seed, algorithm, 5);
          var simulation = electorate.simulation;
          Members anyHalf =
              () ->
                  completedFuture(
                      simulation.live().stream()
                          .map(Machine::peer)
                          .filter(peer -> simulation.random().nextBoolean())
                          .toList());
          awaitAgreement(electorate, openEverywhere(electorate, "vague", anyHalf), ofSeconds(5));
        });
  }

  @Test
  void theLastKnownMembersServeWhenNoAnswerComes() {
    var electorate = Electorate.of(0, Algorithm.RING, 4);
    Members everyone = SimulatedElection.everyone(electorate.simulation);
    boolean[] mute = {false};
    var roles =
        openEverywhere(
            electorate, "r", () -> mute[0] ? new CompletableFuture<>() : everyone.find());
    Leadership first = awaitAgreement(electorate, roles, ofSeconds(1));

    mute[0] = true;
    electorate.machineOf(first).crash();

    awaitAgreement(electorate, roles.stream().filter(role -> !role.isLeader()).toList(), FAILOVER);
  }

  @Test
  void aLeaderThatClosesItsRoleIsSucceededAtOnceAndTheLastLeavesNothing() {
    var electorate = Electorate.of(0, Algorithm.BULLY, 3);
    Leadership first = electorate.agreedLeader().orElseThrow();
    Voter leader = electorate.machineOf(first).program();
    var others = new ArrayList<>(electorate.simulation.programs());
    others.remove(leader);

    leader.role.close();
    Leadership second =
        awaitAgreement(electorate, others.stream().map(voter -> voter.role).toList(), first);

    assertThat(leader.heard).containsExactly(Optional.of(first));
    assertThat(others.get(0).heard)
        .containsExactly(Optional.of(first), Optional.empty(), Optional.of(second));
    others.forEach(voter -> voter.role.close());
    electorate.simulation.runFor(ofSeconds(1));
    assertThat(electorate.catalog.truth().get(Register.key(Electorate.ROLE)).join()).isEmpty();
  }

  @Test
  void aRoleOpenedAgainNeverResumesItsOldEpoch() {
    var electorate = Electorate.of(0, Algorithm.BULLY, 1);
    Leadership first = electorate.agreedLeader().orElseThrow();
    Voter voter = electorate.machineOf(first).program();

    voter.role.close();
    voter.open();
    Leadership second = electorate.awaitLeaderAfter(first.epoch(), ofSeconds(1));

    assertThat(voter.heard).containsExactly(Optional.of(first), Optional.of(second));
    assertThatThrownBy(voter::open).hasMessage("the role coordinator is open already");
  }

  @Test
  void aThousandIdleRolesCostNoMoreThanWatchingEachNodeOnce() {
    var electorate = Electorate.of(0, Algorithm.BULLY, 4);
    var simulation = electorate.simulation;
    long[] asked = {0};
    List<List<Role>> all = new ArrayList<>();
    for (String name : IntStream.range(0, 1_000).mapToObj(i -> "query-" + i).toList()) {
      var roles = new ArrayList<Role>();
      for (Voter voter : simulation.programs()) {
        Members near = Members.near(voter.chord, name, 2);
        Members counted =
            () -> {
              asked[0]++;
              return near.find();
            };
        roles.add(voter.elections.open(name, counted, leadership -> {}));
      }
      all.add(roles);
    }
    simulation.runFor(ofSeconds(5));
    long parcels = simulation.network().sent(ProtocolCase.ELECTION);
    long writes = electorate.catalog.writes();
    asked[0] = 0;

    simulation.runFor(ofSeconds(10));

    long pairs = 4 * 3;
    assertThat(simulation.network().sent(ProtocolCase.ELECTION) - parcels)
        .isLessThan(10 * 4 * pairs);
    assertThat(electorate.catalog.writes()).isEqualTo(writes);
    assertThat(asked[0]).isZero();

    simulation.machines().get(0).crash();
    simulation.runFor(FAILOVER);
    assertThat(all)
        .allMatch(
            roles -> SimulatedElection.agreedLeader(simulation, roles.subList(1, 4)).isPresent());
  }

  @Test
  void aNodeWhoseWatchExpiresCatchesUp() {
    List<Runnable> expiries = new ArrayList<>();
    UnaryOperator<Catalog> firstWatchIsDeaf =
        catalog ->
            Reflection.newProxy(
                Catalog.class,
                (proxy, method, arguments) -> {
                  if (method.getName().equals("watch") && expiries.isEmpty()) {
                    expiries.add(((Watcher) arguments[2])::expired);
                    return null;
                  }
                  return method.invoke(catalog, arguments);
                });
    var electorate = new Electorate(0, host -> Algorithm.BULLY, firstWatchIsDeaf).grow(3);
    assertThat(electorate.agreedLeader()).isEmpty();

    expiries.get(0).run();

    electorate.awaitLeaderAfter(0, ofMillis(100));
  }

  @Test
  void aRecordFromANewerVersionIsRefused() {
    var electorate = Electorate.of(0, Algorithm.BULLY, 1);
    var record = RoleRecord.newBuilder().setFormatVersion(2).build();

    electorate.catalog.truth().put(Register.key("next"), record.toByteString()).join();

    assertThatThrownBy(() -> electorate.simulation.runFor(ofSeconds(1)))
        .hasMessageContaining(
            "roles/next in the catalog was written by a newer Strum, in format 2");
  }

  @ParameterizedTest
  @EnumSource
  void theCostOfAFailoverCanBeMeasured(Algorithm algorithm) {
    for (int size : new int[] {2, 4, 16, 64}) {
      var cost = SimulatedElection.failover(size, algorithm, size);
      assertThat(cost.messages()).isBetween(size - 1L, 2L * size * size * cost.rounds());
      assertThat(cost.time()).isLessThan(FAILOVER);
    }
  }

  private static List<Role> openEverywhere(Electorate electorate, String name, Members members) {
    return electorate.simulation.programs().stream()
        .map(voter -> voter.elections.open(name, members, leadership -> {}))
        .toList();
  }

  private static Leadership awaitAgreement(
      Electorate electorate, List<Role> roles, Leadership old) {
    electorate.simulation.runUntil(
        "the resignation is known",
        ofMillis(100),
        () -> roles.stream().noneMatch(role -> role.leadership().equals(Optional.of(old))));
    return awaitAgreement(electorate, roles, ofMillis(500));
  }

  private static Leadership awaitAgreement(
      Electorate electorate, List<Role> roles, Duration limit) {
    var simulation = electorate.simulation;
    simulation.runUntil(
        "all name one leader",
        limit,
        () -> SimulatedElection.agreedLeader(simulation, roles).isPresent());
    return SimulatedElection.agreedLeader(simulation, roles).orElseThrow();
  }
}
