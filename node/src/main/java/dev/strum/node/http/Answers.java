package dev.strum.node.http;

import dev.strum.columns.UserException;
import dev.strum.node.door.DisplacedException;
import dev.strum.node.door.Failures;
import dev.strum.proto.api.Failure;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.CatalogException;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpServerResponse;
import io.vertx.core.http.HttpVersion;
import io.vertx.core.json.JsonObject;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.io.IOException;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;
import java.util.function.ToIntFunction;

/** Every answer is JSON, and every failure is {@code {"error"}} with a fitting status. */
final class Answers {
  private static final System.Logger LOG = System.getLogger(Answers.class.getName());

  /** How long a refused body is read and dropped, so that its sender gets to see the refusal. */
  private static final Duration LINGER = Duration.ofSeconds(5);

  private static final int HTTP2_INTERNAL_ERROR = 2;

  private Answers() {}

  static <T> Future<T> onThreadOf(RoutingContext request, CompletableFuture<T> result) {
    return Future.fromCompletionStage(result, request.vertx().getOrCreateContext());
  }

  /** Brings a result back to the request's thread, where a failure is answered. */
  static <T> Future<T> when(RoutingContext request, CompletableFuture<T> result) {
    return onThreadOf(request, result).onFailure(request::fail);
  }

  /** A route that answers with what some work gives, or refuses as that does. */
  static Handler<RoutingContext> withJson(Function<RoutingContext, Future<JsonObject>> work) {
    return request ->
        Future.succeededFuture(request)
            .compose(work)
            .onComplete(
                answer -> json(request.response(), 200, answer),
                failure -> refuse(request, failure, Answers::statusOf));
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

  static void error(
      HttpServerResponse response,
      Failure failure,
      ToIntFunction<UserException.Category> statuses) {
    int status =
        switch (failure.getFault()) {
          case USER -> {
            var category = UserException.Category.valueOf(failure.getCategory());
            yield switch (category) {
              case UNAUTHENTICATED -> 401;
              case FORBIDDEN -> 403;
              default -> statuses.applyAsInt(category);
            };
          }
          case UNAVAILABLE -> 503;
          default -> 500;
        };
    if (status == 503) {
      response.putHeader(HttpHeaders.RETRY_AFTER, "1");
    } else if (status == 401) {
      response.putHeader("WWW-Authenticate", "Bearer");
    }
    error(response, status, failure.getMessage());
  }

  /**
   * Answers a failed request for rows or SQL, whose body may be unread.
   *
   * @param statuses gives the status for each of the user's faults
   */
  static void refuse(
      RoutingContext context, Throwable failure, ToIntFunction<UserException.Category> statuses) {
    HttpServerRequest request = context.request();
    if (context.response().closed()) {
      return;
    }
    if (!request.isEnded()) {
      request.handler(null).resume();
      if (request.version() != HttpVersion.HTTP_2) {
        context.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.CLOSE);
        request.endHandler(unused -> request.connection().close());
        context.vertx().setTimer(LINGER.toMillis(), unused -> request.connection().close());
      }
    }
    if (Async.cause(failure) instanceof HttpException refusal) {
      error(context.response(), refusal.getStatusCode(), refusal.getPayload());
    } else if (Async.cause(failure) instanceof DisplacedException displaced) {
      error(context.response(), 409, Async.describe(displaced));
    } else {
      error(context.response(), Failures.describe(failure), statuses);
    }
  }

  /** Once the status is out, only an answer that breaks off tells every client of a failure. */
  static Future<Void> breakOff(HttpServerResponse response, Failure failure) {
    return response
        .write(JsonObject.of("error", failure.getMessage()) + "\n")
        .compose(written -> response.reset(HTTP2_INTERNAL_ERROR));
  }

  static int statusOf(UserException.Category category) {
    return switch (category) {
      case UNKNOWN_NAME -> 404;
      case LIMIT_EXCEEDED -> 413;
      default -> 400;
    };
  }

  static void failure(RoutingContext request) {
    HttpServerResponse response = request.response();
    Throwable failure = request.failure() == null ? null : Async.cause(request.failure());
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
}
