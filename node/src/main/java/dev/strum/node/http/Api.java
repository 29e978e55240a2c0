package dev.strum.node.http;

import dev.strum.columns.UserException;
import dev.strum.node.door.Intake;
import dev.strum.node.door.Sessions;
import dev.strum.node.security.Bearers;
import dev.strum.node.security.Guard;
import dev.strum.node.websocket.Sockets;
import dev.strum.ring.catalog.Catalog;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.Router;
import io.vertx.ext.web.RoutingContext;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Supplier;

/** The HTTP requests that a node answers. */
public final class Api {
  private static final String PROMETHEUS_TEXT = "text/plain; version=0.0.4; charset=utf-8";

  private Api() {}

  public static Router router(
      Vertx vertx,
      Guard guard,
      Catalog catalog,
      Operations ring,
      Intake intake,
      Sessions sessions) {
    Router router = Router.router(vertx);
    router.route().handler(new Sentry(guard));
    router.post("/v1/streams/:name").handler(new StreamRoute(intake));
    router.post("/api/v2/write").handler(new InfluxRoute(intake));
    router.post("/v1/sql").handler(request -> SqlRoute.serve(request, sessions, intake));
    router
        .get("/health")
        .handler(
            request -> Answers.json(request.response(), 200, JsonObject.of("status", "ready")));
    router.get("/v1/status").handler(answering(request -> ring.status()));
    router.post("/v1/nodes/retire").handler(aboutNode(ring::retire));
    router.post("/v1/nodes/forget").handler(aboutNode(ring::forget));
    router
        .post("/v1/catalog/recover")
        .handler(
            answering(
                request ->
                    ring.recover("true".equals(request.queryParams().get("empty_lost_arcs")))));
    new CatalogRoutes(catalog, intake).addTo(router);
    ConsoleRoutes.addTo(router);
    router.route().failureHandler(request -> Answers.failure(request));
    router
        .errorHandler(404, Answers::failure)
        .errorHandler(405, Answers::failure)
        .errorHandler(400, Answers::failure);
    return router;
  }

  /** Takes a source of text in Prometheus's format. */
  public static void addMetrics(Router router, Supplier<CompletableFuture<String>> scrape) {
    router
        .get("/metrics")
        .handler(
            request ->
                Answers.when(request, scrape.get())
                    .onSuccess(
                        text ->
                            request
                                .response()
                                .putHeader(HttpHeaders.CONTENT_TYPE, PROMETHEUS_TEXT)
                                .end(text)));
  }

  /** A socket for MQTT shows its token as any MQTT client does. */
  public static void addSockets(Router router, Guard guard, Sockets sockets) {
    for (String path : Sockets.PATHS) {
      router
          .get(path)
          .handler(
              request ->
                  sockets
                      .upgrade(request.request(), () -> Bearers.admit(guard, request.request()))
                      .onFailure(failure -> Answers.refuse(request, failure, Answers::statusOf)));
    }
  }

  static String parameter(RoutingContext request, String name) {
    List<String> values = request.queryParam(name);
    if (values.size() != 1) {
      throw new IllegalArgumentException("the query needs one '" + name + "'");
    }
    return values.get(0);
  }

  /** False unless the query says otherwise. */
  static boolean flag(RoutingContext request, String name) {
    String value = Objects.requireNonNullElse(request.queryParams().get(name), "false");
    if (!value.matches("(?i)true|false")) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "%s is true or false, not '%s'".formatted(name, value));
    }
    return Boolean.parseBoolean(value);
  }

  private static Handler<RoutingContext> aboutNode(Function<String, CompletableFuture<Void>> work) {
    return answering(
        request -> work.apply(parameter(request, "name")).thenApply(done -> new JsonObject()));
  }

  private static Handler<RoutingContext> answering(
      Function<RoutingContext, CompletableFuture<JsonObject>> work) {
    return request ->
        Answers.when(request, work.apply(request))
            .onSuccess(body -> Answers.json(request.response(), 200, body));
  }
}
