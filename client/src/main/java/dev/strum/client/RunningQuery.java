package dev.strum.client;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import java.util.List;
import java.util.Optional;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Runs a script on a thread of its own, one batch ahead of a reader. */
final class RunningQuery implements Results {
  private final SqlSession session;
  private Schema columns = Schema.of();
  private @Nullable List<Row> unread;
  private @Nullable RuntimeException failure;
  private boolean isOver;

  private RunningQuery(SqlSession session) {
    this.session = session;
  }

  /** The session is closed with the cursor. */
  static Cursor<Row> start(SqlSession session, Script script) {
    RunningQuery query = new RunningQuery(session);
    Waits.inBackground("strum-query", () -> query.run(script));
    return new Cursor<>(query::take, () -> query.end(null));
  }

  @Override
  public void begin(Schema columns) {
    this.columns = columns;
  }

  @Override
  public synchronized void rows(Batch rows) {
    while (unread != null && !isOver) {
      Waits.interruptibly(this::wait);
    }
    unread = IntStream.range(0, rows.size()).mapToObj(row -> new Row(columns, rows, row)).toList();
    notifyAll();
  }

  private void run(Script script) {
    try {
      session.run(script, this);
      end(null);
    } catch (RuntimeException cause) {
      end(cause);
    }
  }

  private synchronized Optional<List<Row>> take() {
    while (unread == null && !isOver) {
      Waits.interruptibly(this::wait);
    }
    Optional<List<Row>> rows = Optional.ofNullable(unread);
    unread = null;
    notifyAll();
    if (rows.isEmpty()) {
      Waits.rethrow(failure);
    }
    return rows;
  }

  private synchronized void end(@Nullable RuntimeException cause) {
    if (!isOver) {
      isOver = true;
      failure = cause;
      session.close();
      notifyAll();
    }
  }
}
