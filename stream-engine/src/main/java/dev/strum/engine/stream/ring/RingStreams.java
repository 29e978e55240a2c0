package dev.strum.engine.stream.ring;

import dev.strum.columns.UserException;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Load;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.StreamStatus;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.Transactions;
import dev.strum.engine.stream.access.Definitions;
import dev.strum.engine.stream.access.Ids;
import dev.strum.engine.stream.access.Partition;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.stream.access.RejectsTable;
import dev.strum.engine.stream.format.Records;
import dev.strum.engine.stream.read.Ends;
import dev.strum.engine.stream.read.Feeds;
import dev.strum.engine.stream.read.Follower;
import dev.strum.engine.stream.read.LiveConnector;
import dev.strum.engine.stream.read.SnapshotConnector;
import dev.strum.engine.stream.steward.PartitionSteward;
import dev.strum.engine.stream.write.Ingest;
import dev.strum.engine.stream.write.QueryWrites;
import dev.strum.engine.task.Sink;
import dev.strum.log.Logs;
import dev.strum.proto.Brake;
import dev.strum.proto.stream.Answer;
import dev.strum.proto.stream.Counts;
import dev.strum.proto.stream.Description;
import dev.strum.proto.stream.Pin;
import dev.strum.proto.stream.Request;
import dev.strum.ring.Async;
import dev.strum.ring.Span;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalDouble;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.UnaryOperator;

/** Streams whose partitions are a ring's logs, and whose definitions are in its catalog. */
public final class RingStreams implements Streams {
  private static final long MAX_PAGE_BUDGET_BYTES = 128 << 20;
  private static final Duration FIRST_SWEEP = Duration.ofSeconds(20);
  private static final Duration SWEEP_INTERVAL = Duration.ofMinutes(10);
  private static final Request REDEFINE = Request.newBuilder().setRedefine(true).build();

  private final Site site;
  private final Definitions definitions;
  private final Partitions partitions;
  private final Ingest ingest;
  private final Feeds feeds;
  private final Drops drops;
  private final ReplayBudget replayBudget = ReplayBudget.ofThisProcess();
  private volatile Span vicinity = Span.WHOLE;

  private RingStreams(Site site, Logs logs, Executor workers) {
    this.site = site;
    Ids ids = new Ids(site.host());
    definitions = new Definitions(site.host(), site.catalog(), workers, ids);
    partitions = new Partitions(logs, definitions);
    ingest = new Ingest(site, partitions, ids);
    long pageBudgetBytes = Math.min(Runtime.getRuntime().maxMemory() / 8, MAX_PAGE_BUDGET_BYTES);
    feeds = new Feeds(partitions, site.host(), workers, pageBudgetBytes);
    drops = new Drops(site, definitions, partitions, workers);
  }

  /**
   * Starts to serve this node's partitions. It stops with the site's host.
   *
   * @param workers do what is too heavy for the host's thread, none of which blocks
   */
  public static RingStreams start(Site site, Logs logs, Executor workers) {
    RingStreams streams = new RingStreams(site, logs, workers);
    logs.serve(
        Partition.LOG_KIND,
        log -> new PartitionSteward(log, site, streams.definitions, streams.partitions));
    site.host().execute(() -> site.vicinity().follow(span -> streams.vicinity = span));
    streams.sweepAfter(FIRST_SWEEP);
    return streams;
  }

  /** The logs are made at once, so that the first rows do not wait for them. */
  @Override
  public CompletableFuture<Table> create(Table declared) {
    return definitions
        .create(declared)
        .thenCompose(stream -> partitions.describe(stream).handle((made, madeLater) -> stream));
  }

  @Override
  public CompletableFuture<Optional<Table>> find(String name) {
    return definitions.find(name);
  }

  @Override
  public CompletableFuture<List<Table>> list() {
    return definitions.list(Span.WHOLE);
  }

  @Override
  public CompletableFuture<Table> alter(String name, UnaryOperator<Table> change) {
    return definitions
        .alter(name, change)
        .thenCompose(stream -> remind(stream).thenApply(told -> stream));
  }

  @Override
  public CompletableFuture<Void> drop(Table stream) {
    if (RejectsTable.isOne(stream)) {
      return CompletableFuture.failedFuture(
          new UserException(
              UserException.Category.INVALID_QUERY,
              "stream %s goes only with the stream whose bad rows it holds"
                  .formatted(stream.name())));
    }
    return drops.drop(stream);
  }

  @Override
  public Table rejectsOf(Table stream) {
    return RejectsTable.of(stream);
  }

  @Override
  public CompletableFuture<StreamStatus> status(Table stream) {
    CompletableFuture<Answer> rejects =
        RejectsTable.isOne(stream)
            ? CompletableFuture.completedFuture(Answer.getDefaultInstance())
            : partitions.askIfUsed(Partition.of(rejectsOf(stream), 0), Partitions.DESCRIBE);
    return partitions.describe(stream).thenCombine(rejects, RingStreams::sum);
  }

  @Override
  public CompletableFuture<Void> advance(Table stream, long watermark) {
    return ingest.advance(stream, watermark);
  }

