package dev.strum.benchmarks.scale;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.LongColumn;
import dev.strum.engine.plan.Statement;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.QueryStatus;
import dev.strum.engine.session.execution.Settings;
import dev.strum.engine.sql.SqlCompiler;
import dev.strum.engine.sql.Surroundings;
import dev.strum.engine.stream.Producer;
import dev.strum.pubsub.Event;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.SimulatedCatalog;
import dev.strum.ring.simulation.Simulation;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/**
 * A ring in which each node has a client with one stream, ten windowed queries of it, and one
 * topic. Call its steps once each, in order. They fail unless the work that they count was really
 * done.
 */
public final class ScaleTrial {
  public static final int QUERIES_A_NODE = 10;

  private static final String STREAM =
      "CREATE STREAM s%d (sensor INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)";
  private static final String QUERY =
      """
      CREATE STREAM %s AS SELECT sensor, window_start, COUNT(*) AS readings
      FROM TABLE(TUMBLE(TABLE s%d, DESCRIPTOR(ts), INTERVAL '6' SECOND))
      GROUP BY sensor, window_start, window_end""";

  /** As a real arc's leader has it. */
  private static final Duration POLL_HOLD = Duration.ofSeconds(6);

  private static final Duration ROW_PERIOD = Duration.ofSeconds(2);
  private static final Duration WINDOW = Duration.ofSeconds(6);

  /** A whole number of all the periods above. */
  private static final Duration SPAN = Duration.ofSeconds(12);

  /** Past the time for which a node goes on following what it has used once. */
  private static final Duration SETTLING = Duration.ofSeconds(45);

  private final int size;
  private final Traffic traffic = new Traffic();
  private final SimulatedCatalog catalog;
  private final Simulation<WholeNode> simulation;
  private final List<WholeNode> nodes;
  private final List<Table> streams = new ArrayList<>();
  private final List<CompletableFuture<?>> sent = new ArrayList<>();
  private boolean isSending;
  private long delivered;

  public ScaleTrial(long seed, int size, int arcs) {
    this.size = size;
    catalog = new SimulatedCatalog(arcs);
    catalog.tap(traffic::onRequest);
    simulation = new Simulation<>(seed, host -> WholeNode.start(host, catalog.on(host), traffic));
    simulation.network().tap(traffic::onParcel);
    releasePolls();
    for (int count = 0; count < size; count++) {
      simulation.add();
      simulation.runFor(Duration.ofSeconds(5).dividedBy(Math.max(count, 50)));
    }
    simulation.runFor(Duration.ofSeconds(12));
    nodes = simulation.programs();
  }

  /** Makes the streams and subscriptions, and then counts all traffic while the queries start. */
  public Traffic.Rates start() {
    onEach(this::subscribe);
    onEach(node -> define(node, STREAM.formatted(node), Optional.empty()));
    streams.addAll(onEach(node -> find(node, "s" + node)));
    traffic.reset();
    for (int query = 0; query < QUERIES_A_NODE; query++) {
      int number = query;
      onEach(
          node ->
              define(
                  node,
                  QUERY.formatted(nameOf(node, number), node),
                  Optional.of(streams.get(node))));
      simulation.runFor(Duration.ofSeconds(1));
    }
    return traffic.rates(size, QUERIES_A_NODE);
  }

  /** For each second. */
  public Traffic.Rates idle() {
    simulation.runFor(SETTLING);
    return measure();
  }

  /** For each second, while every client sends a row and publishes a message now and then. */
  public Traffic.Rates trickle() {
    isSending = true;
    for (int node = 0; node < size; node++) {
      int client = node;
      simulation.schedule(ROW_PERIOD.multipliedBy(node).dividedBy(size), () -> send(client));
    }
    simulation.runFor(WINDOW);
    Traffic.Rates rates = measure();
    isSending = false;
    simulation.await(Async.whenAll(sent));
    checkState(2 * delivered == sent.size(), "%s of %s messages came", delivered, sent.size() / 2);
    IntStream.range(0, QUERIES_A_NODE).forEach(this::checkQueries);
    return rates;
  }

  private Traffic.Rates measure() {
    traffic.reset();
    simulation.runFor(SPAN);
    return traffic.rates(size, (double) SPAN.toSeconds());
  }

  private void checkQueries(int query) {
    for (QueryStatus status :
        onEach(node -> nodes.get(node).queries().status(nameOf(node, query)))) {
      checkState(status.state() == QueryStatus.State.RUNNING, "a query is not running: %s", status);
    }
    long windows = SPAN.dividedBy(WINDOW);
    onEach(node -> find(node, nameOf(node, query)).thenCompose(nodes.get(node).streams()::status))
        .forEach(result -> checkState(result.rows() >= windows, "a result is short: %s", result));
  }

  private CompletableFuture<Void> subscribe(int node) {
    return nodes.get(node).broker().subscribe("t/" + node, event -> delivered++).established();
  }

  /** As a door does, it looks the stream up each time. */
  private void send(int node) {
    if (!isSending) {
      return;
    }
    WholeNode door = nodes.get(node);
    long nowMicros = simulation.nowMicros() / 1000 * 1000;
    var row = new Batch(List.of(LongColumn.of(node), LongColumn.of(nowMicros)), 1);
    var delivery = new Producer.Delivery(1, row, List.of());
    sent.add(
        find(node, "s" + node)
            .thenCompose(stream -> door.streams().send(stream, Optional.empty(), delivery)));
    sent.add(
        door.broker().publish(Event.of("t/" + (node + 1) % size, ByteString.copyFromUtf8("1"), 1)));
    simulation.schedule(ROW_PERIOD, () -> send(node));
  }

  private CompletableFuture<Table> find(int node, String stream) {
    return nodes.get(node).streams().find(stream).thenApply(Optional::orElseThrow);
  }

  private CompletableFuture<Boolean> define(int node, String sql, Optional<Table> source) {
    Surroundings ring =
        new Surroundings() {
          @Override
          public Optional<Table> findStream(String name) {
            return source.filter(stream -> stream.name().equals(name));
          }
        };
    Statement statement =
        new SqlCompiler(table -> {}).check(sql, "trial", ring, 0).bind(0).orElseThrow();
    return nodes
        .get(node)
        .definitions()
        .apply(statement, new Settings(WholeNode.CORES))
        .thenApply(done -> true);
  }

  private <T> List<T> onEach(IntFunction<CompletableFuture<T>> work) {
    return simulation.await(Async.all(IntStream.range(0, size).mapToObj(work).toList()));
  }

  private void releasePolls() {
    catalog.releasePolls();
    simulation.schedule(POLL_HOLD, this::releasePolls);
  }

  private static String nameOf(int node, int query) {
    return "q%d_%d".formatted(node, query);
  }
}
