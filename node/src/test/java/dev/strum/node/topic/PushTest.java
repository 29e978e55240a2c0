package dev.strum.node.topic;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.reflect.Reflection;
import dev.strum.engine.rights.Rights;
import dev.strum.pubsub.Broker;
import io.vertx.core.Context;
import io.vertx.core.Vertx;
import java.lang.ref.WeakReference;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** Subscriptions that end while the parsers are busy, which no limit on open ones counts. */
class PushTest {
  private final Vertx vertx = Vertx.vertx();
  private final Context context = vertx.getOrCreateContext();
  private final Executor loop = work -> context.runOnContext(unused -> work.run());
  private final List<Runnable> parses = new CopyOnWriteArrayList<>();
  private final Switchboard board = new Switchboard(idle(Broker.class), parses::add, () -> 0, 0);

  @AfterEach
  void stop() {
    vertx.close().await();
  }

  @Test
  void oneThatEndsBeforeItStartsQueuesNoParse() {
    onLoop(() -> subscribe().close());
    onLoop(() -> {});
    assertThat(parses).isEmpty();
  }

  @Test
  void oneThatEndsWhileItsParseWaitsLeavesNothingToParseOrToHold() {
    WeakReference<Push> ended = subscribeAndEnd();
    onLoop(() -> {});

    System.gc();
    assertThat(ended.get()).isNull();
    assertThat(parses).hasSize(1);
  }

  private WeakReference<Push> subscribeAndEnd() {
    Push push = subscribe();
    onLoop(push::close);
    return new WeakReference<>(push);
  }

  private Push subscribe() {
    var terms = new Push.Terms(new Selection("t", "temp > 80"), "", false, true);
    return board.subscribe(Rights.ALL, context, terms, idle(Push.Client.class));
  }

  private void onLoop(Runnable work) {
    CompletableFuture.runAsync(work, loop).join();
  }

  private static <T> T idle(Class<T> type) {
    return Reflection.newProxy(type, (proxy, method, arguments) -> null);
  }
}
