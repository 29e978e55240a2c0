package dev.strum.engine.session;

import dev.strum.columns.Names;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Explanation;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.util.List;
import java.util.Map;
import java.util.TreeSet;
import java.util.function.IntFunction;

/** Tables, views and settings, and the scripts that use them. One thread uses it at a time. */
public final class Session {
  /** Hears what a script's statements give, on the thread that runs the script. */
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

    /** A SELECT or an INSERT begins, and will count its work here. */
    default void started(Progress progress) {}

    /** That statement has succeeded. */
    default void finished(Progress progress) {}
  }

  private final Map<String, Connector> connectors;
  private final SqlCompiler compiler;
  private Settings settings;

  /** Takes connectors by the names that tables know them by. */
  public Session(Map<String, Connector> connectors, int parallelism) {
    this.connectors = Map.copyOf(connectors);
    this.settings = new Settings(parallelism);
    compiler =
        new SqlCompiler(
            table -> connectorOf(table).check(table), set -> settings.with(set.key(), set.value()));
  }

  /**
   * Runs each statement to its end, once all of them have been found valid.
   *
   * @param origin what to call the script in messages, such as its file's name
   * @throws UserException if the fault lies with the script or its data
   */
  public void run(String script, String origin, Listener listener) {
    compiler.compile(script, origin).forEach(statement -> run(statement, listener));
  }

  /**
   * As {@link #run(String, String, Listener)}. A SELECT that follows streams ends only by failing.
   *
   * @throws java.util.concurrent.CancellationException once cancelled, with all freed
   */
  public void run(Script script, Listener listener, Cancellation cancellation) {
    cancellation.check();
    run(script.text(), script.origin(), listener);
  }

  private void run(Statement statement, Listener listener) {
    if (statement instanceof Statement.Set set) {
      settings = settings.with(set.key(), set.value());
    } else if (statement instanceof Statement.Explain explain) {
      listener.explain(Explanation.of(stagesOf(explain.statement())));
    } else if (statement instanceof Statement.Insert insert) {
      Table table = insert.table();
      execute(statement, tasks -> connectorOf(table).write(table, tasks), listener);
    } else if (statement instanceof Statement.Select select) {
      execute(statement, tasks -> List.of(listener.select(select.plan().schema())), listener);
    }
  }

  private static List<Stage> stagesOf(Statement statement) {
    return statement instanceof Statement.Insert insert
        ? Planner.stages(insert.plan())
        : Planner.orderedStages(((Statement.Select) statement).plan());
  }

  private void execute(Statement statement, IntFunction<List<Sink>> sinks, Listener listener) {
    List<Stage> stages = stagesOf(statement);
    Progress progress = new Progress();
    listener.started(progress);
    try (Execution execution = new Execution(settings.parallelism(), progress)) {
      execution.run(stages, this::connectorOf, sinks);
    }
    listener.finished(progress);
  }

  private Connector connectorOf(Table table) {
    String name = table.options().getOrDefault("connector", "");
    Connector connector = connectors.get(name);
    if (connector != null) {
      return connector;
    }
    String fault =
        name.isEmpty()
            ? "has no 'connector' option"
            : "names connector '%s', which is not supported".formatted(name);
    String hint =
        Names.nearest(name, connectors.keySet()).map(" Did you mean '%s'?"::formatted).orElse("");
    throw new UserException(
        Category.BAD_OPTION,
        "table %s %s.%s The connectors are: %s"
            .formatted(
                table.name(), fault, hint, String.join(", ", new TreeSet<>(connectors.keySet()))));
  }
}
