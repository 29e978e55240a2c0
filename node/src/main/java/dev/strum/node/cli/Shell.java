package dev.strum.node.cli;

import dev.strum.client.Results;
import dev.strum.client.Script;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import dev.strum.client.StrumException;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.function.Supplier;
import org.jline.reader.EndOfFileException;
import org.jline.reader.LineReader;
import org.jline.reader.LineReaderBuilder;
import org.jline.reader.UserInterruptException;
import org.jline.terminal.Terminal.Signal;

/** Reads statements from a terminal, and runs each in one session. */
final class Shell {
  static final String PROMPT = "strum> ";

  private static final String HELP =
      """
      End each statement with a semicolon; it may take several lines.
        SHOW STREAMS;  SHOW QUERIES;  SHOW NODES;  DESCRIBE name;  SELECT * FROM name;
      Tab completes words, Up recalls statements, and Ctrl-R searches them.
      Ctrl-C ends a query, and Ctrl-D or quit ends the shell.""";

  private static final Set<PosixFilePermission> OWNER_ONLY =
      PosixFilePermissions.fromString("rw-------");

  private final StrumClient client;
  private final org.jline.terminal.Terminal terminal;
  private final boolean snapshot;
  private final Supplier<? extends Results> printers;
  private final ShellCompleter completer;

  /** Takes what makes a printer for each script. */
  Shell(
      StrumClient client,
      ShellCompleter completer,
      org.jline.terminal.Terminal terminal,
      boolean snapshot,
      Supplier<? extends Results> printers) {
    this.client = client;
    this.terminal = terminal;
    this.snapshot = snapshot;
    this.printers = printers;
    this.completer = completer;
  }

  /** Returns when the user leaves. */
  void run(Path history) {
    LineReader reader = newReader(history);
    say("Connected to " + client.addresses().get(0) + ". Type help for help.");
    try (SqlSession session = client.session()) {
      terminal.handle(Signal.INT, signal -> session.cancel());
      while (true) {
        String entry = read(reader);
        switch (ShellParser.kindOf(entry)) {
          case QUIT -> {
            return;
          }
          case HELP -> say(HELP);
          case SQL -> run(session, entry);
          case NOTHING, UNFINISHED -> {}
        }
      }
    }
  }

  private static String read(LineReader reader) {
    try {
      return reader.readLine(PROMPT);
    } catch (UserInterruptException abandoned) {
      return "";
    } catch (EndOfFileException end) {
      return "quit";
    }
  }

  private void run(SqlSession session, String sql) {
    try {
      session.run(new Script(sql, "input", snapshot), printers.get());
    } catch (CancellationException cancelled) {
      say("\nCancelled.");
    } catch (UserException | StrumException failure) {
      say(Terminal.error(failure));
    }
    completer.forgetStreams();
  }

  private LineReader newReader(Path history) {
    LineReaderBuilder reader =
        LineReaderBuilder.builder()
            .terminal(terminal)
            .appName("strum")
            .parser(new ShellParser())
            .completer(completer)
            .variable(LineReader.SECONDARY_PROMPT_PATTERN, "    -> ")
            .option(LineReader.Option.CASE_INSENSITIVE, true)
            // To SQL, ! and \ are just characters, and a pasted tab is a space.
            .option(LineReader.Option.DISABLE_EVENT_EXPANSION, true)
            .option(LineReader.Option.INSERT_TAB, true);
    try {
      keepPrivate(history);
      reader.variable(LineReader.HISTORY_FILE, history);
    } catch (IOException failure) {
      say(
          Terminal.printable(
              "warning: " + FileErrors.of("cannot keep a history", failure).getMessage()));
    }
    return reader.build();
  }

  /** Statements may hold readings and secrets, so no one else may read them even for a moment. */
  private static void keepPrivate(Path file) throws IOException {
    Files.newByteChannel(
            file,
            Set.of(StandardOpenOption.CREATE, StandardOpenOption.APPEND),
            PosixFilePermissions.asFileAttribute(OWNER_ONLY))
        .close();
    // Some people turn a history off by linking it to /dev/null.
    if (Files.isRegularFile(file)) {
      Files.setPosixFilePermissions(file, OWNER_ONLY);
    }
  }

  private void say(String text) {
    terminal.writer().println(text);
    terminal.flush();
  }
}
