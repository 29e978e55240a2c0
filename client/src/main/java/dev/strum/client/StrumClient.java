package dev.strum.client;

import dev.strum.columns.UserException;
import dev.strum.proto.api.CreateSubscriptionRequest;
import dev.strum.proto.api.DeleteSubscriptionRequest;
import dev.strum.proto.api.DescribeRequest;
import dev.strum.proto.api.IngestRequest;
import dev.strum.proto.api.ListSubscriptionsRequest;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.file.FileSystemOptions;
import io.vertx.grpc.common.ServiceMethod;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.TimeUnit;

/**
 * A program's way to a ring. It talks to one node, learns of the others from it, and turns to
 * another when that one dies or is silent for two seconds. Any thread may call.
 *
 * <pre>{@code
 * try (StrumClient client = StrumClient.connect("127.0.0.1:7400");
 *     RowWriter readings = client.writer("readings");
 *     Cursor<Row> hot = client.query("SELECT * FROM readings WHERE temp > 80").open()) {
 *   readings.write("boiler", Instant.now(), 81.5);
 *   hot.forEachRemaining(row -> alarm(row.get("sensor")));
 * }
 * }</pre>
 */
public final class StrumClient implements AutoCloseable {
  /** Long enough for a whole ring to be restarted. */
  public static final Duration DEFAULT_PATIENCE = Duration.ofMinutes(1);

  /** For a first answer from nodes that neither give one nor refuse. */
  private static final Duration GREETING_PATIENCE = Duration.ofSeconds(15);

  private static final Duration RELEARNING_PERIOD = Duration.ofSeconds(30);
  private static final int PAGE_MESSAGES = 1000;
  private static final System.Logger LOG = System.getLogger(StrumClient.class.getName());

  private final Vertx vertx;
  private final Nodes nodes;
  private final Duration patience;

  private StrumClient(List<String> addresses, Optional<Token> token, Duration patience) {
    this.patience = patience;
    vertx =
        Vertx.vertx(
            new VertxOptions()
                .setEventLoopPoolSize(1)
                .setUseDaemonThread(true)
                .setBlockedThreadCheckInterval(1)
                .setBlockedThreadCheckIntervalUnit(TimeUnit.DAYS)
                .setFileSystemOptions(
                    new FileSystemOptions()
                        .setClassPathResolvingEnabled(false)
                        .setFileCachingEnabled(false)));
    nodes = new Nodes(vertx.getOrCreateContext(), addresses, token);
  }

  /** Connects with the {@link #DEFAULT_PATIENCE}. */
  public static StrumClient connect(String... addresses) {
    return connect(List.of(addresses), DEFAULT_PATIENCE);
  }

  /** Connects to a secured ring, by TLS. */
  public static StrumClient connect(Token token, String... addresses) {
    return connect(List.of(addresses), Optional.of(token), DEFAULT_PATIENCE);
  }

  /** Connects to a ring that is not secured. */
  public static StrumClient connect(List<String> addresses, Duration patience) {
    return connect(addresses, Optional.empty(), patience);
  }

  /**
   * Connects to the first node that answers.
   *
   * @param addresses HOST:PORT of one or more nodes of one ring
   * @param token for a secured ring. Without one, nothing is encrypted
   * @param patience how long producers and sessions go on trying while no node can serve them
   * @throws StrumException if no node answers
   */
  public static StrumClient connect(
      List<String> addresses, Optional<Token> token, Duration patience) {
    if (addresses.isEmpty()) {
      throw new UserException(UserException.Category.BAD_OPTION, "give a node's address");
    }
    addresses.forEach(StrumClient::checkAddress);
    StrumClient client = new StrumClient(addresses, token, patience);
    try {
      client.greet();
      client.relearnEvery(RELEARNING_PERIOD);
      return client;
    } catch (RuntimeException failure) {
      client.close();
      throw failure;
    }
  }

  /** Throws a {@link UserException} unless the text is HOST:PORT. */
  public static void checkAddress(String text) {
    Nodes.checkAddress(text);
  }

  private void greet() {
    Outage outage =
        new Outage(nodes, patience.compareTo(GREETING_PATIENCE) < 0 ? patience : GREETING_PATIENCE);
    while (!outage.isRefusedByAll()) {
      try {
        nodes.greetBest();
        return;
      } catch (NodeLost lost) {
        outage.note(lost);
      }
    }
    throw outage.failure();
  }

  /**
   * One call may last while every other node is replaced, and must still have somewhere to turn. A
   * node that does not answer is left for the calls to notice.
   */
  void relearnEvery(Duration period) {
    vertx.setPeriodic(period.toMillis(), timer -> vertx.executeBlocking(nodes::greetBest));
  }

  /** The nodes known so far, in the order in which they would be tried. Some may be down. */
  public List<String> addresses() {
    return nodes.addresses();
  }

  /** Finds a stream. Names ignore case. */
  public StreamInfo describe(String stream) {
    return Wire.stream(ask(Wire.DESCRIBE, DescribeRequest.newBuilder().setStream(stream).build()));
  }

  /** Opens a writer of single live rows. */
  public RowWriter writer(String stream) {
    return new RowWriter(producer(stream));
  }

  /** Opens a producer of live rows. */
  public Producer producer(String stream) {
    return producer(describe(stream));
  }

  /** Opens a producer of live rows, for this very stream and no later one of its name. */
  public Producer producer(StreamInfo stream) {
    return open(stream, IngestRequest.Open.newBuilder());
  }