  @Override
  public CompletableFuture<List<Position>> oldest(Table stream) {
    return Ends.oldest(partitions, stream);
  }

  @Override
  public CompletableFuture<List<Position>> newest(Table stream) {
    return Ends.newest(partitions, stream);
  }

  @Override
  public PartitionSource follow(Plan.Scan scan, int partition, Position from, Reading reading) {
    return new Follower(feeds, scan, partition, from, reading, true);
  }

  @Override
  public CompletableFuture<Void> pin(Table stream, String reader, List<Position> positions) {
    return Async.all(
            Partition.allOf(stream).stream()
                .map(
                    partition -> {
                      Pin.Builder pin = Pin.newBuilder().setReader(reader);
                      if (positions.isEmpty()) {
                        return partitions.askIfUsed(partition, pinning(pin));
                      }
                      pin.setOffset(Records.offset(positions.get(partition.index()).offset()));
                      return partitions.ask(partition, pinning(pin));
                    })
                .toList())
        .thenAccept(pinned -> {});
  }

  @Override
  public CompletableFuture<?> brake(
      Table stream, int partition, String reader, OptionalDouble rowsPerSecond) {
    Brake.Builder brake = Brake.newBuilder().setReader(reader);
    rowsPerSecond.ifPresent(brake::setRowsPerSecond);
    return partitions.askIfUsed(
        Partition.of(stream, partition), Request.newBuilder().setBrake(brake).build());
  }

  @Override
  public Producer producer(Table stream, String producerId) {
    return ingest.producer(stream, producerId);
  }

  @Override
  public CompletableFuture<Producer.Receipt> send(
      Table stream, Optional<String> idempotencyKey, Producer.Delivery delivery) {
    return ingest.send(stream, idempotencyKey, delivery);
  }

  @Override
  public CompletableFuture<Load> load(
      Table stream, String producerId, long earliest, boolean backfill) {
    return ingest.load(stream, producerId, earliest, backfill);
  }

  @Override
  public Transactions transactions(Table stream, String writer, boolean timed) {
    return new QueryWrites(site, partitions, stream, writer, timed);
  }

  @Override
  public Connector following(Reading reading, List<List<Position>> from) {
    return new LiveConnector(feeds, reading, from);
  }

  @Override
  public Connector snapshots(List<Stage> stages) {
    return new SnapshotConnector(partitions, replayBudget, stages);
  }

  @Override
  public Sink insert(Table stream, Consumer<Producer.Receipt> receipts) {
    return ingest.insert(stream, replayBudget, receipts);
  }

  /** Has each steward look at the stream's definition, and so at what its retention frees. */
  private CompletableFuture<?> remind(Table stream) {
    return Async.all(
        Partition.withRejects(stream).stream()
            .map(partition -> partitions.askIfUsed(partition, REDEFINE))
            .toList());
  }

  /**
   * Sees to what no request will prompt. A steward begins with its first request, so after a
   * failover a stream that nobody uses would otherwise never free its rows.
   */
  @SuppressWarnings("FutureReturnValueIgnored") // A sweep that fails is followed by another.
  private void sweepAfter(Duration delay) {
    Async.after(site.host(), delay)
        .thenCompose(due -> CompletableFuture.allOf(drops.finishAll(), remindExpiring()))
        .whenComplete((swept, failure) -> sweepAfter(SWEEP_INTERVAL));
  }

  /** Those in the vicinity, one after another, so that thousands make no burst. */
  private CompletableFuture<?> remindExpiring() {
    return definitions
        .list(vicinity)
        .thenCompose(
            all -> {
              CompletableFuture<Boolean> last = CompletableFuture.completedFuture(true);
              for (Table stream : all) {
                if (StreamOptions.of(stream).retentionMicros().isPresent()) {
                  last = last.thenCompose(next -> remind(stream).handle((told, failure) -> true));
                }
              }
              return last;
            });
  }

  private static Request pinning(Pin.Builder pin) {
    return Request.newBuilder().setPin(pin).build();
  }

  private static StreamStatus sum(List<Description> descriptions, Answer rejects) {
    List<Counts> counts = descriptions.stream().map(Description::getCounts).toList();
    SortedMap<String, Long> ignored = new TreeMap<>();
    counts.stream()
        .flatMap(each -> each.getIgnoredColumnsList().stream())
        .forEach(column -> ignored.merge(column.getName(), column.getRows(), Long::sum));
    return new StreamStatus(
        counts.stream().mapToLong(Counts::getRows).sum(),
        counts.stream().mapToLong(Counts::getLate).sum(),
        rejects.getDescription().getCounts().getRows(),
        counts.stream().mapToLong(Counts::getDuplicates).sum(),
        ignored,
        descriptions.stream().mapToLong(each -> each.getEnd().getWatermark()).min().orElseThrow(),
        descriptions.stream().mapToLong(Description::getBytes).sum(),
        descriptions.stream()
            .map(Description::getPrimary)
            .filter(name -> !name.isEmpty())
            .distinct()
            .sorted()
            .toList());
  }
}
