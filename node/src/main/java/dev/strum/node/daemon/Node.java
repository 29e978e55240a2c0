package dev.strum.node.daemon;

import static java.util.Objects.requireNonNull;

import com.google.common.base.Throwables;
import com.google.common.io.Closer;
import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import dev.strum.client.Token;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.RestoreMark;
import dev.strum.engine.session.Engine;
import dev.strum.log.replication.ReplicatedLogs;
import dev.strum.node.backup.Backups;
import dev.strum.node.http.Gate;
import dev.strum.node.http.Port;
import dev.strum.node.mqtt.Cover;
import dev.strum.node.mqtt.MqttDoor;
import dev.strum.node.security.Exposure;
import dev.strum.node.security.Security;
import dev.strum.node.security.Tls;
import dev.strum.node.security.Tokens;
import dev.strum.proto.NodeRecord;
import dev.strum.proto.NodeState;
import dev.strum.pubsub.broker.RingBroker;
import dev.strum.pubsub.group.Groups;
import dev.strum.ring.Async;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.raft.ReplicatedCatalog;
import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.clock.RingClock;
import dev.strum.ring.election.Elections;
import dev.strum.ring.site.Detours;
import dev.strum.ring.site.Site;
import dev.strum.ring.transport.Dialer;
import dev.strum.ring.transport.Seed;
import dev.strum.ring.transport.Transport;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.ext.web.Router;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One member of a ring, from its start to its stop. */
public final class Node implements AutoCloseable {
  /** Neighbours that have not heard a farewell by then will notice the silence instead. */
  private static final Duration FAREWELL_LIMIT = Duration.ofSeconds(1);

  /** A returning node serves by then, even if all whom it knows are silent. */
  private static final Duration REJOIN_LIMIT = Duration.ofMillis(750);

  /**
   * A witness that answers later still stops a node with an old folder, but after it has served.
   */
  private static final Duration WITNESS_LIMIT = Duration.ofSeconds(1);

  /** A node that has just started has other work, and may not have heard of all logs. */
  private static final Duration SWEEP_DELAY = Duration.ofSeconds(5);

  private final NodeOptions options;
  private final Closer parts;
  private final CompletableFuture<Void> ended = new CompletableFuture<>();
  private final DataFolder folder;
  private final Vertx vertx;
  private final Optional<Security> security;
  private final Dialer dialer;
  private final Port port;
  private final Optional<MqttDoor> mqtt;
  private final Peer self;

  /** For work that may wait for the disk, which the ring's thread must not. */
  private final ScheduledExecutorService chores =
      Executors.newSingleThreadScheduledExecutor(
          new ThreadFactoryBuilder().setDaemon(true).setNameFormat("strum-chores").build());

  private Supplier<CompletableFuture<Optional<String>>> drain =
      () -> CompletableFuture.completedFuture(Optional.empty());

  private @Nullable Router routes;
  private Optional<Token> invitation = Optional.empty();

  private Node(NodeOptions options, Closer parts) throws InterruptedException {
    this.options = options;
    this.parts = parts;
    folder = parts.register(DataFolder.open(options.data()));
    Identity.prepare(folder, options);
    parts.register(() -> MoreExecutors.shutdownAndAwaitTermination(chores, FAREWELL_LIMIT));
    Gate gate = new Gate();
    vertx = newVertx(gate);
    parts.register(() -> vertx.close().await());
    security = Securing.of(vertx, folder, options);
    Optional<Tls> tls = security.map(Security::tls);
    Exposure exposure = options.exposure();
    dialer = tls.map(keys -> new Dialer(vertx, keys::secure)).orElse(Dialer.plain(vertx));
    port = Port.open(vertx, gate, exposure, options.port(), tls);
    Cover cover = new Cover(tls.map(Tls::forMqtt), exposure.plainMqtt());
    mqtt =
        options.mqttPort().stream()
            .mapToObj(number -> parts.register(new MqttDoor(exposure.bind(), number, cover)))
            .findAny();
    self = Identity.begin(folder, options, port.address(), security.isPresent());
  }

  /**
   * Returns once the node serves. A newcomer has been admitted to its ring by then. A returning
   * member waits for nobody, since it may be the first of a stopped ring to start.
   */
  public static Node start(NodeOptions options) throws InterruptedException {
    Closer parts = Closer.create();
    try {
      Node node = new Node(options, parts);
      node.enterRing();
      return node;
    } catch (RuntimeException | InterruptedException failure) {
      closeAll(parts);
      throw failure;
    }
  }

