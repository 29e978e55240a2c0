package dev.strum.engine.session;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.rights.Rights;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.session.execution.Settings;
import dev.strum.engine.session.follow.Bookmark;
import dev.strum.engine.session.follow.ResumableSink;
import dev.strum.engine.spill.TemporaryState;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.state.Memory;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.util.Map;
import java.util.Optional;

/** Tables, views and settings, and the scripts that use them. One thread uses it at a time. */
public final class Session {
  /**
   * Hears what a script's statements give. On a node it is called on the thread that runs the
   * script. Elsewhere a SELECT on streams has a thread of its own, though results still come one
   * after another and in the script's order.
   */
  public interface Listener {
    /**
     * Where the rows of a SELECT, a SHOW or a DESCRIBE go. The sink is called on the statement's
     * own threads, so it may block, which slows that statement alone. It may be a {@link
     * ResumableSink}.
     */
    Sink select(Schema schema);

    default void explain(String plan) {}

    /** A remark for people, such as the name that a query was given. Any thread may make one. */
    default void notice(String text) {}

    /** A statement has changed the session, and would do the same to another. */
    default void declared(String statement) {}

    /** A SELECT or an INSERT begins, and will count its work here. */
    default void started(Progress progress) {}

    /** That statement has succeeded. */
    default void finished(Progress progress) {}
  }

  private final OutsideTables outside;
  private final Memory memory;
  private final Optional<Engine> node;
  private final Rights rights;
  private final SqlCompiler compiler;
  private Settings settings;

  /**
   * A session with no node. The streams that a script creates last for that script, and its end is
   * their end.
   *
   * @param connectors by the names that tables know them by
   */
  public Session(Map<String, Connector> connectors, int parallelism) {
    this(connectors, TemporaryState.MEMORY, parallelism);
  }

  /** As above, with other memory for its state than the process's share. */
  public Session(Map<String, Connector> connectors, Memory memory, int parallelism) {
    this(new OutsideTables(connectors), memory, parallelism, Optional.empty(), Rights.ALL);
  }

  Session(
      OutsideTables outside, Memory memory, int parallelism, Optional<Engine> node, Rights rights) {
    this.rights = rights;
    this.memory = memory;
    this.outside = outside;
    this.node = node;
    settings = new Settings(parallelism);
    compiler = new SqlCompiler(this::checkTable, set -> settings.with(set.key(), set.value()));
  }

  /**
   * Runs each statement to its end, once all of them have been found valid.
   *
   * @param origin what to call the script in messages, such as its file's name
   * @throws UserException if the fault lies with the script or its data
   */
  public void run(String script, String origin, Listener listener) {
    run(new Script(script, origin), listener, new Cancellation());
  }

  /**
   * As {@link #run(String, String, Listener)}. On a node, a SELECT that follows streams goes on
   * until it is cancelled.
   *
   * @throws java.util.concurrent.CancellationException once cancelled, with all freed
   */
  public void run(Script script, Listener listener, Cancellation cancellation) {
    Optional<Bookmark> from = script.cursor().map(cursor -> Bookmark.parse(cursor, script));
    try (Venue venue =
        node.isPresent()
            ? new Venue.OnNode(node.get(), listener)
            : new Standalone(outside, memory, settings.parallelism(), listener, cancellation)) {
      RingView ring = new RingView(venue, outside, rights, script.snapshot(), cancellation);
      Clearance clearance = new Clearance(rights, ring);
      ScriptRun run = new ScriptRun(script, from, venue, clearance, outside, memory, cancellation);
      SqlCompiler.CheckedScript checked =
          compiler.check(
              script.text(), script.origin(), ring, from.map(Bookmark::statement).orElse(0));
      for (int next = 0; next < checked.size(); next++) {
        cancellation.check();
        int number = next;
        Statement statement = checked.bind(number).orElse(null);
        if (statement instanceof Statement.Set set) {
          settings = settings.with(set.key(), set.value());
        } else if (statement != null) {
          venue.run(
              statement, () -> checked.after(number), () -> run.begin(statement, number, settings));
        }
        checked.declaration(number).ifPresent(listener::declared);
      }
      venue.finish();
    }
  }

  private void checkTable(Table table) {
    Clearance.checkTable(rights, table);
    outside.check(table);
  }
}
