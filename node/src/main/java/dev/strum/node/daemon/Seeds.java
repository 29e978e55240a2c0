package dev.strum.node.daemon;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import dev.strum.client.Breaks;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.node.http.TokenRoutes;
import dev.strum.ring.Async;
import dev.strum.ring.transport.Dialer;
import dev.strum.ring.transport.Seed;
import io.vertx.core.Vertx;
import io.vertx.core.http.HttpClient;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.json.JsonObject;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.Function;

/** Turns the addresses given with {@code --join} into a node to join through. */
record Seeds(Dialer dialer, boolean isSecured, List<String> addresses) {
  /** Nodes are often started together, so a seed gets time to come up. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration RETRY_DELAY = Duration.ofMillis(200);
  private static final Duration MEMBER_PATIENCE = Duration.ofMillis(1500);

  /** Gets a secured ring's secret from the first of its members that answers. */
  static String fetchSecret(Vertx vertx, List<String> addresses, Token token)
      throws InterruptedException {
    var options = new HttpClientOptions().setVerifyHost(false);
    token.trust().secure(options);
    HttpClient client = vertx.createHttpClient(options);
    try {
      return firstAnswer(addresses, true, address -> askSecret(client, address, token));
    } finally {
      client.close();
    }
  }

  /** For a newcomer: the first that answers. */
  Seed require() throws InterruptedException {
    return firstAnswer(addresses, isSecured, address -> Seed.at(dialer, address, PATIENCE));
  }

  /** For a member, which has its book and so needs none, but must not be sent to another ring. */
  Optional<Seed> findOf(long ringId) {
    var answers =
        addresses.stream()
            .map(address -> Seed.at(dialer, address, MEMBER_PATIENCE))
            .map(answer -> answer.handle((seed, failure) -> Optional.ofNullable(seed)))
            .toList();
    List<Seed> found = answers.stream().flatMap(answer -> answer.join().stream()).toList();
    for (Seed seed : found) {
      if (seed.ringId() != ringId) {
        throw refusal(
            "the seed %s belongs to another ring than this node; leave out --join, or use an empty data folder"
                .formatted(seed.peer().address()));
      }
    }
    return found.stream().findFirst();
  }

  private static <T> T firstAnswer(
      List<String> addresses, boolean isSecured, Function<String, CompletableFuture<T>> ask)
      throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      boolean isLastTry = waited.elapsed().compareTo(PATIENCE) > 0;
      List<String> causes = new ArrayList<>();
      for (String address : addresses) {
        try {
          return ask.apply(address).get();
        } catch (ExecutionException failure) {
          Throwables.throwIfInstanceOf(Throwables.getRootCause(failure), UserException.class);
          causes.add(address + " (" + describe(failure, isSecured) + ")");
        }
      }
      if (isLastTry) {
        throw refusal("cannot reach the seed " + String.join(" or ", causes));
      }
      Thread.sleep(RETRY_DELAY.toMillis());
    }
  }

  private static CompletableFuture<String> askSecret(
      HttpClient client, String address, Token token) {
    URI seed = URI.create("//" + address);
    RequestOptions post =
        new RequestOptions()
            .setMethod(HttpMethod.POST)
            .setHost(seed.getHost())
            .setPort(seed.getPort())
            .setURI(TokenRoutes.SECRET_PATH)
            .putHeader(HttpHeaders.AUTHORIZATION, token.authorization());
    return client
        .request(post)
        .compose(
            request ->
                request
                    .send()
                    .compose(
                        answer ->
                            answer
                                .body()
                                .map(body -> secretIn(answer.statusCode(), body.toJsonObject()))))
        .timeout(PATIENCE.toMillis(), TimeUnit.MILLISECONDS)
        .toCompletionStage()
        .toCompletableFuture();
  }

  private static String secretIn(int status, JsonObject answer) {
    if (status / 100 == 4) {
      throw refusal("the ring refuses this node: " + answer.getString("error"));
    }
    return Objects.requireNonNull(answer.getString("secret"), "it is not ready");
  }

  private static String describe(Throwable failure, boolean isSecured) {
    return Throwables.getRootCause(failure) instanceof TimeoutException
        ? "timed out"
        : Breaks.describe(Async.cause(failure), isSecured, false);
  }

  private static UserException refusal(String cause) {
    return new UserException(UserException.Category.BAD_OPTION, cause);
  }
}