  public Peer self() {
    return self;
  }

  /** The token that may do anything, on a secured ring. */
  public Optional<Token> administrator() {
    return security.map(Security::administrator);
  }

  /** The token with which others join, if this start has founded a secured ring. */
  public Optional<Token> invitation() {
    return invitation;
  }

  public Optional<Integer> mqttPort() {
    return mqtt.map(door -> door.address().getPort());
  }

  /** Has the node answer further HTTP requests. */
  public void addRoutes(Consumer<Router> addition) {
    addition.accept(requireNonNull(routes));
  }

  /** Returns once the node has retired, and throws what else makes it unable to go on. */
  public void awaitEnd() throws InterruptedException {
    try {
      ended.get();
    } catch (ExecutionException failure) {
      Throwables.throwIfUnchecked(requireNonNull(failure.getCause()));
      throw new IllegalStateException(failure.getCause());
    }
  }

  /**
   * Hands the node's work to others, before it is closed, and says why not all of it if so. It
   * serves clients meanwhile. See {@link Queries#drain}.
   */
  public Optional<String> drain() {
    long limitMillis = Queries.DRAIN_LIMIT.plus(FAREWELL_LIMIT).toMillis();
    return drain
        .get()
        .completeOnTimeout(Optional.of("it is stuck"), limitMillis, TimeUnit.MILLISECONDS)
        .join();
  }

  /** Says farewell and stops. The node keeps its name and its arcs, and is expected back. */
  @Override
  public synchronized void close() {
    closeAll(parts);
  }

