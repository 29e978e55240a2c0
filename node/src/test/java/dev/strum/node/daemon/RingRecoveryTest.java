package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.awaitSettled;
import static dev.strum.node.daemon.TestRing.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.client.StrumClient;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** Rings of real processes that have lost what no repair brings back. */
@Tag("long")
class RingRecoveryTest {
  @TempDir Path folder;

  @Test
  void oneCommandRecoversARingWhoseMajorityIsGone() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      List<NodeProcess> nodes = ring.form("a", "b", "c");
      NodeProcess survivor = nodes.get(2);
      ring.writeToEveryArc(survivor, "before");
      // A write needs only two copies, so the survivor is sure to have all once it is one of two.
      nodes.get(0).kill();
      ring.writeToEveryArc(survivor, "between");
      nodes.get(1).kill();

      String addresses = nodes.get(0).address() + "," + survivor.address();
      assertThat(ring.run("status", "--node", addresses).output())
          .containsPattern("b +127.0.0.1:\\d+ +down")
          .contains("cannot afford to lose a node", "every arc: unavailable");
      eventually(
          () ->
              assertThat(ring.run("catalog", "recover", "--node", addresses).exitCode()).isZero());
      ring.assertNothingLost(survivor);
      ring.writeToEveryArc(survivor, "after");

      awaitSettled(List.of(survivor, nodes.get(0).launch().awaitReady()));
      ring.assertNothingLost(nodes.get(0));
    }
  }

  @Test
  void aNodeThatComesBackFirstStillTellsClientsOfTheOthers() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      List<NodeProcess> nodes = ring.form("a", "b", "c");
      List<String> addresses = nodes.stream().map(NodeProcess::address).toList();
      for (NodeProcess node : nodes) {
        node.kill();
      }

      try (StrumClient client = StrumClient.connect(nodes.get(0).launch().awaitReady().address())) {
        assertThat(client.addresses()).containsExactlyInAnyOrderElementsOf(addresses);
      }
    }
  }

  @Test
  void aFolderThatIsPutBackFromABackupIsRefusedButACurrentCopyIsNot() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      List<NodeProcess> nodes = ring.form("a", "b");
      NodeProcess node = nodes.get(1);
      Path state = folder.resolve("b/node.pb");
      byte[] backup = Files.readAllBytes(state);
      ring.writeToEveryArc(node, "after-the-backup");
      node.terminate();
      node.awaitExit();
      byte[] current = Files.readAllBytes(state);

      Files.write(state, backup);
      for (int attempt = 0; attempt < 2; attempt++) {
        assertThat(node.launch().awaitExit()).as(node.log()).isEqualTo(2);
      }
      assertThat(node.log()).contains("error: the data folder b is an old copy, for a has seen");

      Files.write(state, current);
      ring.assertNothingLost(node.launch().awaitReady());
    }
  }
}
