package dev.strum.node.cli;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.FileErrors;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.connector.filesystem.TextSink;
import dev.strum.engine.session.Session;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.io.IOException;
import java.nio.charset.CharacterCodingException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code strum run}. */
@Command(
    name = "run",
    description =
        "Runs a SQL script in this process, over files, standard input or simulated sensors.",
    sortOptions = false)
final class RunCommand implements Runnable, Session.Listener {
  enum Format {
    TABLE,
    CSV,
    JSONL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @Parameters(arity = "0..1", paramLabel = "FILE.sql", description = "The script.")
  private @Nullable Path file;

  @Option(names = "-e", paramLabel = "SQL", description = "The script's text, in place of a file.")
  private @Nullable String text;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or jsonl.")
  private Format format = Format.TABLE;

  @Option(
      names = "--parallelism",
      paramLabel = "N",
      description = "How many tasks share each stage. Default: one a core.")
  private int parallelism = Math.min(Runtime.getRuntime().availableProcessors(), KeyGroups.COUNT);

  private final ProgressDisplay display =
      new ProgressDisplay(Terminal.ERRORS, Terminal.SHOWS_ERRORS);
  private final StandardOutput output =
      new StandardOutput(Terminal.SHOWS_OUTPUT ? display::hide : () -> {});

  @Mixin @Nullable MemoryOption memory;

  @Override
  public void run() {
    Session session = new Session(Connectors.standard(System.in, output), parallelism);
    try {
      if (text != null && file == null) {
        session.run(text, "-e", this);
      } else if (file != null && text == null) {
        session.run(read(file), file.toString(), this);
      } else {
        throw new UserException(
            UserException.Category.BAD_OPTION, "give either FILE.sql or -e SQL");
      }
    } finally {
      display.hide();
    }
  }

  private static String read(Path script) {
    try {
      return Files.readString(script);
    } catch (CharacterCodingException notText) {
      throw new UserException(
          UserException.Category.BAD_FILE, script + " is not UTF-8 text; save it as UTF-8");
    } catch (IOException failure) {
      throw FileErrors.of("cannot read " + script, failure);
    }
  }

  @Override
  public Sink select(Schema schema) {
    return TextSink.printing(format.toString(), schema, output);
  }

  @Override
  public void explain(String plan) {
    output.printLine(plan);
  }

  @Override
  public void started(Progress progress) {
    display.start(progress);
  }

  @Override
  public void finished(Progress progress) {
    display.finish(progress);
  }
}
