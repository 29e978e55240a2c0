package dev.strum.benchmarks.ring;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/** Kills a real node, and times the catalog's recovery as another node's clients see it. */
public final class FailoverTrial {
  /** Enough that every arc has some. */
  private static final int KEYS = 64;

  /** Seconds from the kill. */
  public record Recovery(double answerSeconds, double repairSeconds) {}

  private final HttpClient client =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();
  private final NodeProcess witness;

  public FailoverTrial(NodeProcess witness) {
    this.witness = witness;
  }

  public Recovery kill(NodeProcess victim) throws IOException, InterruptedException {
    NodeProcess.awaitTolerance(witness.address());
    writeEveryArc();
    long startNanos = System.nanoTime();
    victim.process().destroyForcibly().waitFor();
    writeEveryArc();
    double answerSeconds = secondsSince(startNanos);
    NodeProcess.awaitTolerance(witness.address());
    return new Recovery(answerSeconds, secondsSince(startNanos));
  }

  private void writeEveryArc() throws IOException {
    List<CompletableFuture<HttpResponse<String>>> answers =
        IntStream.range(0, KEYS)
            .mapToObj(key -> request("/v1/catalog/entry?namespace=user&name=key-" + key))
            .map(request -> request.PUT(BodyPublishers.ofString("value")).build())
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
