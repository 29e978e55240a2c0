package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.proto.CatalogCall;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Cursor;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.RecordingWatcher;
import dev.strum.ring.catalog.Watch;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.atomic.AtomicReference;
import org.apache.ratis.proto.RaftProtos.AppendEntriesRequestProto;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.apache.ratis.protocol.RaftPeerId;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Execution(CONCURRENT)
@Tag("long")
class PlacementTest {
  private static final List<Key> KEYS = Cluster.keys("streams");

  @TempDir Path folder;

  @Test
  void repairsItselfAfterEachDeathWhileAWatchMissesNothing() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(5)) {
      Node survivor = cluster.node(4);
      RecordingWatcher watcher = new RecordingWatcher();
      try (Watch ignored =
          survivor.catalog().watch("streams", Cursor.beginning(Arcs.USUAL_COUNT), watcher)) {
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

  /** The fourth node's place is in arc 2, where it displaces the second. */
  @ParameterizedTest
  @ValueSource(ints = {4, 3})
  void outlivesALeaderThatDiesInTheMidstOfAChangeToSoManyMembers(int count) {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      AtomicReference<Node> struck = new AtomicReference<>();
      cluster.wires.loseReplies(
          call -> {
            if (call.getArc() == 2) {
              authorOfChange(call, count)
                  .map(cluster::node)
                  .filter(leader -> struck.compareAndSet(null, leader))
                  .ifPresent(leader -> leader.socket.unplug());
            }
            return false;
          });
      Node fourth = cluster.add();
      cluster.await("the change has begun", () -> struck.get() != null);
      struck.get().kill();

      Node survivor = struck.get() == fourth ? cluster.node(0) : fourth;
      assertThat(survivor.putAll(KEYS, "alive")).containsOnly(1L);
      cluster.awaitSettled();
    }
  }

  /** The node that goes must not hear of it alone: nobody could then be elected. */
  @Test
  void outlivesALeaderWhoseRemovalOfANodeNeverReachesThoseThatStay() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      NodeId going = cluster.node(1).id;
      AtomicReference<NodeId> author = new AtomicReference<>();
      AtomicInteger refusals = new AtomicInteger();
      cluster.wires.refuse(
          (recipient, call) -> {
            if (call.getArc() != 2 || recipient.equals(going)) {
              return false;
            }
            Optional<NodeId> sender = authorOfChange(call, 3);
            sender.ifPresent(leader -> author.compareAndSet(null, leader));
            boolean isHeld = sender.filter(leader -> leader.equals(author.get())).isPresent();
            refusals.addAndGet(isHeld ? 1 : 0);
            return isHeld;
          });
      cluster.add();
      // Each of the two is tried four times a second, so this takes two seconds or more.
      cluster.await("those that stay have long been held back", () -> refusals.get() > 16);
      cluster.node(author.get()).kill();

      assertThat(cluster.node(going).putAll(KEYS, "alive")).containsOnly(1L);
      cluster.awaitSettled();
    }
  }

  /** Or it would refuse its vote to whoever stood next. */
  @Test
  void aRecruitGivesUpADeadLeaderBeforeItKnowsThatItIsAMember() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      List<Node> members = cluster.running();
      AtomicBoolean hasBegun = new AtomicBoolean();
      cluster.wires.tap(
          call -> {
            if (call.getArc() == 2 && authorOfChange(call, 4).isPresent()) {
              members.forEach(member -> member.socket.unplug());
              hasBegun.set(true);
            }
          });
      Node recruit = cluster.add();
      cluster.await("the change has begun", hasBegun::get);
      Cluster.kill(members);

      cluster.await("it has no leader", () -> recruit.replicated.keeper(2).reign().isEmpty());
    }
  }

  @Test
  void givesUpARecruitThatDiesThoughWritesNeverPause() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(1)) {
      Node founder = cluster.node(0);
      Node recruit = cluster.add();
      cluster.wires.tap(
          call -> {
            if (call.hasInstallSnapshot()) {
              recruit.socket.unplug();
            }
          });
      cluster.await("it is recruited", () -> founder.socket.members().join().size() == 1);
      recruit.kill();
      cluster.wires.tap(call -> {});

      Node next = cluster.add();
      cluster.await(
          "the next is recruited",
          () -> {
            founder.putAll(KEYS, "busy");
            return KEYS.stream().allMatch(key -> next.holds(key.arc(Arcs.USUAL_COUNT)));
          });
    }
  }

  @Test
  void aMemberOfARingOfThreeThatHasLostACopyIsGivenAnother() throws IOException {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      Node member = cluster.node(1);
      member.putAll(KEYS, "kept");
      member.kill();
      CatalogFolder.open(member.folder, Arcs.USUAL_COUNT, false).delete(0, 0);
      member.start();
      cluster.awaitSettled();

      cluster.node(0).kill();
      assertThat(member.getAll(KEYS)).containsOnly("kept");
    }
  }

  @Test
  void aNodeIsNotDoneHandingOverWhileItsFirstCopyIsBeingMade() {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK)) {
      cluster.add().kill();
      Node node = cluster.add();
      var enlist = CatalogCall.newBuilder().setEnlist(CatalogCall.Enlist.getDefaultInstance());
      var enlisted = node.replicated.keeper(0).answer(enlist.build());
      while (!Files.exists(node.folder.resolve("arc-0.0")) && !enlisted.isDone()) {
        Thread.onSpinWait();
      }

      assertThatThrownBy(() -> node.replicated.handOver().join()).hasMessageContaining("arcs [0]");
    }
  }

  @Test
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

  private static Optional<NodeId> authorOfChange(CatalogCall call, int count) {
    try {
      var append = AppendEntriesRequestProto.parseFrom(call.getAppendEntries().toByteArray());
      return append.getEntriesList().stream()
          .map(LogEntryProto::getConfigurationEntry)
          .filter(change -> change.getOldPeersCount() >= 3 && change.getPeersCount() == count)
          .findAny()
          .map(change -> RaftPeerId.valueOf(append.getServerRequest().getRequestorId()))
          .map(RaftCalls::node);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