  /**
   * Opens a producer of one load. The stream's watermark waits for it, so that none of its rows is
   * late. See {@link Producer.Delivery#restFromMicros}.
   *
   * @param earliestMicros the least event time in the load
   * @param backfill whether to store rows that are behind the watermark already, as late ones
   * @throws UserException if there are such rows and no {@code backfill}. Nothing is then stored
   */
  public Producer load(StreamInfo stream, long earliestMicros, boolean backfill) {
    IngestRequest.Load.Builder load =
        IngestRequest.Load.newBuilder().setEarliestMicros(earliestMicros).setBackfill(backfill);
    return open(stream, IngestRequest.Open.newBuilder().setLoad(load));
  }

  private Producer open(StreamInfo stream, IngestRequest.Open.Builder open) {
    open.setStream(stream.name())
        .setStreamId(stream.id())
        .setProducerId(UUID.randomUUID().toString());
    return new Producer(stream, Pipeline.open(nodes, new Outage(nodes, patience), open.build()));
  }

  /** Opens a session, which connects when it first runs a script. */
  public SqlSession session() {
    return new SqlSession(nodes, patience);
  }

  /** Runs SQL for its effect, in a session of its own. */
  public void execute(String sql) {
    try (SqlSession session = session()) {
      session.execute(sql);
    }
  }

  /** As {@link #query(Script)}. */
  public Feed<Row> query(String sql) {
    return query(Script.of(sql));
  }

  /** The rows of a script, which runs in a session of its own. */
  public Feed<Row> query(Script script) {
    return new Feed<>(() -> RunningQuery.start(session(), script));
  }

  /** The messages of a {@link Subscriber}. That it may have missed some is logged. */
  public Feed<TopicMessage> messages(Selection selection) {
    return new Feed<>(
        () -> {
          Subscriber subscriber = subscribe(selection);
          return new Cursor<>(
              () -> {
                Subscriber.News news = subscriber.receive();
                if (news.resumed() || news.dropped() > 0) {
                  LOG.log(System.Logger.Level.WARNING, "messages of {0} may be missing", selection);
                }
                return Optional.of(news.messages());
              },
              subscriber::close);
        });
  }

  /**
   * The messages of a {@link NamedSubscription}, at least once. That it has been full is logged.
   */
  public Feed<TopicMessage> messages(String name) {
    return new Feed<>(
        () -> {
          NamedSubscription subscription = subscription(name);
          return new Cursor<>(
              () -> {
                NamedSubscription.Page page = subscription.pull(PAGE_MESSAGES);
                if (page.dropped() > 0) {
                  LOG.log(
                      System.Logger.Level.WARNING,
                      "{0} was full, and lost {1} messages",
                      name,
                      page.dropped());
                }
                return Optional.of(page.messages());
              },
              subscription::close);
        });
  }

  /** Opens a publisher, for any topics. */
  public Publisher publisher() {
    return Publisher.open(nodes, new Outage(nodes, patience));
  }

  /** Subscribes with the {@linkplain Subscriber.Options#USUAL usual} options. */
  public Subscriber subscribe(Selection selection) {
    return subscribe(selection, Subscriber.Options.USUAL);
  }

  /** Returns once what is published on any node will be received. */
  public Subscriber subscribe(Selection selection, Subscriber.Options options) {
    return new Subscriber(nodes, new Outage(nodes, patience), selection, options);
  }

  /** Makes a subscription that lasts until it is deleted, or changes what one takes from now on. */
  public void createSubscription(String name, Selection selection) {
    var request = CreateSubscriptionRequest.newBuilder().setName(name);
    var unused = ask(TopicWire.CREATE, request.setSelection(TopicWire.encode(selection)).build());
  }

  /** Opens a reader of a named subscription, which connects when it first pulls. */
  public NamedSubscription subscription(String name) {
    return new NamedSubscription(nodes, new Outage(nodes, patience), name);
  }

  /** The names of the ring's named subscriptions, in order. */
  public List<String> subscriptions() {
    return List.copyOf(
        ask(TopicWire.LIST, ListSubscriptionsRequest.getDefaultInstance()).getNamesList());
  }

  /** Deletes a named subscription with its messages, and tells whether there was one. */
  public boolean deleteSubscription(String name) {
    return ask(TopicWire.DELETE, DeleteSubscriptionRequest.newBuilder().setName(name).build())
        .getExisted();
  }

  /**
   * Copies the ring, as of one moment, to a new file that only its owner may read. If that fails,
   * there is no such file.
   */
  public BackupInfo backUp(Path file) throws IOException {
    return new BackupCalls(nodes).backUp(file);
  }

  /**
   * Gives a backup to this ring, which must have none of its names. If that fails, it may be tried
   * again.
   *
   * @throws UserException before anything is changed, if the file is not whole or a name is taken
   */
  public BackupInfo restore(Path file) throws IOException {
    return new BackupCalls(nodes).restore(file);
  }

  private <Q, A> A ask(ServiceMethod<A, Q> method, Q request) {
    try (Redialer<Q, A> line = new Redialer<>(nodes, new Outage(nodes, patience), method)) {
      return line.ask(request);
    }
  }

  /** Frees the client's threads and connections. Producers and sessions still open then fail. */
  @Override
  public void close() {
    nodes.close();
    vertx.close();
  }
}
