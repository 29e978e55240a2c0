package dev.strum.benchmarks.suite;

import com.google.common.io.MoreFiles;
import com.google.common.io.RecursiveDeleteOption;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;

/** A folder for generated input. */
final class Scratch {
  private Scratch() {}

  /** A new folder, which goes when this process does, along with any process still using it. */
  static Path create() throws IOException {
    Path parent = Files.createDirectories(Suites.root().resolve("benchmarks/target"));
    Path folder = Files.createTempDirectory(parent, "scratch").toAbsolutePath();
    Runtime.getRuntime().addShutdownHook(new Thread(() -> remove(folder)));
    return folder;
  }

  /** Ends every process that this one has started, and deletes a folder. */
  static synchronized void remove(Path folder) {
    for (ProcessHandle child : ProcessHandle.current().children().toList()) {
      child.destroyForcibly();
      child.onExit().join();
    }
    try {
      MoreFiles.deleteRecursively(folder, RecursiveDeleteOption.ALLOW_INSECURE);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
