package dev.strum.benchmarks.ring;

import com.google.common.base.CharMatcher;
import dev.strum.client.Token;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** A real node, started through the launcher, which gives its process over to Java. */
public record NodeProcess(Process process, String address, double readySeconds) {
  private static final Duration POLL_PERIOD = Duration.ofMillis(200);
  private static final Duration REPAIR_LIMIT = Duration.ofMinutes(2);
  private static final Pattern TOLERANT = Pattern.compile("\"tolerates_failure\"\\s*:\\s*true");

  /** Starts a node on a free port, and waits until it says that it is ready. */
  public static NodeProcess start(Path launcher, Path data, List<String> options)
      throws IOException {
    String address = Servers.freeAddress();
    long startNanos = System.nanoTime();
    Process process = Servers.launch(command(launcher, data, address, options));
    Servers.awaitReady(process, "the node in " + data);
    return new NodeProcess(process, address, (double) (System.nanoTime() - startNanos) / 1e9);
  }

  public static ProcessBuilder command(
      Path launcher, Path data, String address, List<String> options) {
    String port = address.substring(address.indexOf(':') + 1);
    List<String> command = new ArrayList<>(List.of(launcher.toString(), "node"));
    command.addAll(List.of("--data", data.toString(), "--port", port));
    if (!options.contains("--mqtt-port")) {
      command.addAll(List.of("--mqtt-port", "0"));
    }
    command.addAll(options);
    return new ProcessBuilder(command);
  }

  /** Waits until the node at this address says that its ring could lose any one node. */
  public static void awaitTolerance(String address, Optional<Token> token)
      throws IOException, InterruptedException {
    HttpClient.Builder settings = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1);
    String scheme = token.isPresent() ? "https://" : "http://";
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create(scheme + address + "/v1/status"));
    if (token.isPresent()) {
      settings.sslContext(token.get().trust().context());
      request.header("Authorization", token.get().authorization());
    }
    HttpClient client = settings.build();
    HttpRequest status = request.build();
    long deadlineNanos = System.nanoTime() + REPAIR_LIMIT.toNanos();
    while (!TOLERANT.matcher(client.send(status, BodyHandlers.ofString()).body()).find()) {
      if (System.nanoTime() > deadlineNanos) {
        throw new IOException("the ring did not repair itself");
      }
      Thread.sleep(POLL_PERIOD.toMillis());
    }
  }

  /** Sends a signal, such as STOP or CONT. */
  public void signal(String name) throws IOException, InterruptedException {
    Servers.signal(process, name);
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
}
