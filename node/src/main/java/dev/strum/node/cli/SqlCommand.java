package dev.strum.node.cli;

import dev.strum.client.Script;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Path;
import java.time.Duration;
import org.jline.terminal.TerminalBuilder;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code strum sql}. */
@Command(
    name = "sql",
    description = "Runs SQL on a ring. Given none, it reads a script from a pipe, or is a shell.",
    sortOptions = false)
final class SqlCommand implements Runnable {
  private static final String HISTORY_FILE = ".strum_history";
  private static final Duration TAB_PATIENCE = Duration.ofSeconds(2);

  @Mixin ScriptOptions script = new ScriptOptions();

  @Option(
      names = "--snapshot",
      description = "Has a SELECT answer from the rows stored so far and end, and not follow them.")
  private boolean snapshot;

  @Mixin NodeOption nodes = new NodeOption();

  private final StandardOutput output = new StandardOutput(() -> {});

  @Override
  public void run() {
    if (script.isGiven()) {
      run(new Script(script.text(), script.origin(), snapshot));
    } else if (Terminal.GIVES_INPUT) {
      converse();
    } else {
      run(new Script(ScriptOptions.readStandardInput(), ScriptOptions.STANDARD_INPUT, snapshot));
    }
  }

  private void run(Script given) {
    try (StrumClient client = nodes.connect();
        SqlSession session = client.session()) {
      session.run(given, newPrinter());
    }
  }

  private void converse() {
    Path home = Path.of(System.getenv().getOrDefault("HOME", System.getProperty("user.home")));
    try (StrumClient client = nodes.connect();
        org.jline.terminal.Terminal terminal = TerminalBuilder.builder().dumb(true).build()) {
      new Shell(
              client,
              new ShellCompleter(client, TAB_PATIENCE),
              terminal,
              snapshot,
              this::newPrinter)
          .run(home.resolve(HISTORY_FILE));
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot use the terminal: " + failure.getMessage(), failure);
    }
  }

  private ResultPrinter newPrinter() {
    return new ResultPrinter(script, output, Terminal.ERRORS);
  }
}
