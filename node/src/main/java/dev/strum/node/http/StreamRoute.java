package dev.strum.node.http;

import com.google.common.base.Ascii;
import dev.strum.columns.text.BadRow;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.stream.Producer;
import dev.strum.node.door.Deliveries;
import dev.strum.node.door.Intake;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.MIMEHeader;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** {@code POST /v1/streams/NAME}: each request is one delivery. */
record StreamRoute(Intake intake) implements Handler<RoutingContext> {
  private static final String INPUT = "request";
  private static final String KEY_HEADER = "Idempotency-Key";
  private static final Body.Limit LIMIT =
      new Body.Limit(Intake.MAX_REQUEST_BYTES, "send it in parts, or with 'strum ingest'");
  private static final Map<String, String> FORMATS =
      Map.of("text/csv", "csv", "application/json", "json", "application/x-ndjson", "json");

  /** What a request's line and headers say. */
  private record Post(
      String stream, String format, Optional<String> charset, Optional<String> idempotencyKey) {}

  @Override
  public void handle(RoutingContext request) {
    Future.succeededFuture(request)
        .map(StreamRoute::readHead)
        .compose(
            post ->
                Body.read(request, LIMIT, intake)
                    .compose(
                        body ->
                            Answers.onThreadOf(
                                request, store(post, body, Sentry.rightsOf(request)))))
        .onComplete(
            answer -> Answers.json(request.response(), 200, answer),
            failure -> Answers.refuse(request, failure, Answers::statusOf));
  }

  private static Post readHead(RoutingContext request) {
    Sentry.rightsOf(request)
        .require(Grant.Action.INGEST, Grant.Kind.STREAM, request.pathParam("name"));
    MIMEHeader type = request.parsedHeaders().contentType();
    String format = FORMATS.get(Ascii.toLowerCase(type.value()));
    if (format == null) {
      throw new HttpException(
          415,
          "the Content-Type must be text/csv, application/json or application/x-ndjson; with curl,"
              + " use -H 'Content-Type: text/csv' --data-binary @FILE, since -d drops line breaks");
    }
    return new Post(
        request.pathParam("name"),
        format,
        Optional.ofNullable(type.parameter("charset")),
        Optional.ofNullable(request.request().getHeader(KEY_HEADER))
            .map(key -> Intake.checkId("an " + KEY_HEADER, key)));
  }

  private CompletableFuture<JsonObject> store(Post post, Body body, Rights rights) {
    return intake
        .require(post.stream, rights)
        .thenComposeAsync(
            stream -> {
              Deliveries.Parsed text = parse(post, body, stream);
              long passedOver = text.passedOver();
              return intake
                  .streams()
                  .send(stream, post.idempotencyKey.map(rights.prefix()::concat), text.delivery())
                  .thenApply(receipt -> json(receipt, passedOver));
            },
            intake.parsers())
        .whenComplete((answer, failure) -> body.share().release());
  }

  private static Deliveries.Parsed parse(Post post, Body body, Table stream) {
    Map<String, String> options = new HashMap<>(stream.options());
    post.charset.ifPresent(charset -> options.put("encoding", charset));
    TextFormat format = TextFormat.of(post.format, stream.stored(), options);
    return Deliveries.parse(format.open(body.take(), INPUT), INPUT, stream, body.share());
  }

  private static JsonObject json(Producer.Receipt receipt, long passedOver) {
    return new JsonObject()
        .put("accepted", receipt.accepted())
        .put("late", receipt.late())
        .put("rejected", receipt.rejected())
        .put("duplicates", receipt.duplicates())
        .put("passed_over", passedOver)
        .put("errors", new JsonArray(receipt.errors().stream().map(BadRow::message).toList()));
  }
}
