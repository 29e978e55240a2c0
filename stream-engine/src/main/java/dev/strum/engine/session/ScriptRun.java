package dev.strum.engine.session;

import com.google.common.base.Suppliers;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Lifetime;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Explanation;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.Execution;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.execution.Script;
import dev.strum.engine.session.execution.Settings;
import dev.strum.engine.session.execution.StreamInsert;
import dev.strum.engine.session.follow.Bookmark;
import dev.strum.engine.session.follow.Follower;
import dev.strum.engine.session.lasting.Definitions;
import dev.strum.engine.session.lasting.Recomputation;
import dev.strum.engine.session.show.Description;
import dev.strum.engine.state.Memory;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.function.IntFunction;
import java.util.function.Supplier;

/** Carries out the statements of one script. */
final class ScriptRun {
  private final Script script;
  private final Optional<Bookmark> from;
  private final Venue venue;
  private final Clearance clearance;
  private final OutsideTables outside;
  private final Memory memory;
  private final Cancellation cancellation;

  ScriptRun(
      Script script,
      Optional<Bookmark> from,
      Venue venue,
      Clearance clearance,
      OutsideTables outside,
      Memory memory,
      Cancellation cancellation) {
    this.script = script;
    this.from = from;
    this.venue = venue;
    this.clearance = clearance;
    this.outside = outside;
    this.memory = memory;
    this.cancellation = cancellation;
  }

  /** Changes or looks at the ring as a statement says, and gives the rest of its work. */
  Work begin(Statement statement, int number, Settings settings) {
    clearance.check(statement);
    if (statement instanceof Statement.Select select) {
      return select(select, number, settings);
    } else if (statement instanceof Statement.Insert insert) {
      checkNotResumed();
      return insert(insert, settings);
    } else if (statement instanceof Statement.Explain explain) {
      return listener -> listener.explain(explanation(explain.statement(), settings));
    } else if (statement instanceof Statement.Tell tell) {
      return telling(tell.rows());
    } else if (statement instanceof Statement.Show show) {
      return telling(
          clearance.narrow(show, cancellation.await(venue.engine().listings().of(show.subject()))));
    } else if (statement instanceof Statement.ShowEvents events) {
      return telling(venue.engine().listings().events(events.query()));
    } else if (statement instanceof Statement.ShowTasks tasks) {
      return telling(venue.engine().listings().tasks(tasks.query()));
    } else if (statement instanceof Statement.Describe describe) {
      Table table = describe.table();
      return table.isStream()
          ? telling(venue.engine().streams().status(table).thenApply(s -> Description.of(table, s)))
          : telling(Description.of(table));
    }
    checkNotResumed();
    if (statement instanceof Statement.Recompute recompute) {
      return recompute(recompute, settings);
    }
    cancellation.await(venue.engine().definitions().apply(statement, settings));
    if (statement instanceof Statement.ReplaceQuery replace) {
      return started(replace.version(), settings);
    }
    return statement instanceof Statement.StartQuery query ? started(query, settings) : Work.NONE;
  }

  private Work started(Statement.StartQuery query, Settings settings) {
    Optional<String> warning =
        cancellation.await(venue.engine().definitions().warning(query, settings));
    return listener -> {
      if (Definitions.isInsert(query)) {
        listener.notice("started the query %1$s; DROP QUERY %1$s ends it".formatted(query.name()));
      }
      warning.ifPresent(
          cause -> listener.notice("warning: query %s: %s".formatted(query.name(), cause)));
    };
  }

  private Work recompute(Statement.Recompute statement, Settings settings) {
    Recomputation.Snapshots snapshots =
        (stages, sink) ->
            execute(
                stages, boundedSources(stages), tasks -> List.of(sink), settings, new Progress());
    String summary =
        new Recomputation(
                venue.engine().streams(),
                venue.engine().queries(),
                snapshots,
                cancellation,
                memory.budget().limitBytes() / 2)
            .run(statement, outside::isBounded);
    return listener -> listener.notice(summary);
  }