  private static void closeAll(Closer parts) {
    try {
      parts.close();
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }

  private void enterRing() throws InterruptedException {
    Seeds seeds = new Seeds(dialer, security.isPresent(), options.seeds());
    boolean isNewcomer = folder.state().getStage() == NodeState.Stage.JOINING;
    Optional<Seed> seed =
        isNewcomer ? Optional.of(seeds.require()) : seeds.findOf(folder.state().getRingId());
    boolean founds = folder.state().getFounder() && !folder.state().getHasCatalog();
    long ringId = seed.map(Seed::ringId).orElse(folder.state().getRingId());
    Streaming streaming = new Streaming(folder);
    parts.register(streaming::close);
    Transport transport = new Transport(dialer, ringId, self, this::onFault);
    parts.register(transport::close);
    NodeRecord record = Registry.record(self, options.tags());
    if (isNewcomer) {
      getAdmitted(transport, seed.orElseThrow(), record);
    }

    Witnesses witnesses = new Witnesses(folder, transport, ended);
    if (!isNewcomer) {
      await(atMost(witnesses.check(seed.map(Seed::peer).stream().toList()), WITNESS_LIMIT));
    }

    Host host = transport.host();
    ChordNode chord = on(host, () -> new ChordNode(host, this::storeBook));
    Calls calls = new Detours(host, transport, chord);
    ReplicatedCatalog catalog = openCatalog(chord, calls, founds);
    Elections elections =
        on(
            host,
            () ->
                new Elections(
                    host, catalog.catalog(), Vicinity.on(host, chord), options.election()));
    RingClock clock = on(host, () -> RingClock.start(host, chord, elections));
    Site site =
        new Site(host, calls, chord, catalog.catalog(), elections, Streaming.nowMicros(clock));
    ReplicatedLogs logs = streaming.startLogs(site);
    ExecutorService carrier = Threads.one("strum-pubsub", this::onFault);
    parts.register(carrier::shutdownNow);
    RingBroker broker = new RingBroker(site, logs, carrier);
    Registry registry = new Registry(catalog.catalog());
    Census census = new Census(record, folder, registry, transport, chord, clock, logs);
    census.start();
    Engine engine = streaming.startEngine(site, logs, options, census::roster, broker);
    parts.register(engine::close);
    drain = engine.queries()::drain;
    Membership membership = new Membership(record, folder, registry, catalog, logs, ended);
    parts.register(membership::close);
    membership.start(transport);
    port.servePeers(transport.service());
    expireStrayMailboxes(site, broker);

    takePlace(chord, seed.map(Seed::peer), isNewcomer);
    witnesses.start(self, chord, chores);
    parts.register(() -> atMost(witnesses.stop(), FAREWELL_LIMIT).join());
    parts.register(
        () -> atMost(broker.leave().exceptionally(unheard -> null), FAREWELL_LIMIT).join());
    Optional<Tokens> tokens = security.map(held -> held.startTokens(site));
    if (founds) {
      invitation = security.map(held -> held.invite(tokens.orElseThrow()));
    }
    Doors doors = new Doors(tokens);
    parts.register(doors::close);
    mqtt.ifPresent(door -> parts.register(doors.openMqtt(dialer, door, site, broker)));
    routes =
        doors.open(
            vertx,
            port,
            engine,
            broker,
            new Groups(site),
            new RingOperations(ringId, transport, catalog, logs, clock, registry, census),
            new Backups(ringId, site, logs, engine, broker));
    var unused = chores.scheduleWithFixedDelay(new Observer(chord, clock), 0, 1, TimeUnit.SECONDS);
  }

  private void getAdmitted(Transport transport, Seed seed, NodeRecord record)
      throws InterruptedException {
    Securing.checkReachable(options.exposure(), seed.peer());
    int arcs = Membership.askAdmission(transport, seed.peer(), record);
    folder.update(
        state ->
            state
                .setStage(NodeState.Stage.MEMBER)
                .setRingId(seed.ringId())
                .setArcs(arcs)
                .addBook(seed.peer().toInfo()));
  }

  /** A newcomer whose seed fails it is a member all the same, and carries on as after a restart. */
  private void takePlace(ChordNode chord, Optional<Peer> seed, boolean isNewcomer) {
    parts.register(() -> atMost(chord.leave(), FAREWELL_LIMIT).join());
    if (isNewcomer
        && await(chord.join(seed.orElseThrow()).handle((done, failure) -> failure == null))) {
      return;
    }
    List<Peer> book = folder.state().getBookList().stream().map(Peer::from).toList();
    chord.resume(Stream.concat(book.stream(), seed.stream()).toList());
    atMost(chord.joined(), REJOIN_LIMIT).join();
  }

  /** Once for each start, since as a rule only a crash leaves any. */
  private void expireStrayMailboxes(Site site, RingBroker broker) {
    Errands errands = new Errands(site.host());
    parts.register(errands::close);
    RestoreMark restore = new RestoreMark(site.catalog());
    var unused =
        Async.after(site.host(), SWEEP_DELAY)
            .thenCompose(
                due ->
                    errands.insist(() -> broker.mailboxes().expireStrays(restore::isUnfinished)));
  }

  /** To found it twice would set an empty catalog against the ring's own. */
  private ReplicatedCatalog openCatalog(ChordNode chord, Calls calls, boolean founds) {
    try {
      ReplicatedCatalog catalog =
          ReplicatedCatalog.open(
              DataFolder.guarded(folder.catalog()),
              self,
              chord,
              calls,
              folder.state().getArcs(),
              founds);
      parts.register(catalog::close);
      folder.update(state -> state.setHasCatalog(true));
      return catalog;
    } catch (IOException failure) {
      throw folder.refusal("has a catalog that cannot be opened: " + failure.getMessage());
    }
  }

  private void storeBook(List<Peer> book) {
    var infos = book.stream().map(Peer::toInfo).toList();
    chores.execute(
        () -> {
          try {
            folder.update(state -> state.clearBook().addAllBook(infos));
          } catch (UncheckedIOException failure) {
            ended.completeExceptionally(failure);
          }
        });
  }

  private void onFault(Throwable fault) {
    ended.completeExceptionally(Faults.explain(fault, self.toString()));
  }

  private <T> T on(Host host, Supplier<T> work) {
    return await(CompletableFuture.supplyAsync(work, host));
  }

  /** After a fault, nothing that waits for the ring's thread would ever complete. */
  private <T> T await(CompletableFuture<T> result) {
    try {
      CompletableFuture.anyOf(ended, result).join();
      return result.join();
    } catch (CompletionException failure) {
      Throwables.throwIfUnchecked(requireNonNull(failure.getCause()));
      throw failure;
    }
  }

  private static CompletableFuture<Void> atMost(CompletableFuture<Void> event, Duration limit) {
    return event.completeOnTimeout(null, limit.toMillis(), TimeUnit.MILLISECONDS);
  }

  /** One network thread is plenty for the ring, since it never blocks. */
  private static Vertx newVertx(Gate gate) {
    return Vertx.builder()
        .withTransport(gate.transport())
        .with(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setWorkerPoolSize(1)
                .setUseDaemonThread(true)
                .setBlockedThreadCheckInterval(1)
                .setBlockedThreadCheckIntervalUnit(TimeUnit.MINUTES)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)))
        .build();
  }
}
