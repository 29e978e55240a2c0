package dev.strum.benchmarks.faults;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.time.Duration;
import java.util.Map;

/** The time of day as one node sees it, through libfaketime. Its monotonic clock is left alone. */
final class WallClock {
  private static final Path LIBRARY =
      Path.of(
          "/usr/lib",
          System.getProperty("os.arch").replace("amd64", "x86_64") + "-linux-gnu",
          "faketime/libfaketimeMT.so.1");

  private final Path file;

  WallClock(Path file) throws IOException {
    this.file = file;
    set(Duration.ZERO);
  }

  /** The variables that put a process on this clock. */
  Map<String, String> environment() throws IOException {
    if (!Files.exists(LIBRARY)) {
      throw new IOException("skewing clocks needs " + LIBRARY + ", of the package libfaketime");
    }
    return Map.of(
        "LD_PRELOAD", LIBRARY.toString(),
        "FAKETIME_TIMESTAMP_FILE", file.toString(),
        "FAKETIME_CACHE_DURATION", "1",
        "FAKETIME_DONT_FAKE_MONOTONIC", "1",
        "FAKETIME_FORCE_MONOTONIC_FIX", "0",
        "NO_FAKE_STAT", "1");
  }

  /** Takes effect within a second or two. */
  void set(Duration offset) throws IOException {
    Path next = file.resolveSibling(file.getFileName() + ".new");
    Files.writeString(next, "%+d%n".formatted(offset.toSeconds()));
    Files.move(next, file, StandardCopyOption.ATOMIC_MOVE);
  }
}
