package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.engine.task.Progress;
import java.io.IOException;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.PrintWriter;
import java.util.Scanner;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

class ProgressDisplayTest {
  @Test
  @Timeout(60)
  void longWorkShowsABarThatTheCountsReplace() throws IOException {
    PipedInputStream screen = new PipedInputStream(1 << 16);
    ProgressDisplay display =
        new ProgressDisplay(new PrintWriter(new PipedOutputStream(screen), true, UTF_8), true);
    Progress progress = new Progress();
    progress.workExpected.add(200);
    progress.workDone.add(100);
    progress.rowsRead.add(12_345);
    Scanner text = new Scanner(screen, UTF_8);

    display.start(progress);
    assertThat(text.findWithinHorizon("\\[#.*? read", 0))
        .isEqualTo("[###############---------------]  50%  12,345 rows read");

    display.finish(progress);
    assertThat(text.findWithinHorizon("\033\\[K12.*? written", 0))
        .endsWith("12,345 rows read, 0 passed over, 0 written");
  }
}
