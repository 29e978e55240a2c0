package dev.strum.node.topic;

import static org.assertj.core.api.Assertions.assertThat;

import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.WebSocket;
import java.nio.ByteBuffer;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.TimeUnit;

/** A client of /v1/ws, on the JDK's own WebSocket. */
final class JsonSocket implements WebSocket.Listener, AutoCloseable {
  private final BlockingQueue<JsonObject> received = new LinkedBlockingQueue<>();
  private final StringBuilder parts = new StringBuilder();
  private final WebSocket wire;
  private volatile boolean isReading = true;

  JsonSocket(HttpClient http, String address) {
    wire =
        http.newWebSocketBuilder()
            .buildAsync(URI.create("ws://" + address + "/v1/ws"), this)
            .join();
  }

  /** Sends JSON that is written with single quotes, and gives the next message. */
  JsonObject ask(String request) throws InterruptedException {
    send(request);
    return next();
  }

  void send(String request) {
    wire.sendText(request.replace('\'', '"'), true).join();
  }

  JsonObject next() throws InterruptedException {
    JsonObject message = received.poll(90, TimeUnit.SECONDS);
    assertThat(message).isNotNull();
    return message;
  }

  @Override
  public CompletionStage<?> onText(WebSocket socket, CharSequence part, boolean isLast) {
    parts.append(part);
    if (isLast) {
      received.add(new JsonObject(parts.toString()));
      parts.setLength(0);
    }
    if (isReading) {
      socket.request(1);
    }
    return null;
  }

  void setReading(boolean reads) {
    isReading = reads;
    if (reads) {
      wire.request(1);
    }
  }

  void ping() {
    wire.sendPing(ByteBuffer.allocate(0)).join();
  }

  @Override
  public void close() {
    wire.abort();
  }
}
