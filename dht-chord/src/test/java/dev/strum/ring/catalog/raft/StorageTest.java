package dev.strum.ring.catalog.raft;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.api.parallel.ExecutionMode.CONCURRENT;

import dev.strum.proto.CatalogManifest;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.raft.Cluster.Node;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;
import org.apache.ratis.proto.RaftProtos.LogEntryProto;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.api.parallel.Execution;

@Execution(CONCURRENT)
class StorageTest {
  private static final List<Key> KEYS = Cluster.keys("stored");

  @TempDir Path folder;

  @Test
  void finishesAFoundingThatWasCutShort() throws IOException {
    Path founder = folder.resolve("node0");
    CatalogFolder.open(founder, Arcs.USUAL_COUNT, true);
    Files.delete(founder.resolve("manifest"));
    Files.move(founder.resolve("arc-7.0"), founder.resolve("arc-7.scratch"));

    try (Cluster cluster = new Cluster(folder, Cluster.BRISK)) {
      assertThat(cluster.add().putAll(KEYS, "founded")).containsOnly(1L);
    }
  }

  @Test
  void foundsOnlyOnceAndOnlyOnTheFounder() throws IOException {
    CatalogFolder.open(folder.resolve("founder"), Arcs.USUAL_COUNT, true).delete(0, 0);

    assertThat(CatalogFolder.open(folder.resolve("founder"), Arcs.USUAL_COUNT, true).latestCopy(0))
        .isEmpty();
    assertThat(CatalogFolder.open(folder.resolve("joiner"), Arcs.USUAL_COUNT, false).latestCopy(0))
        .isEmpty();
  }

  @Test
  void refusesANewerFormat() throws IOException {
    var manifest = CatalogManifest.newBuilder().setFormatVersion(2).build();
    Files.write(folder.resolve("manifest"), manifest.toByteArray());

    assertThatIOException()
        .isThrownBy(() -> CatalogFolder.open(folder, Arcs.USUAL_COUNT, true))
        .withMessageContaining("is in format 2");
  }

  @Test
  void snapshotsKeepTheLogSmallReachAMemberThatWasAwayAndAreChecked() throws IOException {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      List<Key> key = KEYS.subList(0, 1);
      Node leader = cluster.leader(0);
      Node away = cluster.running().stream().filter(n -> n != leader).findFirst().orElseThrow();
      away.kill();
      for (int i = 0; i < 60; i++) {
        leader.putAll(key, i + "x".repeat(200_000));
      }
      cluster.await("the log is small", () -> bytes(leader, "log_") < 5 << 20);

      away.start();
      cluster.await(
          "it has caught up",
          () -> away.replicated.keeper(0).copy().orElseThrow().state().revision() == 60);
      away.kill();
      away.start();
      assertThat(away.replicated.keeper(0).copy().orElseThrow().state().revision()).isPositive();

      away.kill();
      for (File snapshot : files(away, "snapshot.")) {
        if (!snapshot.getName().endsWith(".md5")) {
          byte[] bytes = Files.readAllBytes(snapshot.toPath());
          bytes[bytes.length / 2]++;
          Files.write(snapshot.toPath(), bytes);
        }
      }
      assertThatThrownBy(away::start).hasMessageContainingAll("cannot open", "arc-0.0");
    }
  }

  @Test
  void discardsAWriteThatACrashCutShortButNotOneThatIsDamaged() throws IOException {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK)) {
      List<Key> key = KEYS.subList(0, 1);
      Node node = cluster.add();
      node.putAll(key, "kept");
      node.putAll(key, "x".repeat(10_000));
      node.kill();
      Path log = files(node, "log_inprogress").get(0).toPath();
      byte[] written = Files.readAllBytes(log);
      int middle = written.length - 5000;
      byte[] padded = Arrays.copyOf(written, 64 << 10);

      padded[middle] = 0;
      padded[written.length - 1] |= 1;
      Files.write(log, padded);
      assertThatThrownBy(node::start).hasMessageContainingAll("cannot open", "checksum");
      assertThat(log).hasBinaryContent(padded);

      Arrays.fill(padded, middle, padded.length, (byte) 0);
      Files.write(log, padded);
      node.start();
      assertThat(node.getAll(key)).containsExactly("kept");
    }
  }

  @Test
  void aCopyOpensInALaterTermAfterAFullDiskHasEmptiedItsSmallFiles() throws Exception {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(3)) {
      List<Key> key = KEYS.subList(0, 1);
      Node node = cluster.node(0);
      node.putAll(key, "kept");
      Replica copy = node.replicated.keeper(0).copy().orElseThrow();
      copy.snapshot();
      long term = copy.term();
      node.kill();
      List<File> small =
          within(node.folder.resolve("arc-0.0").toFile())
              .filter(file -> file.getName().matches("raft-meta|.*\\.md5"))
              .toList();
      assertThat(small).hasSizeGreaterThan(1);
      for (File file : small) {
        Files.write(file.toPath(), new byte[0]);
      }

      node.start();

      assertThat(node.replicated.keeper(0).copy().orElseThrow().term()).isGreaterThan(term + 1000);
      cluster.awaitSettled();
      assertThat(node.getAll(key)).containsExactly("kept");
    }
  }

  @Test
  void membersThatAFullDiskKeptFromTheirFileOutlastTheLog() throws Exception {
    try (Cluster cluster = new Cluster(folder, Cluster.BRISK).growTo(2)) {
      Node founder = cluster.node(0);
      founder.putAll(KEYS.subList(0, 1), "later than the change of members");
      Path members = files(founder, EmptiedFiles.MEMBERS).get(0).toPath();
      Files.write(members, new byte[0]);

      founder.replicated.keeper(0).copy().orElseThrow().snapshot();

      assertThat(
              LogEntryProto.parseFrom(Files.readAllBytes(members))
                  .getConfigurationEntry()
                  .getPeersCount())
          .isEqualTo(2);
    }
  }

  private static long bytes(Node node, String prefix) {
    return files(node, prefix).stream().mapToLong(File::length).sum();
  }

  private static List<File> files(Node node, String prefix) {
    return within(node.folder.resolve("arc-0.0").toFile())
        .filter(file -> file.getName().startsWith(prefix))
        .toList();
  }

  /** Unlike {@link Files#walk}, this does not mind files that vanish meanwhile. */
  private static Stream<File> within(File file) {
    File[] children = file.listFiles();
    return children == null ? Stream.of(file) : Stream.of(children).flatMap(StorageTest::within);
  }
}
