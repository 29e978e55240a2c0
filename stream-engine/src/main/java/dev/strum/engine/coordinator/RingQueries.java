package dev.strum.engine.coordinator;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;

import com.google.protobuf.ByteString;
import com.google.protobuf.Message;
import com.google.protobuf.StringValue;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Watermarks;
import dev.strum.engine.checkpoint.Journal;
import dev.strum.engine.dispatch.Tender;
import dev.strum.engine.plan.Move;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Amender;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Event;
import dev.strum.engine.query.MoveInterruptedException;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.query.Weight;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.worker.Workshop;
import dev.strum.proto.Amended;
import dev.strum.proto.Amendment;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.MoveRequest;
import dev.strum.proto.QueryEvent;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.RunName;
import dev.strum.ring.Async;
import dev.strum.ring.Method;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Lasting queries by way of the catalog: a node writes what is wanted, and coordinators do it. */
public final class RingQueries implements Queries {
  private static final Duration DROP_PATIENCE = Duration.ofSeconds(30);
  private static final Duration RUN_PATIENCE = Duration.ofSeconds(30);
  private static final Duration MOVE_PATIENCE = Duration.ofMinutes(30);

  /** By {@link Weight}, of those that a node knows. On a small ring it may have to run them all. */
  private static final long MAX_QUERIES = Runtime.getRuntime().maxMemory() / (1 << 20);

  private static final int PLAN_BYTES_AS_ONE_QUERY = 64 << 10;

  private final Workshop workshop;
  private final Site site;
  private final CompletableFuture<Offices> offices;

  private RingQueries(Workshop workshop) {
    this.workshop = workshop;
    site = workshop.site();
    offices = CompletableFuture.supplyAsync(() -> new Offices(workshop), site.host());
  }

  /** Takes this node's part in the ring's queries, until its host stops. Any thread may call. */
  public static RingQueries start(Workshop workshop) {
    Journal.serve(workshop.logs());
    return new RingQueries(workshop);
  }

  @Override
  public CompletableFuture<Void> create(Query query) {
    var record = recordOf(query);
    if (record.getDefinition().size() > Catalog.MAX_VALUE_BYTES / 2) {
      return CompletableFuture.failedFuture(
          new UserException(
              Category.LIMIT_EXCEEDED,
              "the plan of %s takes %d bytes, and that of a lasting query may take %d"
                  .formatted(
                      query.name(), record.getDefinition().size(), Catalog.MAX_VALUE_BYTES / 2)));
    }
    return checkRoom(query, record)
        .thenCompose(room -> Beginning.describe(query, query.startsNow(), workshop, record))
        .thenCompose(begun -> CatchUps.describe(query, workshop, record))
        .thenApplyAsync(
            described -> record.setId(site.host().random().nextLong()).build(), site.host())
        .thenCompose(
            whole -> {
              var stored = new StoredQuery(StoredQuery.key(query.name()), Catalog.ABSENT, whole);
              return store(stored)
                  .thenCompose(exists -> pinOrigin(stored, query))
                  .thenCompose(pinned -> holdTarget(stored, query));
            });
  }

  @Override
  public CompletableFuture<Void> replace(Query query) {
    QueryRecord.Builder record = recordOf(query).setIsUnderstudy(true);
    return checkRoom(query, record)
        .thenCompose(room -> Beginning.describe(query, false, workshop, record))
        .thenApplyAsync(begun -> record.setId(site.host().random().nextLong()).build(), site.host())
        .thenCompose(
            understudy -> new Audition(workshop, query, understudy, () -> get(query.name())).run());
  }

  @Override
  public CompletableFuture<Void> awaitInput(String name, Duration patience) {
    return get(name)
        .thenApplyAsync(StoredQuery::queryOrOutline, workshop.workers())
        .thenCompose(query -> Ends.of(query, workshop.streams()))
        .thenCompose(
            ends ->
                Errands.insistFor(site.host(), patience, () -> checkRead(name, ends))
                    .exceptionally(stillBehind -> null));
  }

  @Override
  public CompletableFuture<Amender> amend(String name) {
    Function<Amendment, CompletableFuture<Amended>> send =
        request ->
            Errands.insistFor(
                site.host(), RUN_PATIENCE, () -> askCoordinator(name, QueryCalls.AMEND, request));
    return Errands.insistFor(
            site.host(), RUN_PATIENCE, () -> status(name).thenApply(RingQueries::runningEpoch))
        .thenComposeAsync(
            running -> RemoteAmender.begin(name, site.host().random().nextLong(), send),
            site.host());
  }

