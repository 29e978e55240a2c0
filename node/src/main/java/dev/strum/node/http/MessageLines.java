package dev.strum.node.http;

import dev.strum.node.door.Failures;
import dev.strum.node.topic.Push;
import dev.strum.node.topic.Switchboard;
import dev.strum.node.websocket.TopicJson;
import dev.strum.pubsub.Event;
import io.vertx.core.Future;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.util.List;

/** One {@code GET /v1/topics/FILTER}. Its status says that it is ready, and its lines follow. */
final class MessageLines implements Push.Client {
  private final RoutingContext request;
  private final HttpServerResponse response;
  private long remaining;

  /** Takes how many messages to give before the answer ends. */
  MessageLines(RoutingContext request, long count) {
    this.request = request;
    response = request.response();
    remaining = count;
  }

  void follow(Switchboard board, Push.Terms terms) {
    Push push =
        board.subscribe(
            Sentry.rightsOf(request), request.vertx().getOrCreateContext(), terms, this);
    request.addEndHandler(endedOrClosed -> push.close());
  }

  @Override
  public void ready() {
    response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, "application/x-ndjson");
    response.writeHead();
  }

  @Override
  public Future<Void> send(List<Event> events, boolean areRetained, long dropped) {
    Buffer lines = Buffer.buffer();
    for (Event event : events.subList(0, (int) Math.min(events.size(), remaining))) {
      lines.appendBuffer(TopicJson.with(new JsonObject(), event, areRetained).toBuffer());
      lines.appendByte((byte) '\n');
      remaining--;
    }
    if (dropped > 0) {
      lines.appendString(JsonObject.of("dropped", dropped) + "\n");
    }
    return (remaining == 0 ? response.end(lines) : response.write(lines)).otherwiseEmpty();
  }

  @Override
  public void fail(Throwable cause) {
    if (response.headWritten()) {
      Answers.breakOff(response, Failures.describe(cause));
    } else {
      Answers.refuse(request, cause, Answers::statusOf);
    }
  }
}
