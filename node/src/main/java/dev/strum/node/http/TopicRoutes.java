package dev.strum.node.http;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.node.door.Intake;
import dev.strum.node.topic.NamedSubscriptions;
import dev.strum.node.topic.Push;
import dev.strum.node.topic.Selection;
import dev.strum.node.topic.Switchboard;
import dev.strum.node.websocket.Fields;
import dev.strum.node.websocket.TopicJson;
import dev.strum.pubsub.Event;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.net.URLDecoder;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Publishing and subscribing over HTTP. */
public record TopicRoutes(Switchboard board, Intake intake) {
  private static final String TOPICS = "/v1/topics";
  private static final String SUBSCRIPTION = "/v1/subscriptions/:name";
  private static final Body.Limit MESSAGE_LIMIT =
      new Body.Limit(Event.MAX_BYTES, "send it as several messages");
  private static final Body.Limit BATCH_LIMIT =
      new Body.Limit(Intake.MAX_REQUEST_BYTES, "send it in parts");
  private static final Body.Limit SELECTION_LIMIT =
      new Body.Limit(1 << 20, "it holds only a filter and a condition");

  public void addTo(Router router) {
    router.post("/v1/messages").handler(Answers.withJson(this::publishAll));
    router.post(TOPICS + "/*").handler(Answers.withJson(this::publish));
    router.get(TOPICS + "/*").handler(this::subscribe);
    router.get("/v1/subscriptions").handler(Answers.withJson(this::list));
    router.put(SUBSCRIPTION).handler(Answers.withJson(this::create));
    router.post(SUBSCRIPTION + "/pull").handler(Answers.withJson(this::pull));
    router.delete(SUBSCRIPTION).handler(Answers.withJson(this::delete));
  }

  private Future<JsonObject> publish(RoutingContext request) {
    String topic = topicOf(request);
    long qos = number(request, "qos").orElse((long) Switchboard.DEFAULT_QOS);
    boolean retain = Api.flag(request, "retain");
    return Body.process(
        request,
        MESSAGE_LIMIT,
        intake,
        payload -> published(request, List.of(Switchboard.event(topic, payload, qos, retain))));
  }

  private Future<JsonObject> publishAll(RoutingContext request) {
    return Body.process(request, BATCH_LIMIT, intake, lines -> published(request, eventsOf(lines)));
  }

  private CompletableFuture<JsonObject> published(RoutingContext request, List<Event> events) {
    return board
        .publish(Sentry.rightsOf(request), events)
        .thenApply(done -> JsonObject.of("published", events.size()));
  }

  private void subscribe(RoutingContext request) {
    var terms =
        new Push.Terms(
            new Selection(topicOf(request), text(request, "where")),
            text(request, "group"),
            Api.flag(request, "lossy"),
            !Api.flag(request, "skip_retained"));
    long count = number(request, "count").orElse(Long.MAX_VALUE);
    if (count < 1) {
      throw fault("'count' must be 1 or more");
    }
    new MessageLines(request, count).follow(board, terms);
  }

  private Future<JsonObject> list(RoutingContext request) {
    return Answers.onThreadOf(request, named(request).names())
        .map(names -> JsonObject.of("names", new JsonArray(names)));
  }

  private Future<JsonObject> create(RoutingContext request) {
    String name = request.pathParam("name");
    return Body.process(
        request,
        SELECTION_LIMIT,
        intake,
        body ->
            named(request)
                .create(name, TopicJson.selection(Fields.parse(Body.textOf(body))))
                .thenApply(existed -> JsonObject.of("existed", existed)));
  }

  private Future<JsonObject> pull(RoutingContext request) {
    long max = number(request, "max").orElse((long) NamedSubscriptions.DEFAULT_PULL_MESSAGES);
    return Answers.onThreadOf(
            request, named(request).pull(request.pathParam("name"), number(request, "ack"), max))
        .map(TopicJson::of);
  }

  private Future<JsonObject> delete(RoutingContext request) {
    String name = request.pathParam("name");
    return Answers.onThreadOf(request, named(request).delete(name))
        .compose(
            existed ->
                existed
                    ? Future.succeededFuture(new JsonObject())
                    : Future.failedFuture(NamedSubscriptions.unknown(name)));
  }

  private NamedSubscriptions.Shelf named(RoutingContext request) {
    return board.named(Sentry.rightsOf(request));
  }

  private static List<Event> eventsOf(ByteString body) {
    List<Event> events = new ArrayList<>();
    Iterator<String> lines = Body.textOf(body).lines().iterator();
    for (int number = 1; lines.hasNext(); number++) {
      String line = lines.next();
      try {
        if (!line.isBlank()) {
          events.add(TopicJson.event(Fields.parse(line)));
          Switchboard.checkBatch(events.size());
        }
      } catch (UserException fault) {
        throw new UserException(fault.category(), "line " + number + ": " + fault.getMessage());
      }
    }
    return events;
  }

  /**
   * From the path as it was sent, since a topic may have empty levels and dots, and + is itself.
   */
  private static String topicOf(RoutingContext request) {
    String path = request.request().path();
    if (!path.startsWith(TOPICS + "/")) {
      throw fault("the path must be " + TOPICS + "/ and then a topic");
    }
    // Vert.x gives each byte of the path as a character.
    String bytes =
        URLDecoder.decode(path.substring(TOPICS.length() + 1).replace("+", "%2B"), ISO_8859_1);
    ByteString topic = ByteString.copyFrom(bytes, ISO_8859_1);
    if (!topic.isValidUtf8()) {
      throw fault("the topic is not UTF-8");
    }
    return topic.toStringUtf8();
  }

  private static String text(RoutingContext request, String name) {
    return Objects.requireNonNullElse(request.queryParams().get(name), "");
  }

  private static Optional<Long> number(RoutingContext request, String name) {
    return Optional.ofNullable(request.queryParams().get(name))
        .map(
            text ->
                Optional.ofNullable(Longs.tryParse(text))
                    .orElseThrow(() -> fault("'%s' must be a whole number".formatted(name))));
  }

  private static UserException fault(String message) {
    return new UserException(UserException.Category.BAD_VALUE, message);
  }
}
