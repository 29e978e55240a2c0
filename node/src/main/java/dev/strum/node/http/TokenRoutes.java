package dev.strum.node.http;

import dev.strum.columns.UserException;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.rights.Grant;
import dev.strum.node.door.Intake;
import dev.strum.node.security.Tokens;
import dev.strum.node.websocket.Fields;
import dev.strum.proto.TokenRecord;
import io.vertx.core.Future;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Making and revoking tokens, and handing the secret to a node that joins. */
public record TokenRoutes(Tokens tokens, Intake intake) {
  public static final String PATH = "/v1/tokens";
  public static final String SECRET_PATH = "/v1/join";

  private static final Body.Limit LIMIT = new Body.Limit(256 << 10, "give it fewer grants");

  public void addTo(Router router) {
    router
        .post(PATH)
        .handler(
            Answers.withJson(
                request ->
                    Body.process(
                        request, LIMIT, intake, body -> create(Fields.parse(Body.textOf(body))))));
    router.get(PATH).handler(Answers.withJson(this::list));
    router.delete(PATH).handler(Answers.withJson(this::revoke));
    router
        .post(SECRET_PATH)
        .handler(
            request ->
                Answers.json(request.response(), 200, JsonObject.of("secret", tokens.secret())));
  }

  /** For a ring that is not secured. */
  public static void addRefusalTo(Router router) {
    router
        .route(PATH)
        .handler(
            Answers.withJson(
                request -> {
                  throw fault(
                      "this ring is not secured, so it has no tokens; see 'strum node --secure'");
                }));
  }

  private CompletableFuture<JsonObject> create(Fields request) {
    if (!(request.json().getValue("grants") instanceof JsonArray written)) {
      throw fault("the field 'grants' must be a list");
    }
    List<Grant> grants = written.stream().map(String::valueOf).map(Grant::parse).toList();
    return tokens
        .create(
            request.text("name"),
            grants,
            request.optionalText("expires").map(TokenRoutes::lifetime))
        .thenApply(token -> JsonObject.of("id", Tokens.idOf(token), "token", token.text()));
  }

  private Future<JsonObject> list(RoutingContext request) {
    return Answers.onThreadOf(request, tokens.list())
        .map(all -> new JsonArray(all.stream().map(TokenRoutes::json).toList()))
        .map(all -> JsonObject.of("tokens", all));
  }

  private Future<JsonObject> revoke(RoutingContext request) {
    String which = request.queryParams().get("name");
    if (which == null) {
      throw fault("the query needs a 'name', which may be an id");
    }
    return Answers.onThreadOf(request, tokens.revoke(which))
        .map(
            count -> {
              if (count == 0) {
                throw new UserException(
                    UserException.Category.UNKNOWN_NAME, "no token has that id or name");
              }
              return JsonObject.of("revoked", count);
            });
  }

  private static JsonObject json(Tokens.Listed token) {
    TokenRecord record = token.record();
    return JsonObject.of("id", token.id(), "name", record.getName())
        .put("created", time(record.getCreatedMicros()))
        .put("expires", record.hasExpiresMicros() ? time(record.getExpiresMicros()) : null)
        .put("grants", new JsonArray(record.getGrantsList()));
  }

  private static String time(long micros) {
    return Instant.EPOCH.plus(micros, ChronoUnit.MICROS).truncatedTo(ChronoUnit.SECONDS).toString();
  }

  private static Duration lifetime(String text) {
    return TableOptions.parseDurationMicros(text)
        .map(micros -> Duration.of(micros, ChronoUnit.MICROS))
        .orElseThrow(
            () -> fault("'%s' is not a length of time, such as 12h or 90d".formatted(text)));
  }

  private static UserException fault(String message) {
    return new UserException(UserException.Category.BAD_OPTION, message);
  }
}
