package dev.strum.benchmarks.faults;

import static com.google.common.base.Preconditions.checkState;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;

/**
 * Linux namespaces for this program's network, mounts and processes. Nothing in them reaches the
 * machine's own, and the kernel removes it all when the program ends, however it does.
 */
public final class Sandbox {
  private static final String MARK = "benchmark.sandboxed";

  private Sandbox() {}

  /**
   * Starts this program again with the same arguments, in new namespaces, where this call does the
   * work. Gives its exit status.
   */
  public static int run(Callable<Integer> work) throws Exception {
    if (isInside()) {
      // Named network namespaces live in the first, and libfaketime's semaphores in the second.
      for (String shared : List.of("/run", "/dev/shm")) {
        Commands.run("mount", "--no-mtab", "--types", "tmpfs", "private", shared);
      }
      Commands.ip("link set lo up");
      return work.call();
    }
    List<String> command = new ArrayList<>();
    command.addAll(List.of("setpriv", "--pdeathsig", "KILL", "unshare", "--map-root-user"));
    command.addAll(List.of("--net", "--mount", "--pid", "--mount-proc", "--kill-child"));
    command.add(ProcessHandle.current().info().command().orElseThrow());
    // The program there is a light load, and should leave the cores to what it measures.
    command.addAll(List.of("-D" + MARK + "=true", "-XX:-UsePerfData", "-XX:TieredStopAtLevel=1"));
    // ProcessHandle gives no arguments once they pass a page, as a class path does.
    Splitter.on('\0')
        .omitEmptyStrings()
        .splitToStream(Files.readString(Path.of("/proc/self/cmdline")))
        .skip(1)
        .forEach(command::add);
    return new ProcessBuilder(command).inheritIO().start().waitFor();
  }

  /** Puts a private copy of a folder in its place, so that nothing outside can change it. */
  public static void freeze(Path folder) throws IOException, InterruptedException {
    checkInside();
    Path copy = Files.createTempDirectory(Path.of("/run"), "frozen");
    Commands.run(
        "cp",
        "--recursive",
        "--dereference",
        "--preserve=timestamps",
        "--no-target-directory",
        folder,
        copy);
    Commands.run("mount", "--bind", copy, folder);
  }

  /** Must precede any change to routes or mounts. */
  static void checkInside() {
    checkState(isInside(), "this would change the machine's own network or mounts");
  }

  private static boolean isInside() {
    return Boolean.getBoolean(MARK) && ProcessHandle.current().pid() == 1;
  }
}
