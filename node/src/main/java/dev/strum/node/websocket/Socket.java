package dev.strum.node.websocket;

import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Failures;
import io.vertx.core.Context;
import io.vertx.core.Future;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.json.JsonObject;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * One client's WebSocket, on which each message is a JSON object with an {@code op}. A request with
 * an {@code id} is answered by {@code ok} or {@code error} with that id, and one without only if it
 * fails. Use it on its {@link #context}.
 */
public final class Socket {
  private static final int MAX_OPEN_REQUESTS = 1024;
  private static final int MAX_OPEN_CHARACTERS = 8 << 20;
  static final short POLICY_VIOLATION = 1008;
  private static final short MESSAGE_TOO_BIG = 1009;

  private final Context context;
  private final ServerWebSocket wire;
  private final Rights rights;
  private final Map<String, Service> services;
  private final Map<Service, Service.Client> clients = new LinkedHashMap<>();
  private int openRequests;
  private long openCharacters;
  private boolean paused;
  private boolean closed;

  Socket(Context context, ServerWebSocket wire, Rights rights, Map<String, Service> services) {
    this.context = context;
    this.wire = wire;
    this.rights = rights;
    this.services = services;
  }

  public Rights rights() {
    return rights;
  }

  public Context context() {
    return context;
  }

  /**
   * Completes once the message has left this node, or never will. What is sent meanwhile is held in
   * memory, so the caller must bound it.
   */
  public Future<Void> send(JsonObject message) {
    return closed
        ? Future.succeededFuture()
        : wire.writeTextMessage(message.encode()).otherwiseEmpty();
  }

  /** Whether the client has yet to read what was sent a while ago. */
  public boolean isBehind() {
    return !closed && wire.writeQueueFull();
  }

  /** Tells the client why, and hangs up. */
  public void close(String reason) {
    close(POLICY_VIOLATION, reason);
  }

  void start() {
    wire.textMessageHandler(this::onRequest)
        .binaryMessageHandler(bytes -> close("send requests as text messages"))
        .closeHandler(unused -> onClosed())
        .exceptionHandler(
            failure -> {
              // Vert.x reports a message that is too long in this way, and then reads on.
              if (failure instanceof IllegalStateException) {
                close(
                    MESSAGE_TOO_BIG,
                    "a message is over the limit of %d MiB"
                        .formatted(Sockets.MAX_MESSAGE_BYTES >> 20));
              }
            });
  }

  private void close(short status, String reason) {
    send(JsonObject.of("op", "error", "error", reason));
    onClosed();
    wire.close(status);
  }

  private void onRequest(String text) {
    if (closed) {
      return;
    }
    Object id = null;
    CompletableFuture<JsonObject> answer;
    try {
      Fields request = Fields.parse(text);
      id = request.json().getValue("id");
      String operation = request.text("op");
      answer = clientFor(operation).handle(operation, request);
    } catch (RuntimeException failure) {
      answer = CompletableFuture.failedFuture(failure);
    }
    reply(id, answer, text.length());
  }

  private Service.Client clientFor(String operation) {
    Service service = services.get(operation);
    if (service == null) {
      throw new UserException(
          UserException.Category.UNKNOWN_NAME,
          "'op' must be one of " + String.join(", ", services.keySet()));
    }
    return clients.computeIfAbsent(service, first -> first.open(this));
  }

  private void reply(@Nullable Object id, CompletableFuture<JsonObject> answer, int characters) {
    count(1, characters);
    Future.fromCompletionStage(answer, context)
        .transform(
            outcome -> {
              if (outcome.succeeded() && id == null) {
                return Future.succeededFuture();
              }
              JsonObject reply = JsonObject.of("op", outcome.succeeded() ? "ok" : "error");
              if (id != null) {
                reply.put("id", id);
              }
              return send(
                  outcome.succeeded()
                      ? reply.mergeIn(outcome.result())
                      : reply.put("error", Failures.describe(outcome.cause()).getMessage()));
            })
        .onComplete(sent -> count(-1, -characters));
  }

  /** Stops reading while too much is unanswered, or its answers unread. */
  private void count(int requests, int characters) {
    openRequests += requests;
    openCharacters += characters;
    boolean full = openRequests >= MAX_OPEN_REQUESTS || openCharacters >= MAX_OPEN_CHARACTERS;
    if (full != paused) {
      paused = full;
      if (full) {
        wire.pause();
      } else {
        wire.resume();
      }
    }
  }

  private void onClosed() {
    if (!closed) {
      closed = true;
      clients.values().forEach(Service.Client::close);
    }
  }
}
