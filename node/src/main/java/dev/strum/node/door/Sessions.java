package dev.strum.node.door;

import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.Engine;
import dev.strum.proto.api.SqlResponse;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.concurrent.Executor;
import java.util.function.Function;

/** The SQL sessions of a node's clients. */
public final class Sessions {
  public static final int MAX_SCRIPT_BYTES = 4 << 20;

  private final Engine engine;
  private final Executor threads;
  private final Quota places =
      new Quota(
          Capacity.SESSIONS,
          "this node has reached its limit of %d SQL sessions; close some, or use another node"
              .formatted(Capacity.SESSIONS));
  private final Quota words =
      new Quota(
          Capacity.SQL_WORDS,
          "this node's sessions hold its limit of %d words and signs of SQL; try again"
              .formatted(Capacity.SQL_WORDS));

  /** Each script blocks one of the threads for as long as it runs. */
  public Sessions(Engine engine, Executor threads) {
    this.engine = engine;
    this.threads = threads;
  }

  /**
   * Opens a session, which its caller must close.
   *
   * @param client is given each response on the context, and says when it has left this node
   * @throws BusyException if too many are open
   */
  public Conversation open(
      Rights rights, Context context, Function<SqlResponse, Future<Void>> client) {
    rights.requireSql();
    places.take(1);
    return new Conversation(
        () -> engine.openSession(rights),
        new SqlWords(words),
        threads,
        context,
        client,
        () -> places.giveBack(1));
  }
}
