package dev.strum.ring.catalog.raft;

import static com.google.protobuf.ByteString.copyFromUtf8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.proto.CatalogCall;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.RecordingWatcher;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class PulsesTest {
  private static final List<Key> KEYS = Cluster.keys("pulses");

  @TempDir Path folder;

  @Test
  void afterABurstOfWritesRaftFallsSilentForLongerThanItsTimeouts() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      Catalog catalog = cluster.node(1).catalog();
      var burst =
          IntStream.range(0, 1000)
              .mapToObj(i -> new Key("pulses", "key" + i % 500))
              .map(key -> catalog.compareAndSet(key, Catalog.ABSENT, copyFromUtf8("first")))
              .toList();
      assertThat(Async.all(burst).join()).filteredOn(Outcome::applied).hasSize(500);

      AtomicInteger pulsesInARow = new AtomicInteger();
      cluster.wires.tap(
          call -> {
            if (call.hasPulse()) {
              pulsesInARow.incrementAndGet();
            } else if (call.hasAppendEntries() || call.hasRequestVote()) {
              pulsesInARow.set(0);
            }
          });
      // Six pairs of nodes, four times a second, for four seconds.
      cluster.await("only pulses pass", () -> pulsesInARow.get() > 96);
    }
  }

  @Test
  void aWatchTurnsFromAPausedLeaderAsSoonAsAnotherIsElected() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      Node leader = cluster.leader(0);
      List<Node> others = cluster.running().stream().filter(node -> node != leader).toList();
      Locator locator = ((Router) others.get(0).replicated.router()).locator(0);
      RecordingWatcher watcher = new RecordingWatcher();
      try (Watch watch =
          others.get(0).catalog().watch("pulses", Cursor.beginning(Arcs.USUAL_COUNT), watcher)) {
        watch.started().join();
        var endless = new CompletableFuture<CatalogCall>();
        locator.cancelOnNewLeader(endless, leader.id);
        leader.socket.pause();

        others.get(1).putAll(KEYS.subList(0, 1), "after");

        assertThat(watcher.nextChanges(1).get(0).key()).isEqualTo(KEYS.get(0));
        cluster.await("a call with no timeout is given up", endless::isCancelled);
      }
    }
  }
}
