package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.RecordingWatcher;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.raft.ArcRecovery.Result;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
@Tag("long")
class RecoveryTest {
  private static final List<Key> KEYS = Cluster.keys("queries");

  @TempDir Path folder;

  @Test
  void rebuildsFromAStaleCopyAndFencesTheMajorityThatReturns() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      Node survivor = cluster.node(2);
      List<Node> lost = List.of(cluster.node(0), cluster.node(1));
      survivor.putAll(KEYS, "kept");
      cluster.await("all have it", () -> hasApplied(survivor));
      cluster.wires.partition(Set.of(survivor.id));
      assertThat(lost.get(0).putAll(KEYS, "lost")).containsOnly(2L);
      Cursor cursor = lost.get(0).catalog().list("queries").join().cursor();
      Cluster.kill(lost);
      cluster.wires.partition(Set.of());

      assertThat(survivor.replicated.recover(false).join())
          .map(ArcRecovery::result)
          .containsOnly(Result.REBUILT);

      assertThat(survivor.getAll(KEYS)).containsOnly("kept");
      assertThat(survivor.catalog().list("queries").join().entries())
          .allMatch(entry -> entry.revision() > 2);
      RecordingWatcher watcher = new RecordingWatcher();
      try (Watch ignored = survivor.catalog().watch("queries", cursor, watcher)) {
        assertThat(watcher.next()).isEqualTo(RecordingWatcher.EXPIRED);
      }
      survivor.kill();
      survivor.start();
      survivor.putAll(KEYS, "new");

      lost.forEach(Node::start);
      assertThat(lost.get(0).getAll(KEYS)).containsOnly("new");
      cluster.awaitSettled();
      assertThat(lost.get(0).folder.resolve("superseded/arc-0.0")).isNotEmptyDirectory();
    }
  }

  @Test
  void treatsEachArcByWhatIsLeftOfIt() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(5)) {
      cluster.node(0).putAll(KEYS, "kept");
      cluster.await("all have it", () -> cluster.running().stream().allMatch(this::hasApplied));
      List<Node> lost = cluster.running().stream().filter(node -> node.holds(0)).toList();
      List<Node> left = cluster.running().stream().filter(node -> !node.holds(0)).toList();
      List<Result> expected =
          KEYS.stream()
              .map(
                  key ->
                      (int)
                          left.stream()
                              .filter(node -> node.holds(key.arc(Arcs.USUAL_COUNT)))
                              .count())
              .map(List.of(Result.LOST, Result.REBUILT, Result.INTACT)::get)
              .toList();
      assertThat(expected).contains(Result.LOST, Result.REBUILT, Result.INTACT);
      Cluster.kill(lost);

      Node node = left.get(0);
      assertThat(node.replicated.recover(false).join())
          .map(ArcRecovery::result)
          .isEqualTo(expected);
      assertThat(node.replicated.recover(true).join())
          .map(ArcRecovery::result)
          .isEqualTo(
              expected.stream()
                  .map(r -> r == Result.LOST ? Result.EMPTIED : Result.INTACT)
                  .toList());
      assertThat(left.get(1).getAll(KEYS))
          .isEqualTo(expected.stream().map(r -> r == Result.LOST ? "absent" : "kept").toList());
    }
  }

  @Test
  void keepsAnAcknowledgedWriteThatTheSurvivorHadOnlyLogged() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(2)) {
      cluster.node(0).putAll(KEYS, "logged");
      Cluster.kill(cluster.running());
      Node survivor = cluster.node(1);
      survivor.start();
      assertThat(hasApplied(survivor)).isFalse();

      survivor.replicated.recover(false).join();

      assertThat(survivor.getAll(KEYS)).containsOnly("logged");
    }
  }

  @Test
  void doesNotTakeAPausedMemberForLost() {
    try (Cluster cluster = new Cluster(folder, Cluster.IMPATIENT).growTo(2)) {
      cluster.node(1).socket.pause();
      cluster.node(1).socket.unlist();

      assertThatThrownBy(() -> cluster.node(0).replicated.recover(false).join())
          .hasMessageContaining("node1 is paused or hung");
    }
  }

  private boolean hasApplied(Node node) {
    for (int arc = 0; arc < Arcs.USUAL_COUNT; arc++) {
      if (node.replicated.keeper(arc).copy().filter(c -> c.state().revision() == 0).isPresent()) {
        return false;
      }
    }
    return true;
  }
}
