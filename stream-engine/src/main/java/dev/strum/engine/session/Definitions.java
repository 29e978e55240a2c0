package dev.strum.engine.session;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import dev.strum.columns.UserException;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Makes, changes and drops streams and lasting queries. Each change runs to its end even if its
 * client has gone, and can be tried again if its node is lost halfway.
 */
final class Definitions {
  private final Engine engine;
  private final Streams streams;
  private final Queries queries;

  Definitions(Engine engine) {
    this.engine = engine;
    streams = engine.streams();
    queries = engine.queries();
  }

  CompletableFuture<?> apply(Statement statement, Settings settings) {
    if (statement instanceof Statement.CreateStream create) {
      return create(create);
    } else if (statement instanceof Statement.StartQuery query) {
      return start(query, settings);
    } else if (statement instanceof Statement.Advance advance) {
      return streams.advance(advance.stream(), advance.watermark());
    } else if (statement instanceof Statement.AddColumn add) {
      return streams.alter(add.stream().name(), stream -> withColumn(stream, add));
    } else if (statement instanceof Statement.SetOptions set) {
      return streams.alter(set.stream().name(), stream -> stream.withOptions(set.options()));
    } else if (statement instanceof Statement.DropStream drop) {
      return drop(drop.stream());
    } else if (statement instanceof Statement.MoveTasks tasks) {
      return queries.move(tasks.query(), tasks.move());
    }
    return queries.drop(((Statement.DropQuery) statement).name());
  }

  static boolean isInsert(Statement.StartQuery query) {
    return !ownsTarget(query) || query.export().isPresent();
  }

  /** Where the target's time is the query's, the query reads its tables by theirs. */
  static List<Stage> stagesOf(Statement.StartQuery query) {
    List<Stage> stages = new ArrayList<>(Planner.stages(query.plan()));
    if (query.holdBackMicros().isEmpty()) {
      return stages;
    }
    stages.replaceAll(
        stage ->
            stage.origin() instanceof Stage.Read read
                ? new Stage(new Stage.Read(read.scan(), true), stage.steps(), stage.schema())
                : stage);
    long micros = query.holdBackMicros().getAsLong();
    if (micros > 0) {
      Stage last = stages.remove(stages.size() - 1);
      List<Step> steps = new ArrayList<>(last.steps());
      steps.add(new Step.HoldBack(last.schema(), micros));
      stages.add(new Stage(last.origin(), steps, last.schema()));
    }
    return stages;
  }

  private static boolean ownsTarget(Statement.StartQuery query) {
    return StreamOptions.of(query.target()).owner().isPresent();
  }

  /** Another session may make the stream between this one's look and its try. */
  private CompletableFuture<Table> create(Statement.CreateStream create) {
    CompletableFuture<Table> made = streams.create(create.stream());
    return create.mayExist()
        ? made.exceptionallyCompose(
            failure ->
                streams
                    .find(create.stream().name())
                    .thenCompose(found -> found.isPresent() ? completedFuture(found.get()) : made))
        : made;
  }

  private CompletableFuture<Void> start(Statement.StartQuery statement, Settings settings) {
    if (!ownsTarget(statement)) {
      return queries.create(query(statement, statement.target(), settings));
    }
    return resultStream(statement.target())
        .thenCompose(
            target -> {
              Query query = query(statement, target, settings);
              return engine
                  .exports()
                  .prepare(query)
                  .thenCompose(prepared -> queries.create(query))
                  .exceptionallyCompose(failure -> undo(query, failure))
                  .thenRun(() -> engine.exports().start(query));
            });
  }

  /** Makes a query's stream, or takes over the one that an earlier try left without a query. */
  private CompletableFuture<Table> resultStream(Table declared) {
    return streams
        .find(declared.name())
        .thenCompose(
            found -> {
              if (found.isEmpty() || StreamOptions.of(found.get()).owner().isEmpty()) {
                return streams.create(declared);
              }
              Table left = found.get();
              boolean fits =
                  left.schema().equals(declared.schema())
                      && left.eventTime().equals(declared.eventTime())
                      && left.options().equals(declared.options());
              return fits
                  ? completedFuture(left)
                  : dropIfOrphaned(left).thenCompose(done -> streams.create(declared));
            });
  }

  /** A query that was stored after all, its answer lost, has been created. */
  private CompletableFuture<Void> undo(Query query, Throwable failure) {
    boolean isRefused = failure.getCause() instanceof UserException;
    return dropIfOrphaned(query.target())
        .exceptionally(alsoFailed -> Optional.empty())
        .thenCompose(
            owner ->
                !isRefused && owner.filter(query::equals).isPresent()
                    ? CompletableFuture.allOf()
                    : failedFuture(failure));
  }

  /** Gives the query that owns a stream, or else drops the stream. */
  private CompletableFuture<Optional<Query>> dropIfOrphaned(Table stream) {
    return queries
        .named(stream.name())
        .thenApply(
            found -> found.filter(query -> query.target().streamId().equals(stream.streamId())))
        .thenCompose(
            owner ->
                owner.isPresent()
                    ? completedFuture(owner)
                    : streams.drop(stream).thenApply(done -> owner));
  }

  private Query query(Statement.StartQuery statement, Table target, Settings session) {
    Settings settings = session;
    for (Statement.Set set : statement.settings()) {
      settings = settings.with(set.key(), set.value());
    }
    return new Query(
        statement.name(),
        statement.sql(),
        stagesOf(statement),
        target,
        ownsTarget(statement),
        statement.holdBackMicros().isPresent(),
        settings.parallelism(),
        settings.startsNow(),
        settings.reading().idleTimeout(),
        statement.export().map(table -> new Query.Export(table, engine.site().self().id())));
  }

  /** The change may be tried twice, or race with another session's. */
  private static Table withColumn(Table stream, Statement.AddColumn add) {
    if (stream.stored().fields().contains(add.column())) {
      return stream;
    }
    if (stream.schema().names().stream().anyMatch(add.column().name()::equalsIgnoreCase)) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "stream %s already has a column %s".formatted(stream.name(), add.column().name()));
    }
    // Senders that have yet to hear of it must go on working.
    String optional = Integer.toString(TextFormat.optionalColumns(stream.options()) + 1);
    return stream
        .withColumn(add.column())
        .withOptions(Map.of(TextFormat.OPTIONAL_COLUMNS, optional));
  }

  private CompletableFuture<Void> drop(Table stream) {
    if (StreamOptions.of(stream).owner().isEmpty()) {
      return streams.drop(stream);
    }
    return dropIfOrphaned(stream)
        .thenCompose(
            owner -> owner.map(Query::name).map(queries::drop).orElseGet(CompletableFuture::allOf));
  }
}
