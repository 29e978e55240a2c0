package dev.strum.engine.session.lasting;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.filesystem.ConfinedFiles;
import dev.strum.engine.connector.filesystem.PartFolder;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.stream.Streams;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Drains the results of lasting INSERTs into this node's folders, each on a thread of its own.
 * While the node is away or its disk fails, a pin keeps the rows waiting in the query's stream.
 */
public final class Exports implements AutoCloseable {
  private static final Logger LOG = LoggerFactory.getLogger(Exports.class);
  private static final String PIN = "export";
  private static final String HOLD_UP = "export.hold-up";
  private static final Duration PATIENCE = Duration.ofMillis(1500);
  private static final Duration BETWEEN_FILES = Duration.ofSeconds(5);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(2);

  private interface Job {
    void run() throws IOException, InterruptedException;
  }

  private final Site site;
  private final Streams streams;
  private final Queries queries;
  private final OutsideTables outside;
  private final Cancellation closing = new Cancellation();

  /** The ids of the streams being drained. */
  private final Set<Long> draining = ConcurrentHashMap.newKeySet();

  /** Why each job that has failed is being tried again, by what it is called. */
  private final Map<String, String> holdUps = new ConcurrentHashMap<>();

  private volatile boolean isResumed;

  public Exports(Site site, Streams streams, Queries queries, OutsideTables outside) {
    this.site = site;
    this.streams = streams;
    this.queries = queries;
    this.outside = outside;
  }

  /** Begins to answer other nodes' {@link #holdUp}. */
  public void serve() {
    site.calls()
        .serve(
            HOLD_UP,
            (caller, job) ->
                CompletableFuture.completedFuture(
                    ByteString.copyFromUtf8(
                        isResumed
                            ? holdUps.getOrDefault(job.toStringUtf8(), "")
                            : "it was started with no --files")));
  }

  /** Asks the node that writes a query's files why it cannot, if it is an export and that is so. */
  public CompletableFuture<Optional<String>> holdUp(Query query) {
    Query.Export export = query.export().orElse(null);
    if (export == null) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    NodeId node = export.node();
    String subject =
        "node %s to write the files of %s: "
            .formatted(
                site.ring().peer(node).map(Peer::name).orElse(node.toString()),
                export.table().name());
    ByteString job = ByteString.copyFromUtf8(jobOf(query));
    return site.ring()
        .followers(node, 1)
        .thenApply(
            live -> live.stream().filter(peer -> peer.id().equals(node)).findAny().orElseThrow())
        .thenCompose(peer -> site.calls().call(peer, HOLD_UP, job, PATIENCE))
        .handle((answer, silence) -> silence == null ? answer.toStringUtf8() : "it does not answer")
        .thenApply(cause -> cause.isEmpty() ? Optional.empty() : Optional.of(subject + cause));
  }

  /** Takes up the exports that this node had before it last stopped. */
  public void resume() {
    isResumed = true;
    persist("finding exports", () -> closing.await(queries.list()).forEach(this::start));
  }

  /** Refuses a table that no lasting query can write. */
  public void check(Table table) {
    Path unused = PartFolder.folderOf(files(table), table);
  }

  /** Does what must come before a query is created, if it is an export. */
  CompletableFuture<Void> prepare(Query query) {
    if (query.export().isEmpty()) {
      return CompletableFuture.allOf();
    }
    return streams
        .oldest(query.target())
        .thenCompose(oldest -> streams.pin(query.target(), PIN, oldest));
  }

  /** Begins to drain a query's result, if that is for this node to do. */
  void start(Query query) {
    Query.Export export = query.export().orElse(null);
    long id = query.target().streamId().orElseThrow();
    if (export != null && export.node().equals(site.self().id()) && draining.add(id)) {
      persist(
          jobOf(query),
          () -> {
            drain(query, export.table(), id);
            draining.remove(id);
          });
    }
  }

  @Override
  public void close() {
    closing.cancel();
  }

  private ConfinedFiles files(Table table) {
    if (outside.connectorOf(table) instanceof ConfinedFiles files) {
      return files;
    }
    throw new UserException(
        UserException.Category.UNSUPPORTED,
        "a lasting query writes to a stream or to a folder, and table %s is neither"
            .formatted(table.name()));
  }

  /** Returns once the stream has ended or is gone. */
  private void drain(Query query, Table table, long id) throws IOException, InterruptedException {
    Table stream = query.target();
    if (isGone(stream)) {
      return;
    }
    long oldest = closing.await(streams.oldest(stream)).get(0).offset();
    Plan.Scan scan =
        new Plan.Scan(stream, IntStream.range(0, stream.stored().size()).boxed().toList());
    try (PartFolder folder =
            new PartFolder(files(table), table, HexFormat.of().toHexDigits(id), oldest);
        PartitionSource source =
            streams.follow(
                scan, 0, new Position(folder.offset(), Watermarks.NONE), Reading.COMMITTED)) {
      try {
        copy(query, source, folder);
      } catch (UserException failure) {
        if (!isGone(stream)) {
          throw failure;
        }
        folder.publish(source.position().offset());
        folder.tidy();
      }
    }
  }

  private void copy(Query query, PartitionSource source, PartFolder folder)
      throws IOException, InterruptedException {
    Semaphore news = new Semaphore(0);
    source.start(news::release);
    long dueNanos = site.host().elapsedNanos();
    Cancellation.Hook hook = closing.whenCancelled(news::release);
    try (hook) {
      while (source.watermark() != Watermarks.END) {
        news.drainPermits();
        closing.check();
        Batch rows = source.poll();
        if (rows != null) {
          folder.write(rows);
        }
        boolean hasEnded = source.watermark() == Watermarks.END;
        long leftNanos = dueNanos - site.host().elapsedNanos();
        if (folder.hasUnpublishedRows() && (leftNanos <= 0 || hasEnded)) {
          folder.publish(source.position().offset());
          closing.await(streams.pin(query.target(), PIN, List.of(source.position())));
          holdUps.remove(jobOf(query));
          dueNanos = site.host().elapsedNanos() + BETWEEN_FILES.toNanos();
        } else if (rows == null && !hasEnded) {
          long waitNanos = folder.hasUnpublishedRows() ? leftNanos : Long.MAX_VALUE;
          boolean unused = news.tryAcquire(waitNanos, TimeUnit.NANOSECONDS);
        }
      }
    }
  }

  private boolean isGone(Table stream) {
    return !closing.await(streams.exists(stream));
  }

  private static String jobOf(Query query) {
    return "query " + query.name();
  }

  /** Tries a job on a new thread until it succeeds, or the node stops. */
  private void persist(String what, Job job) {
    Runnable tries =
        () -> {
          try {
            for (; ; closing.pause(BETWEEN_TRIES)) {
              try {
                job.run();
                holdUps.remove(what);
                return;
              } catch (IOException | RuntimeException failure) {
                closing.check();
                String cause =
                    failure instanceof UserException
                        ? String.valueOf(failure.getMessage())
                        : failure.toString();
                if (!cause.equals(holdUps.put(what, cause))) {
                  LOG.warn("{} is held up, and will be tried again: {}", what, cause);
                }
              }
            }
          } catch (CancellationException | InterruptedException stopped) {
            // The next start of the node takes it up.
          }
        };
    Thread thread = new Thread(tries, "strum-export");
    thread.setDaemon(true);
    thread.start();
  }
}
