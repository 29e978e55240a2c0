package dev.strum.benchmarks.ring;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Kills or pauses a real node, and times the catalog's recovery as other nodes' clients see it. */
public final class FailoverTrial {
  /** Enough that every arc has some. */
  private static final int KEYS = 64;

  /** For the leads to return to their places, and the arcs to fall idle. */
  private static final Duration REST = Duration.ofSeconds(5);

  /** Seconds from the fault until every arc has taken writes, and a watch has shown them all. */
  public record Outage(double answerSeconds, double watchSeconds) {}

  /** The repair is timed from the kill too. */
  public record Recovery(Outage outage, double repairSeconds) {}

  private interface Fault {
    void strike() throws IOException, InterruptedException;
  }

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final NodeProcess witness;
  private final NodeProcess watcher;
  private long struckNanos;

  public FailoverTrial(NodeProcess witness, NodeProcess watcher) {
    this.witness = witness;
    this.watcher = watcher;
  }

  public Recovery kill(NodeProcess victim) throws IOException, InterruptedException {
    Outage outage = time(() -> victim.process().destroyForcibly().waitFor());
    NodeProcess.awaitTolerance(witness.address(), Optional.empty());
    return new Recovery(outage, secondsSince(struckNanos));
  }

  public Outage pause(NodeProcess victim) throws IOException, InterruptedException {
    try {
      return time(() -> victim.signal("STOP"));
    } finally {
      victim.signal("CONT");
    }
  }

  private Outage time(Fault fault) throws IOException, InterruptedException {
    NodeProcess.awaitTolerance(witness.address(), Optional.empty());
    writeEveryArc("before");
    URI changes = URI.create("http://" + watcher.address() + "/v1/catalog/changes?namespace=user");
    try (Stream<String> lines =
        client.send(HttpRequest.newBuilder(changes).build(), BodyHandlers.ofLines()).body()) {
      Thread.sleep(REST.toMillis());
      struckNanos = System.nanoTime();
      fault.strike();
      writeEveryArc("after");
      double answerSeconds = secondsSince(struckNanos);
      if (lines.filter(line -> line.contains("after")).limit(KEYS).count() < KEYS) {
        throw new IOException("the watch ended");
      }
      return new Outage(answerSeconds, secondsSince(struckNanos));
    }
  }

  private void writeEveryArc(String value) throws IOException {
    List<CompletableFuture<HttpResponse<String>>> answers =
        IntStream.range(0, KEYS)
            .mapToObj(key -> request("/v1/catalog/entry?namespace=user&name=key-" + key))
            .map(request -> request.PUT(BodyPublishers.ofString(value)).build())
            .map(request -> client.sendAsync(request, BodyHandlers.ofString()))
            .toList();
    for (CompletableFuture<HttpResponse<String>> answer : answers) {
      if (answer.join().statusCode() != 200) {
        throw new IOException("a write failed: " + answer.join().body());
      }
    }
  }

  private HttpRequest.Builder request(String path) {
    return HttpRequest.newBuilder(URI.create("http://" + witness.address() + path));
  }

  private static double secondsSince(long nanos) {
    return (double) (System.nanoTime() - nanos) / 1e9;
  }
}
