package dev.strum.benchmarks.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.CharMatcher;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** A real node, started through the launcher, which gives its process over to Java. */
public record NodeProcess(Process process, String address, double readySeconds) {
  private static final int START_LIMIT_SECONDS = 60;

  /** Starts a node on a free port, and waits until it says that it is ready. */
  public static NodeProcess start(Path launcher, Path data, List<String> options)
      throws IOException {
    String port = Integer.toString(freePort());
    List<String> command = new ArrayList<>(List.of(launcher.toString(), "node"));
    command.addAll(List.of("--data", data.toString(), "--port", port, "--mqtt-port", "0"));
    command.addAll(options);
    long startNanos = System.nanoTime();
    Process process = new ProcessBuilder(command).redirectError(Redirect.INHERIT).start();
    boolean isReady =
        CompletableFuture.supplyAsync(
                () -> process.inputReader(UTF_8).lines().anyMatch(line -> line.startsWith("ready")))
            .completeOnTimeout(false, START_LIMIT_SECONDS, TimeUnit.SECONDS)
            .join();
    if (!isReady) {
      throw new IOException("the node in " + data + " did not become ready");
    }
    return new NodeProcess(
        process, "127.0.0.1:" + port, (double) (System.nanoTime() - startNanos) / 1e9);
  }

  public Duration cpuTime() {
    return process.info().totalCpuDuration().orElseThrow();
  }

  /** Only Linux tells this. */
  public double residentMegabytes() throws IOException {
    String line =
        Files.readAllLines(Path.of("/proc", Long.toString(process.pid()), "status")).stream()
            .filter(field -> field.startsWith("VmRSS:"))
            .findAny()
            .orElseThrow();
    return Double.parseDouble(CharMatcher.inRange('0', '9').retainFrom(line)) * 1024 / 1e6;
  }

  private static int freePort() throws IOException {
    try (var socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
      return socket.getLocalPort();
    }
  }
}
