package dev.strum.node.cli;

import dev.strum.client.BackupInfo;
import dev.strum.client.StrumClient;
import dev.strum.engine.connector.FileErrors;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.temporal.ChronoUnit;
import java.util.Locale;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Parameters;

/** The two ways between a ring and a file. */
abstract class BackupCommand implements Callable<Integer> {
  @Command(
      name = "backup",
      description = "Copies a running ring's streams, queries and subscriptions to a new file.")
  static final class Backup extends BackupCommand {
    Backup() {
      super("cannot back up to", "backed up");
    }

    @Override
    BackupInfo copy(StrumClient client, Path file) throws IOException {
      return client.backUp(file);
    }
  }

  @Command(name = "restore", description = "Gives a backup to a new ring, of any size.")
  static final class Restore extends BackupCommand {
    Restore() {
      super("cannot restore from", "restored");
    }

    @Override
    BackupInfo copy(StrumClient client, Path file) throws IOException {
      return client.restore(file);
    }
  }

  private final String failure;
  private final String outcome;

  @Parameters(paramLabel = "FILE", description = "The backup, on this machine.")
  private Path file = Path.of("");

  @Mixin NodeOption nodes = new NodeOption();

  BackupCommand(String failure, String outcome) {
    this.failure = failure;
    this.outcome = outcome;
  }

  abstract BackupInfo copy(StrumClient client, Path file) throws IOException;

  @Override
  public Integer call() {
    try (StrumClient client = nodes.connect()) {
      long beganNanos = System.nanoTime();
      BackupInfo info = copy(client, file);
      Terminal.ERRORS.printf(
          Locale.ROOT,
          "%s and %s %s as of %s: %,.1f MB in %.1f s%n",
          info.streams() == 1 ? "1 stream" : info.streams() + " streams",
          info.queries() == 1 ? "1 query" : info.queries() + " queries",
          outcome,
          info.taken().truncatedTo(ChronoUnit.SECONDS),
          (double) Files.size(file) / 1e6,
          (double) (System.nanoTime() - beganNanos) / 1e9);
      return ExitCode.OK;
    } catch (IOException fault) {
      throw FileErrors.of(failure + " " + file, fault);
    }
  }
}