  @Override
  public CompletableFuture<Void> drop(String name) {
    return get(name)
        .thenCompose(
            stored ->
                markDropping(stored)
                    .thenCompose(outcome -> outcome.applied() ? awaitGone(stored) : drop(name)));
  }

  @Override
  public CompletableFuture<Optional<Query>> named(String name) {
    return find(name)
        .thenApplyAsync(found -> found.map(StoredQuery::queryOrOutline), workshop.workers());
  }

  @Override
  public CompletableFuture<List<Query>> list() {
    return findAll()
        .thenApplyAsync(
            all -> all.stream().map(StoredQuery::queryOrOutline).toList(), workshop.workers());
  }

  @Override
  public CompletableFuture<List<Event>> events(Optional<String> name) {
    return name.map(one -> get(one).thenApply(List::of))
        .orElseGet(this::findAll)
        .thenApplyAsync(
            all ->
                all.stream()
                    .flatMap(query -> eventsOf(query).stream())
                    .sorted(Comparator.comparingLong(Event::timeMicros))
                    .toList(),
            workshop.workers());
  }

  @Override
  public CompletableFuture<Optional<String>> warning(String name) {
    return get(name)
        .thenApplyAsync(stored -> Tender.of(stored, stored.query()), workshop.workers())
        .thenCompose(workshop.dispatcher()::warning);
  }

  @Override
  public CompletableFuture<QueryStatus> status(String name) {
    return askCoordinator(name, QueryCalls.STATUS, StringValue.of(name))
        .thenApply(answer -> PlanCodec.decode(answer.getValue(), QueryStatus.class))
        .exceptionallyCompose(silence -> get(name).thenApply(Reports::withoutCoordinator));
  }

  @Override
  public CompletableFuture<Void> move(String name, Move move) {
    return Errands.insistFor(
            site.host(), RUN_PATIENCE, () -> status(name).thenApply(RingQueries::runningEpoch))
        .thenApplyAsync(
            epoch ->
                MoveRequest.newBuilder()
                    .setRun(
                        RunName.newBuilder().setQuery(StoredQuery.key(name).name()).setEpoch(epoch))
                    .setId(site.host().random().nextLong())
                    .setMove(PlanCodec.encode(move))
                    .build(),
            site.host())
        .thenCompose(
            request ->
                Errands.insistFor(
                    site.host(),
                    MOVE_PATIENCE,
                    () ->
                        get(name)
                            .thenCompose(exists -> askCoordinator(name, QueryCalls.MOVE, request))))
        .thenAccept(
            answer -> {
              if (answer.hasRefusal()) {
                throw new UserException(Category.INVALID_QUERY, answer.getRefusal());
              }
              if (answer.hasInterruption()) {
                throw new MoveInterruptedException(answer.getInterruption());
              }
            });
  }

  @Override
  public CompletableFuture<Optional<String>> drain() {
    return offices.thenComposeAsync(all -> new Drain(workshop, all).run(), site.host());
  }

  /** Where a query's streams ended at some moment. */
  private record Ends(Query query, Map<Table, List<Position>> positions) {
    static CompletableFuture<Ends> of(Query query, Streams streams) {
      Map<Table, List<Position>> positions = new ConcurrentHashMap<>();
      return Async.whenAll(
              query.streamsRead().stream()
                  .map(
                      stream ->
                          streams.newest(stream).thenAccept(ends -> positions.put(stream, ends)))
                  .toList())
          .thenApply(all -> new Ends(query, positions));
    }

    boolean areCoveredBy(Checkpoint checkpoint) {
      return Ties.pinsAt(checkpoint, query).entrySet().stream()
          .allMatch(
              read -> {
                List<Position> ends = requireNonNull(positions.get(read.getKey()));
                return IntStream.range(0, ends.size())
                    .allMatch(
                        partition -> {
                          Position at = read.getValue().get(partition);
                          return at.offset() >= ends.get(partition).offset()
                              || at.watermark() == Watermarks.END;
                        });
              });
    }
  }

  /** Counts this node's copy of the records, so queries that are made at once may pass it. */
  private CompletableFuture<Void> checkRoom(Query query, QueryRecord.Builder record) {
    int weight = record.getWeight();
    return offices
        .thenApplyAsync(all -> all.weightBeside(query.name()), site.host())
        .thenAcceptAsync(
            others -> {
              if (others + weight > MAX_QUERIES) {
                throw new UserException(
                    Category.LIMIT_EXCEEDED,
                    ("the ring has %d lasting queries, %s counts as %d, and the limit is %d;"
                            + " drop some, or give the nodes more --memory")
                        .formatted(others, query.name(), weight, MAX_QUERIES));
              }
            },
            workshop.workers());
  }

