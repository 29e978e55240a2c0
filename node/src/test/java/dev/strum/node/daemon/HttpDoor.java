package dev.strum.node.daemon;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublisher;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandler;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.List;

/** A node's rows and SQL, over HTTP. */
record HttpDoor(NodeProcess node) {
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  <T> HttpResponse<T> send(
      String target, BodyPublisher body, BodyHandler<T> reader, String... headers)
      throws IOException, InterruptedException {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(URI.create("http://" + node.address() + target))
            .timeout(TestRing.DEADLINE)
            .POST(body);
    return HTTP.send((headers.length > 0 ? request.headers(headers) : request).build(), reader);
  }

  NodeProcess.Answer post(String target, BodyPublisher body, String... headers)
      throws IOException, InterruptedException {
    HttpResponse<String> response = send(target, body, BodyHandlers.ofString(), headers);
    return new NodeProcess.Answer(response.statusCode(), new JsonObject(response.body()));
  }

  /** Posts rows that must be taken, and gives the receipt. */
  JsonObject store(String stream, String type, String text)
      throws IOException, InterruptedException {
    var body = BodyPublishers.ofString(text, UTF_8);
    NodeProcess.Answer answer = post("/v1/streams/" + stream, body, "Content-Type", type);
    assertThat(answer.status()).as(answer.body().encode()).isEqualTo(200);
    return answer.body();
  }

  /** Runs a script that must succeed, as a snapshot, and gives its lines. */
  List<String> sql(String script) throws IOException, InterruptedException {
    HttpResponse<String> response =
        send("/v1/sql?snapshot=true", BodyPublishers.ofString(script), BodyHandlers.ofString());
    assertThat(response.statusCode()).as(response.body()).isEqualTo(200);
    return response.body().lines().toList();
  }
}
