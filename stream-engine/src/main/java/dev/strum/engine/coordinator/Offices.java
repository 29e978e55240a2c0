package dev.strum.engine.coordinator;

import com.google.protobuf.BytesValue;
import com.google.protobuf.Message;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.query.QueryCalls;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.worker.Deployments;
import dev.strum.engine.worker.Workshop;
import dev.strum.ring.Method;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.election.Members;
import dev.strum.ring.election.Role;
import dev.strum.ring.site.Site;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * This node's part in the election of coordinators, and the coordinators that it is. It knows the
 * queries in its vicinity, and those that it coordinates or has tasks of. Make and use it on the
 * host's thread.
 */
final class Offices {
  static final String ROLE_PREFIX = "query/";

  /** The node that follows a query's name, and one to stand in for it. */
  private static final int CANDIDATES = 2;

  private final Workshop workshop;
  private final Site site;
  private final Mirror<StoredQuery> queries;
  private final Deployments deployments;
  private final Pacer pacer;
  private final Sweeper sweeper;
  private final Map<String, Office> offices = new ConcurrentHashMap<>();

  Offices(Workshop workshop) {
    this.workshop = workshop;
    site = workshop.site();
    pacer = new Pacer(site.host());
    queries =
        new Mirror<>(
            site.host(),
            site.catalog(),
            StoredQuery.NAMESPACE,
            site.vicinity(),
            StoredQuery::from,
            this::onChange);
    deployments =
        new Deployments(
            workshop,
            queries,
            notice -> ask(notice.getRun().getQuery(), QueryCalls.NOTICE, notice));
    sweeper = new Sweeper(workshop, queries);
    serveCoordinators();
    Turnstile.serve(site);
    var unused =
        queries
            .load()
            .thenRun(
                () -> {
                  sweeper.sweepSoon();
                  new Arrival(workshop, this).begin(names());
                });
  }

  /** The weight of all queries but one, as far as this node has heard. */
  long weightBeside(String name) {
    Key own = StoredQuery.key(name);
    return queries.values().stream()
        .filter(query -> !query.key().equals(own))
        .mapToLong(query -> query.record().getWeight())
        .sum();
  }

  /** Of the queries that it knows. */
  List<String> names() {
    return queries.names();
  }

  boolean knowsAll() {
    return queries.knowsAll();
  }

  Optional<StoredQuery> entry(String name) {
    return queries.get(name);
  }

  /** Calls a query's coordinator. Any thread may. */
  <Q extends Message, A extends Message> CompletableFuture<A> ask(
      String name, Method<Q, A> method, Q request) {
    CompletableFuture<Optional<Peer>> found =
        offices.containsKey(name)
            ? CompletableFuture.completedFuture(coordinatorOf(name))
            : lookUpCoordinator(name);
    return found.thenCompose(
        coordinator ->
            method.call(
                site.calls(),
                coordinator.orElseThrow(
                    () -> new IllegalStateException("the query has no coordinator")),
                request));
  }

  /** Begins to give a query's role to another node, if this one has it. It may be repeated. */
  void passOn(String name, Peer heir) {
    Office office = offices.get(name);
    if (office != null && office.coordinator != null) {
      office.coordinator.standDown(heir, () -> office.role.passTo(heir));
    }
  }

  Optional<Peer> coordinatorOf(String name) {
    return Optional.ofNullable(offices.get(name))
        .flatMap(office -> office.role.leadership())
        .map(Leadership::leader);
  }

  private CompletableFuture<Optional<Peer>> lookUpCoordinator(String name) {
    return site.catalog()
        .get(StoredQuery.key(name))
        .thenCompose(
            entry ->
                entry
                    .map(StoredQuery::from)
                    .map(query -> site.elections().lookUp(ROLE_PREFIX + query.uniqueName()))
                    .orElse(CompletableFuture.completedFuture(Optional.empty())))
        .thenApply(leadership -> leadership.map(Leadership::leader));
  }

