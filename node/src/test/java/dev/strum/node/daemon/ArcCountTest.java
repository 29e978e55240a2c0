package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static dev.strum.node.daemon.TestRing.objects;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

@Tag("long")
class ArcCountTest {
  @TempDir Path folder;

  @Test
  void theFounderChoosesTheArcsForAllNodesAndForGood() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      NodeProcess founder = ring.add("a").launch("--arcs", "12").awaitReady();
      NodeProcess joiner = ring.add("b");
      assertThat(joiner.launch("--join", founder.address(), "--arcs", "12").awaitExit())
          .isEqualTo(2);
      assertThat(joiner.log()).contains("--arcs is only for the node that founds");

      joiner.launch("--join", founder.address()).awaitReady();
      eventually(
          () ->
              assertThat(objects(joiner.status(), "arcs"))
                  .hasSize(12)
                  .allMatch(arc -> arc.getInteger("copies") == 2));
      ring.writeToEveryArc(joiner, "before");

      founder.kill();
      assertThat(founder.launch("--arcs", "8").awaitExit()).isEqualTo(2);
      assertThat(founder.log()).contains("belongs to a ring of 12 arcs");
      ring.assertNothingLost(founder.launch().awaitReady());
    }
  }
}
