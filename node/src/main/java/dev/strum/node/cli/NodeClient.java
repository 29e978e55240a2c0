package dev.strum.node.cli;

import static com.google.common.net.HttpHeaders.AUTHORIZATION;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import dev.strum.client.Breaks;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.ring.Async;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStream;
import java.io.InputStreamReader;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.URI;
import java.net.URLEncoder;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse;
import java.net.http.HttpResponse.BodyHandlers;
import java.net.http.HttpTimeoutException;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;

/** Makes a command's one request to the first node that is well. */
final class NodeClient {
  private static final Duration HEALTH_TIMEOUT = Duration.ofSeconds(3);

  /** With no other node to try, a busy one is worth waiting for. */
  private static final Duration LAST_HEALTH_TIMEOUT = Duration.ofSeconds(15);

  private static final Duration ANSWER_TIMEOUT = Duration.ofMinutes(2);

  private final HttpClient http;
  private final Optional<Token> token;
  private final List<String> addresses;
  private Duration answerTimeout = ANSWER_TIMEOUT;

  NodeClient(List<String> addresses, Optional<Token> token) {
    this.addresses = addresses;
    this.token = token;
    HttpClient.Builder client =
        HttpClient.newBuilder()
            .version(HttpClient.Version.HTTP_1_1)
            .proxy(HttpClient.Builder.NO_PROXY);
    token.ifPresent(given -> client.sslContext(given.trust().context()));
    http = client.build();
  }

  /** Sets how long an answer may take to begin. */
  NodeClient waiting(Duration timeout) {
    answerTimeout = timeout;
    return this;
  }

  /** Sends a request with no body, whose answer is one object. */
  JsonObject ask(String method, String path, Map<String, String> query)
      throws InterruptedException {
    JsonObject answer = new JsonObject();
    send(method, path, query, "", answer::mergeIn);
    return answer;
  }

  /**
   * Hands on each line of the answer. A node is chosen before the request is sent, and no other is
   * tried afterwards, since a write that got no answer may have been applied.
   */
  void send(
      String method,
      String path,
      Map<String, String> query,
      String body,
      Consumer<JsonObject> reader)
      throws InterruptedException {
    String address = choose();
    String parameters =
        query.entrySet().stream()
            .map(each -> each.getKey() + "=" + URLEncoder.encode(each.getValue(), UTF_8))
            .collect(joining("&", "?", ""));
    HttpRequest request =
        request(address, path + parameters, answerTimeout)
            .method(method, BodyPublishers.ofString(body))
            .build();
    try {
      HttpResponse<InputStream> response = http.send(request, BodyHandlers.ofInputStream());
      try (var lines = new BufferedReader(new InputStreamReader(response.body(), UTF_8))) {
        for (String line = lines.readLine(); line != null; line = lines.readLine()) {
          reader.accept(checked(response.statusCode(), line));
        }
      }
      checkSilentRefusal(response.statusCode());
    } catch (IOException lost) {
      String doubt = method.equals("GET") ? "" : "; the request may or may not take effect";
      throw failure("lost the node at " + address + ": " + describe(lost, true) + doubt);
    }
  }

  WebSocket openSocket(String path, WebSocket.Listener listener) throws InterruptedException {
    String address = choose();
    try {
      WebSocket.Builder socket = http.newWebSocketBuilder();
      token.ifPresent(given -> socket.header(AUTHORIZATION, given.authorization()));
      return socket
          .connectTimeout(LAST_HEALTH_TIMEOUT)
          .buildAsync(uri("ws", address, path), listener)
          .join();
    } catch (CompletionException refused) {
      if (refused.getCause() instanceof WebSocketHandshakeException handshake) {
        var unused =
            checked(
                handshake.getResponse().statusCode(),
                String.valueOf(handshake.getResponse().body()));
      }
      throw failure("the node at " + address + " opens no WebSocket: " + Async.describe(refused));
    }
  }

  private String choose() throws InterruptedException {
    List<String> causes = new ArrayList<>();
    for (String address : addresses) {
      try {
        boolean isLast = causes.size() == addresses.size() - 1;
        HttpRequest health =
            request(address, "/health", isLast ? LAST_HEALTH_TIMEOUT : HEALTH_TIMEOUT).build();
        int status = http.send(health, BodyHandlers.discarding()).statusCode();
        if (status == 200) {
          return address;
        }
        causes.add(address + (status == 503 ? " (not ready)" : " (HTTP status " + status + ")"));
      } catch (IOException unreachable) {
        causes.add(address + " (" + describe(unreachable, false) + ")");
      }
    }
    throw failure("no node answers at " + String.join(" or ", causes));
  }

  private HttpRequest.Builder request(String address, String target, Duration timeout) {
    HttpRequest.Builder request = HttpRequest.newBuilder(uri("http", address, target));
    token.ifPresent(given -> request.header(AUTHORIZATION, given.authorization()));
    return request.timeout(timeout);
  }

  private URI uri(String scheme, String address, String target) {
    return URI.create(scheme + (token.isPresent() ? "s" : "") + "://" + address + target);
  }

  private static JsonObject checked(int status, String line) {
    JsonObject answer;
    try {
      answer = new JsonObject(line);
    } catch (DecodeException notJson) {
      throw failure("what answered, with HTTP status " + status + ", is not a Strum node");
    }
    String error = answer.getString("error");
    if (error == null) {
      return answer;
    }
    throw status / 100 == 4
        ? new UserException(UserException.Category.BAD_VALUE, error)
        : failure(error);
  }

  /** The server turns some requests away before Strum sees them, and then gives no cause. */
  private static void checkSilentRefusal(int status) {
    if (status != HttpURLConnection.HTTP_OK) {
      throw failure("the request was refused with HTTP status " + status);
    }
  }

  private String describe(IOException failure, boolean wasAnswered) {
    return failure instanceof HttpTimeoutException
        ? "timed out"
        : Breaks.describe(failure, token.isPresent(), wasAnswered);
  }

  static UncheckedIOException failure(String message) {
    return new UncheckedIOException(Terminal.printable(message), new IOException(message));
  }
}
