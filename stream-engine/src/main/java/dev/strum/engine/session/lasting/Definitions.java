package dev.strum.engine.session.lasting;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.Lists;
import dev.strum.columns.UserException;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Step;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Planner;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.Shedding;
import dev.strum.engine.query.Terms;
import dev.strum.engine.session.execution.Settings;
import dev.strum.engine.sql.Flow;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.topic.Junction;
import dev.strum.pubsub.Mode;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Makes, changes and drops streams and lasting queries. Each change runs to its end even if its
 * client has gone, and can be tried again if its node is lost halfway.
 */
public final class Definitions {
  /** For it to take the rows that were sent before the statement that replaces it. */
  private static final Duration PATIENCE_WITH_OLD_VERSION = Duration.ofSeconds(2);

  private final NodeId self;
  private final Streams streams;
  private final Queries queries;
  private final Exports exports;
  private final Junction junction;
  private final Claims claims;

  public Definitions(
      Site site, Streams streams, Queries queries, Exports exports, Junction junction) {
    self = site.self().id();
    this.streams = streams;
    this.queries = queries;
    this.exports = exports;
    this.junction = junction;
    claims = new Claims(site.catalog(), streams);
  }

  public CompletableFuture<?> apply(Statement statement, Settings settings) {
    if (statement instanceof Statement.CreateStream create) {
      return create(create).thenCompose(junction::defined);
    } else if (statement instanceof Statement.StartQuery query) {
      return start(query, settings);
    } else if (statement instanceof Statement.ReplaceQuery replace) {
      return replace(replace.version(), settings);
    } else if (statement instanceof Statement.Advance advance) {
      return streams.advance(advance.stream(), advance.watermark());
    } else if (statement instanceof Statement.AddColumn add) {
      return streams
          .alter(add.stream().name(), stream -> withColumn(stream, add))
          .thenCompose(junction::defined);
    } else if (statement instanceof Statement.SetOptions set) {
      return streams
          .alter(set.stream().name(), stream -> stream.withOptions(set.options()))
          .thenCompose(junction::defined);
    } else if (statement instanceof Statement.SetTopicMode set) {
      return junction.setMode(set.topic(), set.mesh() ? Mode.MESH : Mode.TREE);
    } else if (statement instanceof Statement.DropStream drop) {
      return drop(drop.stream());
    } else if (statement instanceof Statement.MoveTasks tasks) {
      return queries.move(tasks.query(), tasks.move());
    }
    String name = ((Statement.DropQuery) statement).name();
    return queries
        .named(name)
        .thenCompose(
            found ->
                found
                    .filter(Query::ownsTarget)
                    .map(query -> drop(query.target()))
                    .orElseGet(() -> queries.drop(name)));
  }

  /**
   * What to warn of once a query has been started. If that cannot be found out, it has started
   * still.
   */
  public CompletableFuture<Optional<String>> warning(Statement.StartQuery query, Settings session) {
    Terms terms = settingsOf(query, session).terms();
    return terms.deadline().isEmpty() && terms.requires().isEmpty()
        ? completedFuture(Optional.empty())
        : queries.warning(query.name()).exceptionally(failure -> Optional.empty());
  }

  /** Completes once every node that is up stores the topics of all streams. */
  public CompletableFuture<Void> announceStreams() {
    return streams
        .list()
        .thenCompose(all -> Async.whenAll(all.stream().map(junction::defined).toList()));
  }

  public static Flow flowOf(Query query) {
    return new Flow(
        query.name(),
        query.sql(),
        Stage.reads(query.stages()).stream().map(read -> read.scan().table()).toList(),
        query.target().name(),
        !query.ownsTarget() || query.export().isPresent());
  }

  public static boolean isInsert(Statement.StartQuery query) {
    return !ownsTarget(query) || query.export().isPresent();
  }

  /** Where the target's time is the query's, the query reads its tables by theirs. */
  public static List<Stage> stagesOf(Statement.StartQuery query, Settings session) {
    List<Stage> stages =
        new ArrayList<>(
            Planner.stages(query.plan(), settingsOf(query, session).updating().stateLifetime()));
    stages.replaceAll(stage -> stage.allowingLateness(query.latenessMicros()));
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
    Terms terms = settingsOf(statement, settings).terms();
    if (!terms.sheds()) {
      return start(statement, settings, Optional.empty());
    }
    Duration deadline = terms.deadline().orElse(Shedding.USUAL_DEADLINE);
    return resultStream(Shedding.declareReports(statement.name(), statement.target()))
        .thenCompose(
            reports ->
                start(statement, settings, Optional.of(new Shedding(deadline, reports)))
                    .exceptionallyCompose(
                        failure ->
                            dropIfOrphaned(reports)
                                .handle((owner, alsoFailed) -> null)
                                .thenCompose(undone -> failedFuture(failure))));
  }

