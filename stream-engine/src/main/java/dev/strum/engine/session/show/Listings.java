package dev.strum.engine.session.show;

import static dev.strum.columns.Type.BIGINT;
import static dev.strum.columns.Type.DOUBLE;
import static dev.strum.columns.Type.INT;
import static dev.strum.columns.Type.STRING;

import com.google.common.base.Strings;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.Timestamps;
import dev.strum.engine.dispatch.Dispatcher;
import dev.strum.engine.dispatch.Posting;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.planner.Explanation;
import dev.strum.engine.query.Event;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.session.lasting.Exports;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.StreamStatus;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.topic.Junction;
import dev.strum.pubsub.TopicInfo;
import dev.strum.ring.Async;
import java.time.Duration;
import java.time.LocalDateTime;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** The rows of SHOW. */
public final class Listings {
  private static final Type TIME = Type.timestamp(3);

  /** Something, and how it is doing unless it is gone or out of reach. */
  private record Seen<T, S>(T item, Optional<S> status) {
    @Nullable Object get(Function<S, @Nullable Object> figure) {
      return status.isPresent() ? figure.apply(status.get()) : null;
    }
  }

  private final Roster roster;
  private final Streams streams;
  private final Queries queries;
  private final Dispatcher dispatcher;
  private final Exports exports;
  private final Junction junction;

  public Listings(
      Roster roster,
      Streams streams,
      Queries queries,
      Dispatcher dispatcher,
      Exports exports,
      Junction junction) {
    this.roster = roster;
    this.streams = streams;
    this.queries = queries;
    this.dispatcher = dispatcher;
    this.exports = exports;
    this.junction = junction;
  }

  public CompletableFuture<Plan.Constant> of(Statement.Subject subject) {
    return switch (subject) {
      case NODES -> roster.take().thenApply(Listings::nodes);
      case STREAMS -> look(streams.list(), streams::status).thenApply(Listings::streams);
      case QUERIES -> look(queries.list(), this::status).thenApply(Listings::queries);
      case BOARD -> dispatcher.postings().thenApply(Listings::board);
      case TOPICS -> junction.topics().thenApply(Listings::topics);
    };
  }

  public CompletableFuture<Plan.Constant> tasks(String name) {
    return queries
        .named(name)
        .thenCombine(
            queries.status(name),
            (found, status) ->
                found
                    .filter(query -> !query.isOutline())
                    .map(query -> tasks(query.stages(), status.tasks()))
                    .orElseGet(() -> tasks(List.of(), List.of())));
  }

  public CompletableFuture<Plan.Constant> events(Optional<String> query) {
    return queries
        .events(query)
        .thenApply(
            events ->
                new Rows<>(events)
                    .with("time", TIME, event -> time(event.timeMicros()))
                    .with("query", STRING, Event::query)
                    .with("event", STRING, Event::kind)
                    .with("detail", STRING, Event::detail)
                    .with("reason", STRING, Event::reason)
                    .build());
  }

  /** A query may be well, and yet its rows may not reach their files. */
  private CompletableFuture<QueryStatus> status(Query query) {
    return queries
        .status(query.name())
        .thenCombine(
            exports.holdUp(query),
            (status, holdUp) -> holdUp.map(status::waitingFor).orElse(status));
  }

  private static Plan.Constant tasks(List<Stage> stages, List<QueryStatus.Task> tasks) {
    return new Rows<>(tasks)
        .with("task", INT, QueryStatus.Task::task)
        .with("stage", INT, task -> task.stage() + 1)
        .with("operators", STRING, task -> Explanation.of(stages.get(task.stage())))
        .with("node", STRING, QueryStatus.Task::node)
        .with("first_key_group", INT, task -> task.groups().map(KeyGroups::first).orElse(null))
        .with("last_key_group", INT, task -> task.groups().map(KeyGroups::last).orElse(null))
        .with("state_bytes", BIGINT, QueryStatus.Task::stateBytes)
        .build();
  }

  private static Plan.Constant nodes(List<Roster.Member> ring) {
    return new Rows<>(
            ring.stream().sorted(Comparator.comparing(each -> each.node().name())).toList())
        .with("name", STRING, member -> member.node().name())
        .with("address", STRING, member -> Strings.emptyToNull(member.node().address()))
        .with("state", STRING, member -> member.successor().isPresent() ? "up" : "down")
        .with("successor", STRING, member -> member.successor().orElse(null))
        .build();
  }

