package dev.strum.engine.session;

import com.google.protobuf.ByteString;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.Execution;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.session.show.Roster;
import dev.strum.engine.spill.TemporaryState;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.log.store.MemoryStore;
import dev.strum.ring.site.LoneSite;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.ExecutorService;
import java.util.function.BooleanSupplier;

/** An engine as a node has it, on a ring of one. Each script gets a new session. */
final class TestNode implements AutoCloseable {
  private final LoneSite site = new LoneSite(Throwable::printStackTrace);
  private final ExecutorService workers = Execution.workers(2);
  final Engine engine;

  TestNode(Path... folders) {
    ReplicatedLogs logs = ReplicatedLogs.start(site.site(), new MemoryStore());
    engine =
        Engine.start(
            site.site(),
            logs,
            workers,
            TemporaryState.MEMORY,
            2,
            List.of(folders),
            List.of(),
            Roster.alone(site.site().self()),
            Optional.empty());
  }

  Client start(String sql) {
    return new Client().start(engine.openSession(Rights.ALL), new Script(sql, "test"));
  }

  Client resume(String sql, ByteString cursor) {
    return new Client()
        .start(engine.openSession(Rights.ALL), new Script(sql, "test", false, Optional.of(cursor)));
  }

  List<String> run(String sql) {
    return start(sql).join().rows();
  }

  List<String> snapshot(String sql) {
    Script script = new Script(sql, "test", true, Optional.empty());
    return new Client().start(engine.openSession(Rights.ALL), script).join().rows();
  }

  /** Ends a stream, and so whatever follows it. */
  void end(String stream) {
    Table found = engine.streams().find(stream).join().orElseThrow();
    engine.streams().advance(found, Watermarks.END).join();
  }

  /** The test's own timeout bounds the wait. */
  static void await(BooleanSupplier condition) {
    while (!condition.getAsBoolean() && !Thread.currentThread().isInterrupted()) {
      new Cancellation().pause(Duration.ofMillis(5));
    }
  }

  @Override
  public void close() {
    engine.close();
    site.close();
    workers.shutdownNow();
  }
}
