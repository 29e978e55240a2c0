package dev.strum.benchmarks.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.util.Arrays;
import java.util.List;

/** Runs the system's programs. */
final class Commands {
  private Commands() {}

  /** Gives what it printed, and fails with that unless it exits with 0. */
  static String run(Object... words) throws IOException, InterruptedException {
    List<String> command = Arrays.stream(words).map(Object::toString).toList();
    Process process = new ProcessBuilder(command).redirectErrorStream(true).start();
    String output = new String(process.getInputStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(String.join(" ", command) + " failed: " + output.strip());
    }
    return output;
  }

  /** Takes words with spaces between them. */
  static void ip(String arguments) throws IOException, InterruptedException {
    run(Splitter.on(' ').splitToStream("ip " + arguments).toArray());
  }
}