  private void serveCoordinators() {
    serve(
        QueryCalls.NOTICE,
        (caller, notice) -> {
          ownOrFail(notice.getRun().getQuery()).hear(caller, notice);
          return Method.done();
        });
    serve(
        QueryCalls.MOVE, (caller, request) -> ownOrFail(request.getRun().getQuery()).move(request));
    serve(
        QueryCalls.CHECKPOINT,
        (caller, name) -> ownOrFail(name.getValue()).epoch().nextCheckpoint());
    serve(
        QueryCalls.AMEND,
        (caller, request) -> ownOrFail(request.getQuery()).epoch().amend(request));
    serve(QueryCalls.VACATE, (caller, name) -> ownOrFail(name.getValue()).vacate(caller));
    serve(
        QueryCalls.TRANSFER,
        (caller, request) -> ownOrFail(request.getQuery()).transfer(caller, request));
    serve(QueryCalls.STATUS, (caller, name) -> encoded(ownOrFail(name.getValue()).status()));
    serve(
        QueryCalls.LOADS,
        (caller, name) -> encoded(new Arrival.Loads(ownOrFail(name.getValue()).loads())));
  }

  private <Q extends Message, A extends Message> void serve(
      Method<Q, A> method, BiFunction<Peer, Q, CompletableFuture<A>> handler) {
    method.serve(site.calls(), site.host(), handler);
  }

  private static CompletableFuture<BytesValue> encoded(Object value) {
    return CompletableFuture.completedFuture(BytesValue.of(PlanCodec.encode(value)));
  }

  private Coordinator ownOrFail(String name) {
    return own(StoredQuery.key(name).name())
        .orElseThrow(() -> new IllegalStateException("the query's coordinator has changed"));
  }

  private Optional<Coordinator> own(String name) {
    return Optional.ofNullable(offices.get(name)).map(office -> office.coordinator);
  }

  private void onChange(String name) {
    deployments.review(name);
    Optional<StoredQuery> stored = queries.get(name);
    Office office = offices.get(name);
    if (office != null && !stored.map(StoredQuery::uniqueName).equals(Optional.of(office.name))) {
      offices.remove(name);
      office.close();
      if (queries.knows(name)) {
        office.clearAway();
      }
    }
    stored.ifPresent(
        query -> {
          offices.computeIfAbsent(name, same -> new Office(query)).latest = query;
          own(name).ifPresent(own -> own.review(query));
        });
  }

  private final class Office {
    private final String name;
    private final String key;
    private final Role role;
    private StoredQuery latest;
    private @Nullable Coordinator coordinator;
    private boolean hasLed;
    private String lastLeader = "its coordinator";

    Office(StoredQuery query) {
      name = query.uniqueName();
      key = query.key().name();
      latest = query;
      role =
          site.elections()
              .open(
                  ROLE_PREFIX + name,
                  Members.near(site.ring(), key, CANDIDATES),
                  this::onLeadership);
    }

    void close() {
      role.close();
      resign();
    }

    /** For a query that is gone, and not merely out of sight. */
    void clearAway() {
      sweeper.sweepAfter(latest);
      // One that was deposed without knowing it may have posted the query again after its drop.
      if (hasLed) {
        var unused = workshop.dispatcher().withdraw(name);
      }
    }

    private void onLeadership(Optional<Leadership> leadership) {
      resign();
      if (leadership.isPresent() && leadership.get().leader().equals(site.self())) {
        queries.pin(key);
        StoredQuery query = queries.get(key).orElseThrow();
        coordinator = new Coordinator(workshop, pacer, query, leadership.get().epoch());
        hasLed = true;
        coordinator.succeed(lastLeader);
      }
      leadership.ifPresent(known -> lastLeader = "its coordinator, " + known.leader().name() + ",");
    }

    private void resign() {
      if (coordinator != null) {
        coordinator.close();
        coordinator = null;
        queries.unpin(key);
      }
    }
  }
}
