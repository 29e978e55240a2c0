package dev.strum.ring.election;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.reflect.Reflection;
import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Watcher;
import dev.strum.ring.election.Electorate.Voter;
import dev.strum.ring.simulation.Faults;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Seeds;
import dev.strum.ring.simulation.SimulatedChord;
import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** {@link Electorate} checks safety through each storm. These check what is left after it. */
class ElectionStormTest {
  private static final Duration STORM = ofSeconds(25);

  @ParameterizedTest
  @EnumSource
  void aStormEndsInOneRingWithOneLeader(Algorithm algorithm) {
    Seeds.forEach(seed -> weather(Electorate.of(seed, algorithm, size(seed))));
  }

  /** In this storm, rounds that restarted with a stale list of members once went on for ever. */
  @Test
  void aPriorityElectionEndsThoughItsMembersChangeUnderIt() {
    weather(Electorate.of(933, Algorithm.PRIORITY, size(933)));
  }

  @Test
  void aStormEndsSoWhenNodesPreferDifferentElections() {
    var all = List.of(Algorithm.values());
    Seeds.forEach(
        seed -> {
          var mixed =
              new Electorate(seed, host -> host.simulation().anyOf(all), catalog -> catalog);
          weather(mixed.grow(size(seed)));
        });
  }

  @ParameterizedTest
  @EnumSource
  void aWinnerThatLeadsBeforeTheCatalogAgreesIsCaught(Algorithm algorithm) {
    assertThatThrownBy(
            () -> {
              for (long seed = 0; seed < 200; seed++) {
                var flawed = new Electorate(seed, host -> algorithm, ElectionStormTest::unfenced);
                storm(flawed.grow(size(seed)));
              }
            })
        .hasMessageContaining("an epoch has one leader");
  }

  private static int size(long seed) {
    return 3 + (int) (seed % 5);
  }

  private static void weather(Electorate electorate) {
    var simulation = electorate.simulation;
    storm(electorate);
    SimulatedChord.introduceStrangers(simulation, voter -> voter.chord);
    simulation.runFor(ofSeconds(25));

    assertThat(SimulatedChord.isOrdered(simulation, voter -> voter.chord)).isTrue();
    Leadership leadership = electorate.agreedLeader().orElseThrow();
    assertThat(simulation.programs()).filteredOn(voter -> voter.role.isLeader()).hasSize(1);
    assertThat(electorate.catalog.truth().get(Register.key(Electorate.ROLE)).join())
        .map(Entry::revision)
        .contains(leadership.epoch());
    simulation.runFor(ofSeconds(3));
    assertThat(electorate.agreedLeader()).contains(leadership);
  }

  /** Only one node dies for good, since two could take the catalog's majority with them. */
  private static void storm(Electorate electorate) {
    var simulation = electorate.simulation;
    strikeLeader(electorate, Machine::crash);
    strikeLeader(electorate, machine -> machine.pause(ofSeconds(4)));
    strikeLeader(electorate, machine -> machine.host().execute(() -> reopen(machine.program())));
    electorate.catalog.loseAnswers(0.1);
    Faults.storm(simulation, STORM, EnumSet.complementOf(EnumSet.of(Faults.Kind.DEATH)));
    electorate.catalog.loseAnswers(0);
  }

  /** At some time in the storm, to a node that then thinks it leads. */
  private static void strikeLeader(Electorate electorate, Consumer<Machine<Voter>> fault) {
    var simulation = electorate.simulation;
    simulation.schedule(
        ofMillis(simulation.random().nextLong(STORM.toMillis())),
        () ->
            simulation.live().stream()
                .filter(machine -> machine.program().role.isLeader())
                .findAny()
                .ifPresent(fault));
  }

  private static void reopen(Voter voter) {
    voter.role.close();
    voter.open();
  }

  /** The planted bug: a nominee takes the next number as its epoch, without asking anyone. */
  private static Catalog unfenced(Catalog catalog) {
    Watcher[] watcher = new Watcher[1];
    return Reflection.newProxy(
        Catalog.class,
        (proxy, method, arguments) -> {
          switch (method.getName()) {
            case "watch" -> watcher[0] = (Watcher) arguments[2];
            case "get" -> {
              return completedFuture(Optional.empty());
            }
            case "compareAndSet" -> {
              var key = (Key) arguments[0];
              long epoch = (long) arguments[1] + 1;
              var entry = new Entry(key, (ByteString) arguments[2], epoch, new NodeId(0));
              watcher[0].changed(
                  new Change(key, epoch, Optional.of(entry), Cursor.beginning(Arcs.USUAL_COUNT)));
            }
            default -> {}
          }
          return method.invoke(catalog, arguments);
        });
  }
}