  private static QueryRecord.Builder recordOf(Query query) {
    ByteString plan = PlanCodec.encode(query);
    return QueryRecord.newBuilder()
        .setFormatVersion(StoredQuery.FORMAT_VERSION)
        .setDefinition(plan)
        .setWeight(
            Weight.of(query.stages(), query.parallelism()) + plan.size() / PLAN_BYTES_AS_ONE_QUERY)
        .setEpoch(0);
  }

  private CompletableFuture<Void> checkRead(String name, Ends ends) {
    return status(name)
        .thenCompose(
            status ->
                switch (status.state()) {
                  case FAILING, FINISHED, DROPPING -> CompletableFuture.allOf();
                  case STARTING, RUNNING, RECOVERING ->
                      askCoordinator(name, QueryCalls.CHECKPOINT, StringValue.of(name))
                          .thenAccept(last -> checkState(ends.areCoveredBy(last), "it is behind"));
                });
  }

  private static long runningEpoch(QueryStatus status) {
    if (status.state() == QueryStatus.State.FINISHED) {
      throw new UserException(Category.INVALID_QUERY, "the query has finished");
    }
    checkState(status.state() == QueryStatus.State.RUNNING, "the query is not running");
    return status.epoch();
  }

  private <Q extends Message, A extends Message> CompletableFuture<A> askCoordinator(
      String name, Method<Q, A> method, Q request) {
    return offices.thenCompose(all -> all.ask(StoredQuery.key(name).name(), method, request));
  }

  private CompletableFuture<Void> store(StoredQuery query) {
    return site.catalog()
        .compareAndSet(query.key(), Catalog.ABSENT, query.record().toByteString())
        .thenAccept(
            outcome -> {
              if (!outcome.applied()) {
                throw new UserException(
                    Category.INVALID_QUERY,
                    "there is a query named %s already".formatted(query.key().name()));
              }
            });
  }

  /**
   * Others who write to the stream must not make the rows late while the query starts. Should this
   * fail, the first epoch holds them too.
   */
  private CompletableFuture<Void> holdTarget(StoredQuery stored, Query query) {
    return query.ownsTarget()
        ? CompletableFuture.completedFuture(null)
        : query
            .results(workshop.streams(), stored.uniqueName())
            .settle(0, 0, Watermarks.NONE)
            .exceptionally(failure -> null);
  }

  /** Retention does not wait for the first epoch. Should this fail, the coordinator pins too. */
  private CompletableFuture<Void> pinOrigin(StoredQuery stored, Query query) {
    List<CompletableFuture<Void>> pins = new ArrayList<>();
    Ties.pinsAt(stored.record().getOrigin(), query)
        .forEach(
            (stream, origin) ->
                pins.add(workshop.streams().pin(stream, stored.uniqueName(), origin)));
    return Async.whenAll(pins).exceptionally(leftToCoordinator -> null);
  }

  private CompletableFuture<Outcome> markDropping(StoredQuery stored) {
    QueryRecord marked = stored.markedDropping();
    return site.catalog().compareAndSet(stored.key(), stored.revision(), marked.toByteString());
  }

  private CompletableFuture<Void> awaitGone(StoredQuery dropped) {
    String name = dropped.key().name();
    return Errands.insistFor(
        site.host(),
        DROP_PATIENCE,
        () ->
            find(name)
                .thenAccept(
                    found ->
                        checkState(
                            found.isEmpty()
                                || found.get().record().getId() != dropped.record().getId(),
                            "%s has stopped, and will be gone once all that it holds can be reached",
                            name)));
  }

  private CompletableFuture<StoredQuery> get(String name) {
    return find(name)
        .thenApply(
            found ->
                found.orElseThrow(
                    () ->
                        new UserException(
                            Category.UNKNOWN_NAME, "there is no query named " + name)));
  }

  private CompletableFuture<Optional<StoredQuery>> find(String name) {
    return site.catalog()
        .get(StoredQuery.key(name))
        .thenApply(entry -> entry.map(StoredQuery::from));
  }

  private CompletableFuture<List<StoredQuery>> findAll() {
    return site.catalog()
        .list(StoredQuery.NAMESPACE)
        .thenApplyAsync(
            listing -> listing.entries().stream().map(StoredQuery::from).toList(),
            workshop.workers());
  }

  private static List<Event> eventsOf(StoredQuery query) {
    List<QueryEvent> events = query.record().getHistory().getEventsList();
    String name = events.isEmpty() ? "" : query.queryOrOutline().name();
    return events.stream().map(event -> Event.from(name, event)).toList();
  }
}
