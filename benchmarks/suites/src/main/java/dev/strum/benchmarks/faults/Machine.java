package dev.strum.benchmarks.faults;

import static java.util.Objects.requireNonNull;

import dev.strum.benchmarks.ring.Servers;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** The place of one node: an address, a disk and a clock, and the process while it runs. */
final class Machine {
  static final int PORT = 7400;
  static final int MQTT_PORT = 1883;

  private static final Duration STOP_LIMIT = Duration.ofMinutes(1);

  final Disk disk;
  final WallClock clock;

  private final String name;
  private final String host;
  private final Cluster.Setup setup;
  private @Nullable Process process;

  Machine(int number, Network network, Cluster.Setup setup)
      throws IOException, InterruptedException {
    name = "n" + number;
    host = network.plugIn(name, number);
    this.setup = setup;
    disk = new Disk(Path.of("/run", name));
    clock = new WallClock(Path.of("/run", name + ".clock"));
    Files.deleteIfExists(log());
  }

  String name() {
    return name;
  }

  String host() {
    return host;
  }

  String address() {
    return host() + ":" + PORT;
  }

  /** What all of its processes have printed. */
  Path log() {
    return setup.logs().resolve(name + ".log");
  }

  int countInLog(String text) throws IOException {
    return (int) Files.readAllLines(log()).stream().filter(line -> line.contains(text)).count();
  }

  /** Starts a node, and does not wait for it. */
  void launch(List<String> options) throws IOException {
    List<String> command = new ArrayList<>(Network.enter(name));
    command.addAll(List.of(setup.launcher().toString(), "node", "--name", name));
    command.addAll(List.of("--data", disk.folder().toString()));
    command.addAll(List.of("--bind", host, "--port", "" + PORT, "--mqtt-port", "" + MQTT_PORT));
    command.addAll(options);
    var builder = new ProcessBuilder(command).redirectError(Redirect.appendTo(log().toFile()));
    builder
        .environment()
        .merge(
            "STRUM_JAVA_OPTIONS",
            String.join(" ", setup.javaOptions()),
            (users, ours) -> ours + " " + users);
    if (setup.skewsClocks()) {
      builder.environment().putAll(clock.environment());
    }
    process = builder.start();
  }

  void awaitReady() throws IOException {
    Servers.awaitReady(process(), name);
  }

  void restart() throws IOException {
    launch(List.of());
    awaitReady();
  }

  /** Whether its process has ended although it was not told to. */
  boolean hasCrashed() {
    return process != null && !process.isAlive();
  }

  long pid() {
    return process().pid();
  }

  void kill() throws InterruptedException {
    process().destroyForcibly().waitFor();
    process = null;
  }

  /** Sends a signal, such as STOP or CONT. */
  void signal(String signal) throws IOException, InterruptedException {
    Servers.signal(process(), signal);
  }

  /** For a node that has been told to stop. */
  void awaitCleanExit() throws InterruptedException {
    if (!process().waitFor(STOP_LIMIT.toSeconds(), TimeUnit.SECONDS)) {
      throw new Violation(name + " did not stop");
    }
    if (process().exitValue() != 0) {
      throw new Violation(name + " stopped with the status " + process().exitValue());
    }
    process = null;
  }

  @Override
  public String toString() {
    return name;
  }

  private Process process() {
    return requireNonNull(process);
  }
}
