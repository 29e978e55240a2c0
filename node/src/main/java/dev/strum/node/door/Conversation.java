package dev.strum.node.door;

import com.google.common.base.Suppliers;
import dev.strum.engine.session.Session;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** One client's session, as its network thread sees it. */
public final class Conversation {
  /** Opened by the first script, off the network thread, since the parser is slow to load. */
  private final Supplier<Session> session;

  private final SqlWords words;
  private final Executor threads;
  private final Context context;
  private final Function<SqlResponse, Future<Void>> client;
  private final Runnable onEnd;
  private Future<Void> idle = Future.succeededFuture();
  private @Nullable ScriptRun latest;
  private boolean closed;

  Conversation(
      Supplier<Session> sessions,
      SqlWords words,
      Executor threads,
      Context context,
      Function<SqlResponse, Future<Void>> client,
      Runnable onEnd) {
    this.session = Suppliers.memoize(sessions::get);
    this.words = words;
    this.threads = threads;
    this.context = context;
    this.client = client;
    this.onEnd = onEnd;
  }

  /**
   * Runs a script, once the one before is over, and completes when the client has been sent its
   * last response.
   */
  public Future<Void> run(SqlRequest.Script script) {
    ScriptRun run = new ScriptRun(script, words, context, client);
    latest = run;
    Future<SqlResponse> done =
        Future.fromCompletionStage(
            CompletableFuture.supplyAsync(() -> run.toEnd(session), threads), context);
    idle = done.onComplete(over -> latest = null).mapEmpty();
    return done.compose(client);
  }

  /** Ends the script that is running, if one is. */
  public void cancel() {
    if (latest != null) {
      latest.cancel();
    }
  }

  /** Ends the session, whose place is free once its script has stopped. It may be repeated. */
  public void close() {
    if (!closed) {
      closed = true;
      cancel();
      idle.onComplete(
          unused -> {
            words.forgetAll();
            onEnd.run();
          });
    }
  }
}
