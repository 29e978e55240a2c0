package dev.strum.engine.session;

import static java.util.stream.Collectors.joining;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.session.follow.ResumableSink;
import dev.strum.engine.task.Sink;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;

/** Keeps all that a script gives, with each row as its values between bars. */
class Client implements Session.Listener {
  /** A cursor, and how many rows had come with it or before. */
  record Mark(ByteString cursor, int rows) {}

  private final List<String> rows = new ArrayList<>();
  private final List<Mark> marks = new ArrayList<>();
  private final List<String> notices = new ArrayList<>();
  private final List<String> declarations = new ArrayList<>();
  private final Cancellation cancellation = new Cancellation();
  private CompletableFuture<?> ended = new CompletableFuture<>();
  private int openSinks;

  /** Runs a script on a thread of its own. */
  Client start(Session session, Script script) {
    ended =
        CompletableFuture.runAsync(
            () -> session.run(script, this, cancellation), work -> new Thread(work).start());
    var unused = ended.whenComplete((done, failure) -> wake());
    return this;
  }

  /** Waits for the script's end, and throws its failure. */
  Client join() {
    new Cancellation().await(ended);
    return this;
  }

  /** Gives whether the script had to be cancelled. */
  boolean cancel() {
    cancellation.cancel();
    try {
      join();
      return false;
    } catch (CancellationException cancelled) {
      return true;
    }
  }

  synchronized List<String> awaitRows(int count) throws InterruptedException {
    while (rows.size() < count && !ended.isDone()) {
      wait();
    }
    if (rows.size() < count) {
      join();
    }
    return rows();
  }

  /** Waits until a SELECT has fixed where it begins. */
  synchronized Client awaitSink() throws InterruptedException {
    while (openSinks == 0 && !ended.isDone()) {
      wait();
    }
    return this;
  }

  synchronized List<String> rows() {
    return List.copyOf(rows);
  }

  synchronized List<Mark> marks() {
    return List.copyOf(marks);
  }

  synchronized List<String> notices() {
    return List.copyOf(notices);
  }

  synchronized List<String> declarations() {
    return List.copyOf(declarations);
  }

  synchronized int openSinks() {
    return openSinks;
  }

  /** Called before rows are taken. */
  void beforeRows() {}

  @Override
  public synchronized Sink select(Schema schema) {
    openSinks++;
    notifyAll();
    return new ResumableSink() {
      @Override
      public void write(Batch batch) {
        beforeRows();
        add(schema, batch);
      }

      @Override
      public void write(Batch batch, ByteString cursor) {
        if (!batch.isEmpty()) {
          beforeRows();
        }
        synchronized (Client.this) {
          add(schema, batch);
          marks.add(new Mark(cursor, rows.size()));
        }
      }

      @Override
      public void close() {
        synchronized (Client.this) {
          openSinks--;
        }
      }
    };
  }

  @Override
  public synchronized void explain(String plan) {
    rows.add(plan);
  }

  @Override
  public synchronized void notice(String text) {
    notices.add(text);
  }

  @Override
  public synchronized void declared(String statement) {
    declarations.add(statement);
  }

  private synchronized void add(Schema schema, Batch batch) {
    Values.toRows(schema.types(), batch)
        .forEach(row -> rows.add(row.stream().map(String::valueOf).collect(joining("|"))));
    notifyAll();
  }

  private synchronized void wake() {
    notifyAll();
  }
}
