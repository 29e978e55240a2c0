package dev.strum.engine.connector.filesystem;

import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.locks.Lock;

/**
 * Keeps rows in a hidden file beside their target until the query has succeeded. A query that fails
 * or is killed thus leaves the target as it was, and one that reads its own target does not meet
 * its own rows.
 */
final class StagedFile implements Destination {
  private final Path target;
  private final FileHeader header;
  private final Path stage;
  private final OutputStream stream;

  StagedFile(Path target, FileHeader header) throws IOException {
    header.checkFits(target);
    this.target = target;
    this.header = header;
    // Files.createTempFile would hide the result from the user's group and from other users.
    stage = target.resolveSibling(".strum-" + UUID.randomUUID() + ".partial");
    stage.toFile().deleteOnExit();
    stream = new FileOutputStream(stage.toFile());
  }

  @Override
  public OutputStream stream() {
    return stream;
  }

  @Override
  public void commit() throws IOException {
    stream.close();
    // A move first looks for its target, and would replace one that came just after that.
    Lock turn = AppendedFile.turnAt(target);
    turn.lock();
    try {
      Files.move(stage, target);
    } catch (FileAlreadyExistsException e) {
      appendToTarget();
    } finally {
      turn.unlock();
    }
  }

  @Override
  public void close() throws IOException {
    stream.close();
    Files.deleteIfExists(stage);
  }

  /** Ctrl-C waits for the copy: the process lives until its shutdown hooks have ended. */
  private void appendToTarget() throws IOException {
    CompletableFuture<Boolean> ended = new CompletableFuture<>();
    Thread hook = new Thread(ended::join);
    unlessExiting(() -> Runtime.getRuntime().addShutdownHook(hook));
    try (AppendedFile file = AppendedFile.open(target, header)) {
      file.allOrNothing(() -> Files.copy(stage, file));
    } finally {
      ended.complete(true);
      unlessExiting(() -> Runtime.getRuntime().removeShutdownHook(hook));
    }
  }

  private static void unlessExiting(Runnable changeOfHooks) {
    try {
      changeOfHooks.run();
    } catch (IllegalStateException exiting) {
      // A node goes on serving while it hands over its work.
    }
  }
}
