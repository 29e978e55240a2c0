package dev.strum.node.http;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Conversation;
import dev.strum.node.door.Intake;
import dev.strum.node.door.Sessions;
import dev.strum.proto.api.Failure;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import io.vertx.core.Future;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;

/** One {@code POST /v1/sql}: a session of one script, whose rows are the answer. */
final class SqlRoute {
  /**
   * The status waits for the first row, so that an error can still set it. But a query that follows
   * a quiet stream may have none for hours, and its client should learn that it is running.
   */
  private static final Duration STATUS_DELAY = Duration.ofSeconds(1);

  private static final Body.Limit LIMIT =
      new Body.Limit(Sessions.MAX_SCRIPT_BYTES, "post rows to /v1/streams/NAME instead");

  private final Vertx vertx;
  private final HttpServerResponse response;
  private final Rights rights;
  private final boolean snapshot;
  private final ResultText body;

  private SqlRoute(RoutingContext request, boolean snapshot) {
    vertx = request.vertx();
    response = request.response();
    rights = Sentry.rightsOf(request);
    this.snapshot = snapshot;
    body = new ResultText(request.parsedHeaders().accept());
  }

  static void serve(RoutingContext request, Sessions sessions, Intake intake) {
    SqlRoute route = new SqlRoute(request, Api.flag(request, "snapshot"));
    Future.succeededFuture()
        .compose(unused -> Body.whole(request, LIMIT, intake))
        .compose(text -> route.run(text, sessions))
        .onFailure(failure -> Answers.refuse(request, failure, category -> 400));
  }

  private Future<Void> run(ByteString text, Sessions sessions) {
    if (!text.isValidUtf8()) {
      throw new UserException(UserException.Category.BAD_FILE, "the body is not SQL in UTF-8");
    }
    if (response.closed()) {
      return Future.succeededFuture();
    }
    Conversation conversation = sessions.open(rights, vertx.getOrCreateContext(), this::write);
    response.closeHandler(unused -> conversation.close());
    var script = SqlRequest.Script.newBuilder().setTextBytes(text).setSnapshot(snapshot);
    return conversation
        .run(script.setEncoding(body.encoding()).setOrigin("request").build())
        .otherwiseEmpty()
        .andThen(over -> conversation.close());
  }

  private Future<Void> write(SqlResponse part) {
    if (response.closed()) {
      return Future.succeededFuture();
    }
    if (part.hasResult() && !snapshot) {
      vertx.setTimer(STATUS_DELAY.toMillis(), unused -> begin());
    }
    return switch (part.getResponseCase()) {
      case ROWS -> begin().write(body.rows(part.getRows()));
      case PLAN -> begin().write(body.plan(part.getPlan()));
      case DONE ->
          part.getDone().hasFailure() ? fail(part.getDone().getFailure()) : begin().end(body.end());
      default -> Future.succeededFuture();
    };
  }

  private HttpServerResponse begin() {
    if (!response.headWritten() && !response.closed()) {
      response.setChunked(true).putHeader(HttpHeaders.CONTENT_TYPE, body.contentType());
      response.writeHead();
    }
    return response;
  }

  private Future<Void> fail(Failure failure) {
    if (!response.headWritten()) {
      Answers.error(response, failure, category -> 400);
      return Future.succeededFuture();
    }
    return Answers.breakOff(response, failure);
  }
}
