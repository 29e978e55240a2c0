package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.RecordingWatcher;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

class PlacementTest {
  private static final List<Key> KEYS = Cluster.keys("streams");

  @TempDir Path folder;

  @Test
  @Execution(CONCURRENT)
  void repairsItselfAfterEachDeathWhileAWatchMissesNothing() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(5)) {
      Node survivor = cluster.node(4);
      RecordingWatcher watcher = new RecordingWatcher();
      try (Watch ignored = survivor.catalog().watch("streams", Cursor.BEGINNING, watcher)) {
        for (int victim = 0; victim < 2; victim++) {
          survivor.putAll(KEYS, "before " + victim);
          cluster.node(victim).kill();
          assertThat(survivor.getAll(KEYS)).containsOnly("before " + victim);
          cluster.awaitSettled();
          assertThat(cluster.reports()).allMatch(ArcReport::toleratesFailure);
        }
        cluster.node(0).start();
        cluster.node(1).start();
        assertThat(cluster.node(0).getAll(KEYS)).containsOnly("before 1");
        cluster.awaitSettled();
        cluster.node(1).putAll(KEYS, "after");

        List<Change> changes = watcher.nextChanges(3 * KEYS.size());
        for (Key key : KEYS) {
          assertThat(changes)
              .filteredOn(change -> change.key().equals(key))
              .map(Change::revision)
              .containsExactly(1L, 2L, 3L);
        }
      }
    }
  }

  @Test
  @Execution(CONCURRENT)
  void survivesARestartOfAllAtNewAddressesAndShrinksToOne() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(4)) {
      cluster.node(1).putAll(KEYS, "kept");
      List<Node> nodes = cluster.running();
      Cluster.kill(nodes);
      nodes.forEach(Node::start);

      Node last = nodes.get(3);
      for (Node leaver : nodes.subList(0, 3)) {
        assertThat(last.getAll(KEYS)).containsOnly("kept");
        leaver.replicated.handOver().join();
        leaver.kill();
      }

      assertThatThrownBy(() -> last.replicated.handOver().join())
          .hasCauseInstanceOf(CatalogException.class);
      assertThat(last.putAll(KEYS, "alone")).containsOnly(2L);
      assertThat(cluster.reports())
          .allMatch(report -> report.members().size() == 1 && !report.toleratesFailure());
    }
  }
}