  private CompletableFuture<Void> start(
      Statement.StartQuery statement, Settings settings, Optional<Shedding> shedding) {
    if (!ownsTarget(statement)) {
      return launch(query(statement, statement.target(), settings, shedding));
    }
    return resultStream(statement.target())
        .thenCompose(
            target -> {
              Query query = query(statement, target, settings, shedding);
              return exports
                  .prepare(query)
                  .thenCompose(prepared -> launch(query))
                  .exceptionallyCompose(failure -> undo(query, failure))
                  .thenRun(() -> exports.start(query));
            });
  }

  /** The result's options change last, so that a version that fails shortens no retention. */
  private CompletableFuture<?> replace(Statement.StartQuery version, Settings settings) {
    return queries
        .awaitInput(version.name(), PATIENCE_WITH_OLD_VERSION)
        .thenCompose(read -> queries.named(version.name()))
        .thenCompose(
            old -> {
              Optional<Shedding> shedding =
                  sheddingOf(version, settings, old.flatMap(Query::shedding));
              return streams
                  .alter(version.name(), result -> StreamOptions.widened(result, version.target()))
                  .thenCompose(
                      target -> queries.replace(query(version, target, settings, shedding)));
            })
        .thenCompose(
            tookOver ->
                streams.alter(
                    version.name(), result -> StreamOptions.replaced(result, version.target())));
  }

  /** A new version goes on writing to the old one's reports. */
  private static Optional<Shedding> sheddingOf(
      Statement.StartQuery version, Settings settings, Optional<Shedding> old) {
    Terms terms = settingsOf(version, settings).terms();
    if (terms.sheds() != old.isPresent()) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "a new version of %s must keep its 'on-overload' = '%s'"
              .formatted(version.name(), old.isPresent() ? "shed" : "slow"));
    }
    return old.map(
        was -> new Shedding(terms.deadline().orElse(Shedding.USUAL_DEADLINE), was.reports()));
  }

  /** Creates a query, and takes it back if a DROP of one of its streams has come first. */
  private CompletableFuture<Void> launch(Query query) {
    List<Table> used = new ArrayList<>(query.streamsRead());
    if (!query.ownsTarget()) {
      used.add(query.target());
    }
    return queries
        .create(query)
        .thenCompose(created -> claims.claim(used))
        .thenCompose(
            lost ->
                lost.isEmpty()
                    ? CompletableFuture.allOf()
                    : queries
                        .drop(query.name())
                        .thenRun(
                            () -> {
                              throw new UserException(
                                  UserException.Category.UNKNOWN_NAME,
                                  "stream %s is being dropped; if that was cut short, DROP it again"
                                      .formatted(lost.get(0)));
                            }));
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
        .named(StreamOptions.of(stream).owner().orElse(stream.name()))
        .thenApply(found -> found.filter(query -> query.isOutline() || query.owns(stream)))
        .thenCompose(
            owner ->
                owner.isPresent()
                    ? completedFuture(owner)
                    : streams.drop(stream).thenApply(done -> owner));
  }

  private Query query(
      Statement.StartQuery statement, Table target, Settings session, Optional<Shedding> shedding) {
    Settings settings = settingsOf(statement, session);
    return new Query(
        statement.name(),
        statement.sql(),
        stagesOf(statement, session),
        target,
        ownsTarget(statement),
        statement.holdBackMicros().isPresent(),
        settings.parallelism(),
        settings.startsNow(),
        settings.reading().idleTimeout(),
        settings.terms(),
        shedding,
        statement.export().map(table -> new Query.Export(table, self)),
        statement.stretch());
  }

  private static Settings settingsOf(Statement.StartQuery statement, Settings session) {
    Settings settings = session;
    for (Statement.Set set : statement.settings()) {
      settings = settings.with(set.key(), set.value());
    }
    return settings;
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
    return claims
        .close(stream, () -> checkUnused(stream.name()))
        .thenCompose(closed -> free(stream))
        .thenCompose(freed -> claims.forget(stream));
  }

  private CompletableFuture<Void> checkUnused(String stream) {
    return queries
        .list()
        .thenAccept(
            all -> {
              for (Flow flow : Lists.transform(all, Definitions::flowOf)) {
                if (flow.reads(stream) || flow.feeds(stream)) {
                  throw new UserException(
                      UserException.Category.INVALID_QUERY,
                      "stream %s cannot be dropped: the query %s has just begun to use it"
                          .formatted(stream, flow.query()));
                }
              }
            });
  }

  private CompletableFuture<Void> free(Table stream) {
    if (StreamOptions.of(stream).owner().isEmpty()) {
      return streams.drop(stream);
    }
    return dropIfOrphaned(stream)
        .thenCompose(
            owner -> owner.map(Query::name).map(queries::drop).orElseGet(CompletableFuture::allOf));
  }
}