  private static Plan.Constant streams(List<Seen<Table, StreamStatus>> streams) {
    return new Rows<>(streams)
        .with("name", STRING, stream -> stream.item.name())
        .with("partitions", INT, stream -> StreamOptions.of(stream.item).partitions())
        .with("query", STRING, stream -> StreamOptions.of(stream.item).owner().orElse(null))
        .with("retention", STRING, stream -> stream.item.options().get("retention"))
        .with("watermark", TIME, stream -> stream.get(status -> time(status.watermark())))
        .with("rows", BIGINT, stream -> stream.get(StreamStatus::rows))
        .with("late_rows", BIGINT, stream -> stream.get(StreamStatus::late))
        .with("rejected_rows", BIGINT, stream -> stream.get(StreamStatus::rejected))
        .with("duplicate_rows", BIGINT, stream -> stream.get(StreamStatus::duplicates))
        .with("bytes", BIGINT, stream -> stream.get(StreamStatus::bytes))
        .with(
            "primaries",
            STRING,
            stream -> stream.get(status -> String.join(", ", status.primaries())))
        .build();
  }

  private static Plan.Constant queries(List<Seen<Query, QueryStatus>> queries) {
    return new Rows<>(queries)
        .with("name", STRING, query -> query.item.name())
        .with("state", STRING, query -> query.get(s -> s.state().name().toLowerCase(Locale.ROOT)))
        .with("coordinator", STRING, query -> query.get(s -> s.coordinator().orElse(null)))
        .with("epoch", BIGINT, query -> query.get(QueryStatus::epoch))
        .with("watermark", TIME, query -> query.get(status -> time(status.watermark())))
        .with("lag", DOUBLE, query -> query.get(status -> status.lag().toMillis() / 1e3))
        .with("late_rows", BIGINT, query -> query.get(QueryStatus::lateRows))
        .with("state_bytes", BIGINT, query -> query.get(QueryStatus::stateBytes))
        .with("waiting_for", STRING, query -> query.get(s -> s.waitingFor().orElse(null)))
        .build();
  }

  private static Plan.Constant board(List<Posting> postings) {
    return new Rows<>(postings)
        .with("query", STRING, Posting::query)
        .with("state", STRING, Posting::state)
        .with("requires", STRING, each -> Strings.emptyToNull(String.join(", ", each.requires())))
        .with("tasks", INT, Posting::tasks)
        .with("unclaimed", INT, Posting::unclaimed)
        .with("cost_ms", DOUBLE, each -> millis(each.cost()))
        .with("finish_ms", DOUBLE, each -> each.finish().map(Listings::millis).orElse(null))
        .with("deadline_ms", DOUBLE, each -> each.deadline().map(Listings::millis).orElse(null))
        .with("joined", STRING, each -> Strings.emptyToNull(String.join(", ", each.joined())))
        .with("warning", STRING, each -> each.warning().orElse(null))
        .build();
  }

  private static double millis(Duration time) {
    return TimeUnit.MICROSECONDS.convert(time) / 1e3;
  }

  private static Plan.Constant topics(List<TopicInfo> topics) {
    return new Rows<>(topics)
        .with("name", STRING, TopicInfo::name)
        .with("mode", STRING, topic -> topic.mode().name().toLowerCase(Locale.ROOT))
        .with("root", STRING, topic -> topic.root().orElse(null))
        .with("lasting_subscriptions", INT, TopicInfo::mailboxes)
        .build();
  }

  private static @Nullable LocalDateTime time(long watermark) {
    return Watermarks.isFinite(watermark)
        ? Values.toDateTime(Timestamps.truncate(watermark, TIME.precision()))
        : null;
  }

  /** Asks after all items at once. */
  private static <T, S> CompletableFuture<List<Seen<T, S>>> look(
      CompletableFuture<List<T>> items, Function<T, CompletableFuture<S>> status) {
    return items.thenCompose(
        all ->
            Async.all(
                all.stream()
                    .map(
                        item ->
                            status
                                .apply(item)
                                .handle(
                                    (answer, failure) ->
                                        new Seen<>(item, Optional.ofNullable(answer))))
                    .toList()));
  }
}