  /** The lost node may have run on past its last cursor, without the client hearing of it. */
  private void checkNotResumed() {
    if (from.isPresent()) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "the script lost its node during a SELECT. The statements after that may have taken"
              + " effect there, so they were not run again");
    }
  }

  private Work select(Statement.Select select, int number, Settings settings) {
    List<Stage> stages = stagesOf(select, settings);
    if (!follows(select.plan())) {
      Function<Table, Connector> sources = boundedSources(stages);
      return counted(
          stages,
          settings,
          (listener, progress) ->
              execute(
                  stages,
                  sources,
                  tasks -> List.of(listener.select(select.plan().schema())),
                  settings,
                  progress));
    }
    Follower follower =
        new Follower(venue.engine().streams(), memory, stages, settings, cancellation);
    Bookmark start =
        follower.start(script, number, from.filter(mark -> mark.statement() == number));
    return counted(
        stages,
        settings,
        (listener, progress) -> {
          Sink sink = listener.select(select.plan().schema());
          follower.run(start, outside, sink, progress, listener::notice);
        });
  }

  private Work insert(Statement.Insert insert, Settings settings) {
    Table table = insert.table();
    boolean isLoad = table.isStream() && !insert.plan().tables().isEmpty();
    List<Stage> stages =
        stagesOf(
            isLoad ? new Statement.Insert(table, Planner.withPosition(insert.plan())) : insert,
            settings);
    if (follows(insert.plan())) {
      Follower follower =
          new Follower(venue.engine().streams(), memory, stages, settings, cancellation);
      Bookmark start = follower.start(script, 0, Optional.empty());
      return counted(
          stages,
          settings,
          (listener, progress) ->
              follower.run(
                  start,
                  outside,
                  outside.connectorOf(table).append(table, 1).get(0),
                  progress,
                  listener::notice));
    }
    Function<Table, Connector> sources = boundedSources(stages);
    if (!table.isStream()) {
      Connector connector = outside.connectorOf(table);
      boolean ends =
          insert.plan().tables().stream()
              .allMatch(read -> read.isStream() || outside.isBounded(read));
      IntFunction<List<Sink>> sinks =
          tasks -> ends ? connector.write(table, tasks) : connector.append(table, tasks);
      return counted(
          stages,
          settings,
          (listener, progress) -> execute(stages, sources, sinks, settings, progress));
    }
    StreamInsert into = new StreamInsert(venue.engine().streams(), table, cancellation);
    return counted(
        stages,
        settings,
        (listener, progress) -> {
          Sink sink = isLoad ? into.load() : into.delivery();
          execute(stages, sources, tasks -> List.of(sink), settings, progress);
          into.remarks().forEach(listener::notice);
        });
  }

  private boolean follows(Plan plan) {
    return !script.snapshot() && plan.tables().stream().anyMatch(Table::isStream);
  }

  /** All reads share a connector, and so see a stream as of one moment. */
  private Function<Table, Connector> boundedSources(List<Stage> stages) {
    Supplier<Connector> snapshots =
        Suppliers.memoize(() -> venue.engine().streams().snapshots(stages));
    return table -> table.isStream() ? snapshots.get() : outside.connectorOf(table);
  }

  private void execute(
      List<Stage> stages,
      Function<Table, Connector> sources,
      IntFunction<List<Sink>> sinks,
      Settings settings,
      Progress progress) {
    try (Execution execution = new Execution(settings, memory, progress, cancellation)) {
      execution.run(stages, sources, sinks);
    }
  }

  private Work counted(
      List<Stage> stages, Settings settings, BiConsumer<Session.Listener, Progress> work) {
    Work counted =
        listener -> {
          Progress progress = new Progress();
          listener.started(progress);
          work.accept(listener, progress);
          listener.finished(progress);
        };
    return venue.isLasting()
        ? venue.engine().floor().admitting(stages, settings.parallelism(), counted)
        : counted;
  }

  private Work telling(CompletableFuture<Plan.Constant> answer) {
    return telling(cancellation.await(answer));
  }

  private static Work telling(Plan.Constant answer) {
    Batch rows = Values.toBatch(answer.schema().types(), answer.rows());
    return listener -> {
      try (Sink sink = listener.select(answer.schema())) {
        if (!rows.isEmpty()) {
          sink.write(rows);
        }
        sink.commit();
      }
    };
  }

  private static List<Stage> stagesOf(Statement statement, Settings settings) {
    if (statement instanceof Statement.StartQuery query) {
      return Definitions.stagesOf(query, settings);
    }
    Optional<Lifetime> lifetime = settings.updating().stateLifetime();
    return statement instanceof Statement.Insert insert
        ? Planner.stages(insert.plan(), lifetime)
        : Planner.orderedStages(((Statement.Select) statement).plan(), lifetime);
  }

  private static String explanation(Statement statement, Settings settings) {
    String stages = Explanation.of(stagesOf(statement, settings));
    if (!(statement instanceof Statement.StartQuery query)) {
      return stages;
    }
    Table target = query.export().orElse(query.target());
    return "%s\nlasting query, into %s%s"
        .formatted(
            stages,
            target.name(),
            target
                .eventTime()
                .filter(time -> query.holdBackMicros().isPresent())
                .map(time -> " with event time " + target.schema().field(time.column()).name())
                .orElse(""));
  }
}
