package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.time.Duration;
import org.jline.terminal.Size;
import org.jline.terminal.impl.LineDisciplineTerminal;

/** A user at JLine's virtual terminal, which echoes, edits and signals as a real one does. */
final class Keyboard {
  final LineDisciplineTerminal terminal;
  private final ByteArrayOutputStream screen = new ByteArrayOutputStream();
  private int seen;

  Keyboard() throws IOException {
    terminal = new LineDisciplineTerminal("test", "xterm", screen, UTF_8);
    terminal.setSize(Size.of(200, 50));
  }

  void type(String keys) throws IOException {
    terminal.processInputBytes(keys.getBytes(UTF_8));
  }

  /** Waits for each text in turn to appear after the last one that was waited for. */
  void expect(String... texts) {
    for (String text : texts) {
      await()
          .atMost(Duration.ofMinutes(1))
          .pollInterval(Duration.ofMillis(5))
          .untilAsserted(() -> assertThat(screen().substring(seen)).as(screen()).contains(text));
      seen = screen().indexOf(text, seen) + text.length();
    }
  }

  String screen() {
    return screen.toString(UTF_8);
  }
}
