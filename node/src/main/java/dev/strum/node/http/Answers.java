package dev.strum.node.http;

import dev.strum.columns.UserException;
import dev.strum.ring.catalog.CatalogException;
import io.vertx.core.Future;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import java.io.IOException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.TimeoutException;

/** Every answer is JSON, and every failure is {@code {"error"}} with a fitting status. */
final class Answers {
  private static final System.Logger LOG = System.getLogger(Answers.class.getName());

  private Answers() {}

  /** Brings a result back to the request's thread, where a failure is answered. */
  static <T> Future<T> when(RoutingContext request, CompletableFuture<T> result) {
    return Future.fromCompletionStage(result, request.vertx().getOrCreateContext())
        .onFailure(request::fail);
  }

  static void json(HttpServerResponse response, int status, JsonObject body) {
    response
        .setStatusCode(status)
        .putHeader(HttpHeaders.CONTENT_TYPE, "application/json")
        .end(body.encode() + "\n");
  }

  static void error(HttpServerResponse response, int status, String message) {
    json(response, status, JsonObject.of("error", message));
  }

  static void failure(RoutingContext request) {
    HttpServerResponse response = request.response();
    Throwable failure = request.failure() == null ? null : cause(request.failure());
    if (response.closed()) {
      return;
    }
    if (failure instanceof UserException || failure instanceof IllegalArgumentException) {
      error(response, 400, String.valueOf(failure.getMessage()));
    } else if (failure instanceof CatalogException outage) {
      json(
          response,
          503,
          JsonObject.of("error", outage.getMessage(), "outcome_unknown", outage.outcomeUnknown()));
    } else if (failure instanceof IOException || failure instanceof TimeoutException) {
      error(response, 503, String.valueOf(failure.getMessage()));
    } else if (request.statusCode() >= 400 && request.statusCode() < 500) {
      error(
          response,
          request.statusCode(),
          response.setStatusCode(request.statusCode()).getStatusMessage());
    } else {
      LOG.log(System.Logger.Level.ERROR, "failed to answer " + request.request().path(), failure);
      error(response, 500, "the node failed: " + failure);
    }
  }

  static Throwable cause(Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
