package dev.strum.node.door;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.engine.session.Session;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.proto.api.SqlRequest;
import dev.strum.proto.api.SqlResponse;
import io.vertx.core.Context;
import io.vertx.core.Future;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.function.Function;
import java.util.function.Supplier;

/** Turns what one script gives into responses, and slows it to the pace at which they are read. */
final class ScriptRun implements Session.Listener {
  private static final int MAX_UNSENT_BYTES = 1 << 20;

  /** Roughly what a waiting response costs besides its content. */
  private static final int BYTES_BESIDE_EACH = 256;

  private final SqlRequest.Script script;
  private final SqlWords words;
  private final Context context;
  private final Function<SqlResponse, Future<Void>> client;
  private final Cancellation cancellation = new Cancellation();
  private final SqlResponse.Done.Builder done = SqlResponse.Done.newBuilder();
  private long unsentBytes;
  private volatile boolean cancelled;

  ScriptRun(
      SqlRequest.Script script,
      SqlWords words,
      Context context,
      Function<SqlResponse, Future<Void>> client) {
    this.script = script;
    this.words = words;
    this.context = context;
    this.client = client;
  }

  /** Blocks until the script is over, and gives the response that says how it ended. */
  SqlResponse toEnd(Supplier<Session> session) {
    try {
      session.get().run(checked(), this, cancellation);
    } catch (RuntimeException | StackOverflowError | AssertionError failure) {
      if (cancelled) {
        done.setCancelled(true);
      } else {
        done.setFailure(Failures.describe(failure));
      }
    } finally {
      words.endScript();
    }
    return SqlResponse.newBuilder().setDone(done).build();
  }

  void cancel() {
    synchronized (this) {
      cancelled = true;
      notifyAll();
    }
    cancellation.cancel();
  }

  @Override
  public Sink select(Schema schema) {
    var result = SqlResponse.Result.newBuilder().addAllColumns(Descriptions.of(schema));
    send(SqlResponse.newBuilder().setResult(result).build());
    return new ResponseSink(schema, script.getEncoding(), this::send);
  }

  @Override
  public void explain(String plan) {
    send(SqlResponse.newBuilder().setPlan(plan).build());
  }

  /** It may come from a thread that must not wait, so a client that is behind misses it. */
  @Override
  public synchronized void notice(String text) {
    if (unsentBytes < MAX_UNSENT_BYTES && !cancelled) {
      send(SqlResponse.newBuilder().setNotice(text).build());
    }
  }

  @Override
  public void declared(String statement) {
    words.keep(statement);
    done.addDeclarations(statement);
  }

  @Override
  public void finished(Progress progress) {
    var counts =
        SqlResponse.Counts.newBuilder()
            .setRowsRead(progress.rowsRead.sum())
            .setRowsPassedOver(progress.rowsPassedOver.sum())
            .setRowsLate(progress.rowsLate.sum())
            .setRowsWritten(progress.rowsWritten.sum());
    send(SqlResponse.newBuilder().setCounts(counts).build());
  }

  private Script checked() {
    if (script.getTextBytes().size() > Sessions.MAX_SCRIPT_BYTES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "the script is over the limit of %d MiB".formatted(Sessions.MAX_SCRIPT_BYTES >> 20));
    }
    words.beginScript(script.getTextBytes());
    return new Script(
        script.getText(),
        script.getOrigin().isEmpty() ? "script" : script.getOrigin(),
        script.getSnapshot(),
        script.hasResumeFrom() ? Optional.of(script.getResumeFrom()) : Optional.empty());
  }

  private synchronized void send(SqlResponse response) {
    try {
      while (unsentBytes >= MAX_UNSENT_BYTES && !cancelled) {
        wait();
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
      throw new CancellationException("the statement has stopped");
    }
    if (cancelled) {
      throw new CancellationException("the script was cancelled");
    }
    int bytes = response.getSerializedSize() + BYTES_BESIDE_EACH;
    unsentBytes += bytes;
    context.runOnContext(unused -> client.apply(response).onComplete(written -> sent(bytes)));
  }

  private synchronized void sent(int bytes) {
    unsentBytes -= bytes;
    notifyAll();
  }
}
