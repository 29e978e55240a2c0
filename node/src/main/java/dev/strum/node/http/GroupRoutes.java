package dev.strum.node.http;

import com.google.protobuf.ByteString;
import dev.strum.node.door.Intake;
import dev.strum.node.group.Operation;
import dev.strum.node.group.Requests;
import dev.strum.node.websocket.Fields;
import io.vertx.core.Handler;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;

/** Device groups. A request's fields are those of its body, if it has one, and of its path. */
public record GroupRoutes(Requests requests, Intake intake) {
  private static final String GROUP = "/v1/groups/:group";
  private static final String MEMBER = GROUP + "/members/:member";
  private static final String CIRCUIT = GROUP + "/circuits/:from/:to";
  private static final Body.Limit LIMIT = new Body.Limit(1 << 20, "send it as several messages");

  public void addTo(Router router) {
    router.get("/v1/groups").handler(serving(Operation.LIST));
    router.post("/v1/groups/ping").handler(serving(Operation.PING));
    router.put(GROUP).handler(serving(Operation.CREATE));
    router.get(GROUP).handler(serving(Operation.MEMBERS));
    router.delete(GROUP).handler(serving(Operation.DELETE));
    router.get(GROUP + "/members").handler(serving(Operation.MEMBERS));
    router.post(GROUP + "/members").handler(serving(Operation.JOIN));
    router.put(MEMBER).handler(serving(Operation.JOIN));
    router.delete(MEMBER).handler(serving(Operation.LEAVE));
    router.post(MEMBER + "/ping").handler(serving(Operation.PING));
    router.post(MEMBER + "/sync").handler(serving(Operation.SYNC));
    router.put(CIRCUIT).handler(serving(Operation.CONNECT));
    router.delete(CIRCUIT).handler(serving(Operation.DISCONNECT));
    router.post(GROUP + "/messages").handler(serving(Operation.SEND));
    router.get(GROUP + "/leader").handler(serving(Operation.LEADER));
    router.post(GROUP + "/fire").handler(serving(Operation.FIRE));
  }

  private Handler<RoutingContext> serving(Operation operation) {
    return Answers.withJson(
        request -> {
          Map<String, String> path = Map.copyOf(request.pathParams());
          return Body.process(
              request,
              LIMIT,
              intake,
              body ->
                  requests.handle(Sentry.rightsOf(request), operation, fields(body, path), null));
        });
  }

  private static Fields fields(ByteString body, Map<String, String> path) {
    Fields fields = body.isEmpty() ? new Fields(new JsonObject()) : Fields.parse(Body.textOf(body));
    path.forEach(fields.json()::put);
    return fields;
  }
}
