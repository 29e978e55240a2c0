package dev.strum.node.daemon;

import com.google.common.base.Stopwatch;
import com.google.common.base.Throwables;
import dev.strum.columns.UserException;
import dev.strum.ring.transport.Seed;
import io.vertx.core.Vertx;
import java.net.ConnectException;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;

/** Turns the addresses given with {@code --join} into a node to join through. */
record Seeds(Vertx vertx, List<String> addresses) {
  /** Nodes are often started together, so a seed gets time to come up. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  private static final Duration RETRY_DELAY = Duration.ofMillis(200);
  private static final Duration MEMBER_PATIENCE = Duration.ofMillis(1500);

  /** For a newcomer: the first that answers. */
  Seed require() throws InterruptedException {
    Stopwatch waited = Stopwatch.createStarted();
    while (true) {
      boolean isLastTry = waited.elapsed().compareTo(PATIENCE) > 0;
      List<String> causes = new ArrayList<>();
      for (String address : addresses) {
        try {
          return Seed.at(vertx, address, PATIENCE).get();
        } catch (ExecutionException failure) {
          causes.add(address + " (" + describe(Throwables.getRootCause(failure)) + ")");
        }
      }
      if (isLastTry) {
        throw refusal("cannot reach the seed " + String.join(" or ", causes));
      }
      Thread.sleep(RETRY_DELAY.toMillis());
    }
  }

  /** For a member, which has its book and so needs none, but must not be sent to another ring. */
  Optional<Seed> findOf(long ringId) {
    var answers =
        addresses.stream()
            .map(address -> Seed.at(vertx, address, MEMBER_PATIENCE))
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

  private static String describe(Throwable cause) {
    if (cause instanceof ConnectException) {
      return "cannot connect";
    }
    if (cause instanceof UnknownHostException) {
      return "unknown host";
    }
    return cause instanceof TimeoutException ? "timed out" : "not a Strum node that is ready";
  }

  private static UserException refusal(String cause) {
    return new UserException(UserException.Category.BAD_OPTION, cause);
  }
}
