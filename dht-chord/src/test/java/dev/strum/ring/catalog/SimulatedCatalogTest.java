package dev.strum.ring.catalog;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;
import dev.strum.ring.simulation.Machine;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class SimulatedCatalogTest {
  private static final Key KEY = new Key("queries", "alarm");
  private static final ByteString VALUE = ByteString.copyFromUtf8("running");

  private final SimulatedCatalog model = new SimulatedCatalog();
  private final Simulation<Catalog> world = new Simulation<>(1, model::on);

  @BeforeEach
  void addMachines() {
    for (int i = 0; i < 7; i++) {
      world.add();
    }
  }

  @Test
  void answersOnlyTheSideWithTheMajority() {
    List<NodeId> members = model.members(KEY.arc(Arcs.USUAL_COUNT));
    world.network().partition(members.subList(0, 1));

    assertThatThrownBy(() -> world.await(machine(members.get(0)).program().put(KEY, VALUE)))
        .cause()
        .isInstanceOfSatisfying(
            CatalogException.class, e -> assertThat(e.outcomeUnknown()).isFalse());
    assertThat(world.await(machine(members.get(1)).program().get(KEY))).isEmpty();
  }

  @Test
  void aWriteWhoseAnswersAreLostTakesEffectOnce() {
    model.loseAnswers(1);

    assertThatThrownBy(() -> world.await(world.programs().get(0).put(KEY, VALUE)))
        .cause()
        .isInstanceOfSatisfying(
            CatalogException.class, e -> assertThat(e.outcomeUnknown()).isTrue());
    assertThat(model.writes()).isGreaterThan(1);
    assertThat(model.truth().get(KEY).join().orElseThrow().revision()).isEqualTo(1);
  }

  @Test
  void outlivesItsFirstMembersIfTheyDieOneAtATime() {
    for (NodeId member : model.members(KEY.arc(Arcs.USUAL_COUNT))) {
      machine(member).crash();
      world.runFor(Duration.ofSeconds(20));
    }

    assertThat(world.await(world.programs().get(0).put(KEY, VALUE))).isEqualTo(1);
    assertThat(model.load(model.members(KEY.arc(Arcs.USUAL_COUNT)).get(0))).isEqualTo(1);
  }

  @Test
  void aThousandWatchesShareAFewPollsAndEachStartsFromItsOwnCursor() {
    Catalog catalog = world.programs().get(0);
    world.await(catalog.put(KEY, VALUE));
    Cursor after = world.await(catalog.list(KEY.namespace())).cursor();
    RecordingWatcher upToDate = new RecordingWatcher();
    RecordingWatcher behind = new RecordingWatcher();
    for (int i = 0; i < 1000; i++) {
      catalog.watch(KEY.namespace(), after, upToDate);
    }

    world.await(
        catalog.watch(KEY.namespace(), Cursor.beginning(Arcs.USUAL_COUNT), behind).started());

    assertThat(behind.nextChanges(1)).map(Change::key).containsExactly(KEY);
    assertThat(upToDate.heardNoMore()).isTrue();
    assertThat(model.requests()).isLessThan(50);
  }

  private Machine<Catalog> machine(NodeId id) {
    return world.live().stream().filter(each -> each.id().equals(id)).findAny().orElseThrow();
  }
}
