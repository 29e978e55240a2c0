package dev.strum.node.websocket;

import dev.strum.columns.UserException;
import dev.strum.node.door.Failures;
import dev.strum.node.topic.NamedSubscriptions;
import dev.strum.node.topic.Push;
import dev.strum.node.topic.Switchboard;
import dev.strum.pubsub.Event;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;

/** Publishing and subscribing by WebSocket. */
public record TopicService(Switchboard board) implements Service {
  private static final int MAX_SUBSCRIPTIONS = 1000;
  private static final int MAX_OPEN_PULLS = 16;

  @Override
  public Set<String> operations() {
    return Set.of("publish", "subscribe", "unsubscribe", "pull", "subscriptions");
  }

  @Override
  public Client open(Socket socket) {
    return new Session(board, socket);
  }

  private static final class Session implements Client {
    private final Switchboard board;
    private final Socket socket;
    private final Map<Long, Live> pushes = new HashMap<>();
    private final Semaphore pulls = new Semaphore(MAX_OPEN_PULLS);
    private long lastNumber;

    private record Live(Push push, Notifier notifier) {
      /** The request that began it is answered, even if it was not yet ready. */
      void end() {
        push.close();
        notifier.ready();
      }
    }

    Session(Switchboard board, Socket socket) {
      this.board = board;
      this.socket = socket;
    }

    @Override
    public CompletableFuture<JsonObject> handle(String operation, Fields request) {
      Optional<String> name = request.optionalText("name");
      return switch (operation) {
        case "publish" ->
            board
                .publish(socket.rights(), List.of(TopicJson.event(request)))
                .thenApply(done -> new JsonObject());
        case "subscribe" ->
            name.isPresent()
                ? existed(
                    board.named(socket.rights()).create(name.get(), TopicJson.selection(request)))
                : subscribe(request);
        case "unsubscribe" ->
            existed(
                name.isPresent()
                    ? board.named(socket.rights()).delete(name.get())
                    : unsubscribe(request));
        case "pull" -> pull(request);
        default ->
            board
                .named(socket.rights())
                .names()
                .thenApply(names -> JsonObject.of("names", new JsonArray(names)));
      };
    }

    @Override
    public void close() {
      pushes.values().forEach(Live::end);
    }

    private CompletableFuture<JsonObject> subscribe(Fields request) {
      if (pushes.size() == MAX_SUBSCRIPTIONS) {
        throw tooMany(MAX_SUBSCRIPTIONS + " subscriptions");
      }
      var terms =
          new Push.Terms(
              TopicJson.selection(request),
              request.optionalText("group").orElse(""),
              request.flag("lossy").orElse(false),
              !request.flag("skip_retained").orElse(false));
      Notifier notifier = new Notifier(++lastNumber);
      Push push = board.subscribe(socket.rights(), socket.context(), terms, notifier);
      pushes.put(notifier.number, new Live(push, notifier));
      return notifier.answer;
    }

    private CompletableFuture<Boolean> unsubscribe(Fields request) {
      long number =
          request
              .integer("subscription")
              .orElseThrow(
                  () ->
                      new UserException(
                          UserException.Category.BAD_VALUE, "give a 'subscription' or a 'name'"));
      Optional<Live> live = Optional.ofNullable(pushes.remove(number));
      live.ifPresent(Live::end);
      return CompletableFuture.completedFuture(live.isPresent());
    }

    private CompletableFuture<JsonObject> pull(Fields request) {
      String name = request.text("name");
      Optional<Long> ack = request.integer("ack");
      long max = request.integer("max").orElse((long) NamedSubscriptions.DEFAULT_PULL_MESSAGES);
      if (socket.isBehind() || !pulls.tryAcquire()) {
        throw tooMany(MAX_OPEN_PULLS + " pulls open, and none while answers are unread,");
      }
      return CompletableFuture.completedFuture(name)
          .thenCompose(same -> board.named(socket.rights()).pull(name, ack, max))
          .whenComplete((page, failure) -> pulls.release())
          .thenApply(TopicJson::of);
    }

    private static CompletableFuture<JsonObject> existed(CompletableFuture<Boolean> change) {
      return change.thenApply(existed -> JsonObject.of("existed", existed));
    }

    private static UserException tooMany(String limit) {
      return new UserException(
          UserException.Category.LIMIT_EXCEEDED, "a socket may have " + limit + " at most");
    }

    private final class Notifier implements Push.Client {
      private final long number;
      private final CompletableFuture<JsonObject> answer = new CompletableFuture<>();

      Notifier(long number) {
        this.number = number;
      }

      @Override
      public void ready() {
        answer.complete(JsonObject.of("subscription", number));
      }

      @Override
      public Future<Void> send(List<Event> events, boolean areRetained, long dropped) {
        Future<Void> last = Future.succeededFuture();
        for (Event event : events) {
          last = socket.send(TopicJson.with(notice("message"), event, areRetained));
        }
        return dropped == 0 ? last : socket.send(notice("dropped").put("dropped", dropped));
      }

      @Override
      public void fail(Throwable cause) {
        pushes.remove(number);
        if (!answer.completeExceptionally(cause)) {
          socket.send(notice("error").put("error", Failures.describe(cause).getMessage()));
        }
      }

      private JsonObject notice(String operation) {
        return JsonObject.of("op", operation, "subscription", number);
      }
    }
  }
}
