package dev.strum.client;

import dev.strum.columns.UserException;
import dev.strum.proto.api.Failure;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.CancellationException;
import org.jspecify.annotations.Nullable;

/**
 * Tables, views and settings, and the scripts that use them. One thread runs scripts at a time, and
 * any thread may cancel or close.
 *
 * <p>When its node is lost, the session moves to another and is declared again there. A SELECT that
 * can be resumed carries on just after the last row given. Any other script that was under way
 * fails, since it may have taken effect.
 */
public final class SqlSession implements AutoCloseable {
  /** Leaving a node would fail a script that cannot move, so the node gets longer to come back. */
  private static final Duration SILENCE_WHILE_TIED = Duration.ofSeconds(10);

  private static final Results IGNORED = rows -> {};

  private final Nodes nodes;
  private final Duration patience;
  private final List<String> declarations = new ArrayList<>();
  private volatile @Nullable Call<SqlRequest, SqlResponse> call;
  private volatile boolean cancelled;
  private volatile boolean closed;

  SqlSession(Nodes nodes, Duration patience) {
    this.nodes = nodes;
    this.patience = patience;
  }

  /** Runs SQL for its effect, and drops any rows. */
  public void execute(String sql) {
    run(sql, IGNORED);
  }

  /** As {@link #run(Script, Results)}. */
  public void run(String sql, Results results) {
    run(Script.of(sql), results);
  }

  /**
   * Runs a script to its end, which a SELECT that follows a stream has none of. However it ends,
   * the session can run another.
   *
   * @throws CancellationException once {@link #cancel} or {@link #close} has ended it
   */
  public void run(Script script, Results results) {
    cancelled = false;
    ScriptRun run = new ScriptRun(script, results);
    SqlResponse.Done done = runOnAnyNode(run, results);
    declarations.addAll(done.getDeclarationsList());
    if (done.hasFailure()) {
      throw exceptionOf(done.getFailure());
    }
    if (done.getCancelled() || cancelled) {
      throw cancellation();
    }
    run.endStatement();
  }

  /** Ends the script that is running, if one is, without waiting. It may have taken effect. */
  public synchronized void cancel() {
    cancelled = true;
    Call<SqlRequest, SqlResponse> current = call;
    if (current != null) {
      current.tolerateSilence(Call.USUAL_SILENCE);
      current.send(SqlRequest.newBuilder().setCancel(SqlRequest.Cancel.newBuilder()).build());
    }
  }

  /** Ends the session, and the script that is running. Lasting queries run on. */
  @Override
  public void close() {
    closed = true;
    hangUp();
  }

  private SqlResponse.Done runOnAnyNode(ScriptRun run, Results results) {
    Outage outage = new Outage(nodes, patience);
    while (true) {
      try {
        return converse(connect(results), run, outage::end);
      } catch (NodeLost lost) {
        hangUp();
        checkWanted();
        if (!run.canMove()) {
          nodes.demote(lost.address());
          throw run.cannotMove(lost);
        }
        outage.note(lost);
      } catch (RuntimeException failure) {
        hangUp();
        throw failure;
      }
    }
  }

  /** A call that holds this session's declarations, on a node that was there a moment ago. */
  private Call<SqlRequest, SqlResponse> connect(Results results) throws NodeLost {
    checkWanted();
    Call<SqlRequest, SqlResponse> current = call;
    if (current == null) {
      current = nodes.call(Wire.SQL);
      call = current;
      declareAgain(current, results);
    }
    current.confirm();
    return current;
  }

  private void declareAgain(Call<SqlRequest, SqlResponse> fresh, Results results) throws NodeLost {
    for (Iterator<String> each = declarations.iterator(); each.hasNext(); ) {
      ScriptRun declaration = new ScriptRun(Script.of(each.next()), IGNORED);
      start(fresh, declaration);
      SqlResponse.Done done = awaitDone(fresh);
      checkWanted();
      if (done.hasFailure() && done.getFailure().getFault() != Failure.Fault.USER) {
        throw fresh.lost(done.getFailure().getMessage());
      }
      if (done.hasFailure()) {
        each.remove();
        results.notice(
            "the session has moved to another node, without a declaration that no longer holds: "
                + done.getFailure().getMessage());
      }
    }
  }

  private static SqlResponse.Done awaitDone(Call<SqlRequest, SqlResponse> current) throws NodeLost {
    SqlResponse response = current.receive();
    while (!response.hasDone()) {
      response = current.receive();
    }
    return response.getDone();
  }

  private SqlResponse.Done converse(
      Call<SqlRequest, SqlResponse> current, ScriptRun run, Runnable progressed) throws NodeLost {
    start(current, run);
    SqlResponse response;
    do {
      adaptTolerance(current, !run.canMove());
      response = current.receive();
      if (!cancelled) {
        run.hear(response);
      }
      if (response.hasCursor()) {
        progressed.run();
      }
    } while (!response.hasDone());
    adaptTolerance(current, false);
    Failure failure = response.getDone().getFailure();
    if (failure.getFault() == Failure.Fault.UNAVAILABLE && run.canMove()) {
      throw current.lost(failure.getMessage());
    }
    return response.getDone();
  }

  /** Under the lock, a cancellation either is seen here or follows the script to the node. */
  private synchronized void start(Call<SqlRequest, SqlResponse> current, ScriptRun run) {
    checkWanted();
    SqlRequest request = run.request();
    if (request.getSerializedSize() > Wire.MAX_REQUEST_BYTES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "a script may have at most " + (Wire.MAX_REQUEST_BYTES >> 20) + " MB");
    }
    current.send(request);
  }

  private synchronized void adaptTolerance(Call<SqlRequest, SqlResponse> current, boolean tied) {
    current.tolerateSilence(tied && !cancelled ? SILENCE_WHILE_TIED : Call.USUAL_SILENCE);
  }

  private synchronized void hangUp() {
    Call<SqlRequest, SqlResponse> current = call;
    call = null;
    if (current != null) {
      current.close();
    }
  }

  private void checkWanted() {
    if (cancelled || closed) {
      throw cancellation();
    }
  }

  private static CancellationException cancellation() {
    return new CancellationException("the script was cancelled");
  }

  private static RuntimeException exceptionOf(Failure failure) {
    return failure.getFault() == Failure.Fault.USER
        ? Wire.usersFault(failure.getCategory(), failure.getMessage())
        : new StrumException(failure.getMessage());
  }
}
