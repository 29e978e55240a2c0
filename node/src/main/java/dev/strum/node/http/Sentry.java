package dev.strum.node.http;

import static java.util.Objects.requireNonNull;

import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.security.Bearers;
import dev.strum.node.security.Guard;
import dev.strum.node.websocket.Sockets;
import io.vertx.core.Handler;
import io.vertx.ext.web.RoutingContext;
import java.util.Map;
import java.util.regex.Pattern;

/** Stands before every route. A path that it does not know is for administrators alone. */
record Sentry(Guard guard) implements Handler<RoutingContext> {
  /** They tell nothing of the ring. A WebSocket is asked for its token when its kind is known. */
  private static final Pattern FOR_ANYBODY =
      Pattern.compile("/|/health|/console/[^/]*|" + String.join("|", Sockets.PATHS));

  /** What these need depends on the streams, topics or groups that are named, so they ask. */
  private static final Pattern FOR_ANY_TOKEN =
      Pattern.compile(
          "/api/v2/write|/v1/(sql|messages|streams|topics|subscriptions|groups)(/.*)?",
          Pattern.DOTALL);

  private static final Map<String, Grant> NEEDS =
      Map.of(
          "/v1/status",
          Grant.onRing(Grant.Action.QUERY),
          "/metrics",
          Grant.onRing(Grant.Action.QUERY),
          TokenRoutes.SECRET_PATH,
          Grant.onRing(Grant.Action.JOIN));

  private static final String RIGHTS = "rights";

  static Rights rightsOf(RoutingContext request) {
    return requireNonNull(request.get(RIGHTS));
  }

  @Override
  public void handle(RoutingContext request) {
    // Routes match this path, and not the one that was sent.
    String path = request.normalizedPath();
    if (FOR_ANYBODY.matcher(path).matches()) {
      request.next();
      return;
    }
    Bearers.admit(guard, request.request())
        .map(
            rights -> {
              if (!FOR_ANY_TOKEN.matcher(path).matches()) {
                rights.require(NEEDS.getOrDefault(path, Grant.ALL));
              }
              return request.put(RIGHTS, rights);
            })
        .onComplete(
            RoutingContext::next, failure -> Answers.refuse(request, failure, Answers::statusOf));
  }
}
