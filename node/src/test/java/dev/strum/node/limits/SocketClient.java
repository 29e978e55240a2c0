package dev.strum.node.limits;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.WebSocket;
import java.net.http.WebSocketHandshakeException;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A client of /v1/ws, which hears only answers, errors and why it is closed. */
final class SocketClient implements WebSocket.Listener {
  private final BlockingQueue<JsonObject> answers = new LinkedBlockingQueue<>();
  private final StringBuilder parts = new StringBuilder();
  private final WebSocket wire;

  SocketClient(SmallNode node) throws Refused {
    URI address = URI.create("ws://127.0.0.1:" + node.port + "/v1/ws");
    try {
      wire = SmallNode.HTTP.newWebSocketBuilder().buildAsync(address, this).join();
    } catch (CompletionException failure) {
      if (failure.getCause() instanceof WebSocketHandshakeException refusal) {
        throw new Refused(refusal.getResponse().statusCode() + " " + refusal.getResponse().body());
      }
      throw failure;
    }
    node.keep(wire::abort);
  }

  static String request(String operation, Object... fields) {
    JsonObject request = JsonObject.of("op", operation, "id", 1);
    for (int next = 0; next < fields.length; next += 2) {
      request.put((String) fields[next], fields[next + 1]);
    }
    return request.encode();
  }

  void ask(String request) throws Exception {
    send(request, true);
    expectSuccess();
  }

  /** A node that has refused it may be gone before all is sent. */
  void send(String text, boolean isWhole) {
    wire.sendText(text, isWhole).exceptionally(closed -> wire).join();
  }

  void expectSuccess() throws Exception {
    JsonObject answer = answers.poll(SmallNode.DEADLINE.toSeconds(), TimeUnit.SECONDS);
    assertThat(answer).as("an answer").isNotNull();
    if (answer.containsKey("error")) {
      throw new Refused(answer.getString("error"));
    }
  }

  @Override
  public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean isLast) {
    parts.append(part);
    if (isLast) {
      JsonObject message = new JsonObject(parts.toString());
      parts.setLength(0);
      if (!message.getString("op").equals("message")) {
        answers.add(message);
      }
    }
    socket.request(1);
    return null;
  }

  @Override
  public CompletionStage<?> onClose(WebSocket socket, int status, String reason) {
    answers.add(JsonObject.of("error", status + " " + reason));
    return null;
  }

  @Override
  public void onError(WebSocket socket, Throwable failure) {
    answers.add(JsonObject.of("error", failure.toString()));
  }
}
