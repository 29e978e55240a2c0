package dev.strum.engine.session.lasting;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.Deposit;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Bulletins;
import dev.strum.engine.query.Exporter;
import dev.strum.engine.query.Queries;
import dev.strum.engine.query.Query;
import dev.strum.engine.session.execution.Cancellation;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.stream.PartitionSource;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.stream.Streams;
import dev.strum.proto.Bulletin;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.io.IOException;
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

/**
 * Drains the results of lasting INSERTs into outside tables, each on a thread of its own. A folder
 * is filled by the node that has it, and a remote table by whichever coordinates the query. While
 * that fails, a pin keeps the rows waiting in the query's stream.
 */
public final class Exports implements Exporter, AutoCloseable {
  private static final System.Logger LOG = System.getLogger(Exports.class.getName());
  private static final String PIN = "export";
  private static final String HOLD_UP = "export.hold-up";
  private static final Duration PATIENCE = Duration.ofMillis(1500);
  private static final Duration BETWEEN_TRIES = Duration.ofSeconds(2);

  private interface Job {
    void run() throws IOException, InterruptedException;
  }

  private final Site site;
  private final Streams streams;
  private final Bulletins bulletins;
  private final OutsideTables outside;
  private final Cancellation closing = new Cancellation();

  /** The ids of the streams being drained. */
  private final Set<Long> draining = ConcurrentHashMap.newKeySet();

  /** Why each job that has failed is being tried again, by what it is called. */
  private final Map<String, String> holdUps = new ConcurrentHashMap<>();

  private volatile boolean isResumed;

  public Exports(Site site, Streams streams, OutsideTables outside) {
    this.site = site;
    this.streams = streams;
    bulletins = new Bulletins(site.catalog());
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
    if (export == null || isRemote(export)) {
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
  public void resume(Queries queries) {
    isResumed = true;
    persist("finding exports", closing, () -> closing.await(queries.list()).forEach(this::start));
  }

  /** Takes up the exports that a restore has given to this node, if it has folders. */
  public void resumeRestored(Queries queries) {
    if (isResumed) {
      resume(queries);
    }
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
    if (export != null
        && !isRemote(export)
        && export.node().equals(site.self().id())
        && draining.add(id)) {
      persist(
          jobOf(query),
          closing,
          () -> {
            drain(query, closing, jobOf(query));
            draining.remove(id);
          });
    }
  }

  @Override
  public Optional<Stint> export(Query query) {
    if (query.export().filter(this::isRemote).isEmpty()) {
      return Optional.empty();
    }
    Cancellation end = new Cancellation();
    Cancellation.Hook hook = closing.whenCancelled(end::cancel);
    String job = jobOf(query);
    persist(job, end, () -> drain(query, end, job));
    return Optional.of(
        new Stint() {
          @Override
          public Optional<String> holdUp() {
            return Optional.ofNullable(holdUps.get(job)).map("its rows to be written to "::concat);
          }

          @Override
          public void close() {
            hook.close();
            end.cancel();
            holdUps.remove(job);
          }
        });
  }

  @Override
  public void close() {
    closing.cancel();
  }

  private boolean isRemote(Query.Export export) {
    return outside.connectorOf(export.table()).isRemote();
  }

  /** Returns once the stream has ended or is gone. */
  private void drain(Query query, Cancellation end, String job)
      throws IOException, InterruptedException {
    Table stream = query.target();
    if (!end.await(streams.exists(stream))) {
      return;
    }
    long oldest = end.await(streams.oldest(stream)).get(0).offset();
    Bulletin bulletin = end.await(bulletins.find(stream, 0)).orElse(Bulletin.getDefaultInstance());
    if (bulletin.hasSuccession()) {
      bulletin = succeeded(query, bulletin, oldest);
      end.await(bulletins.put(stream, 0, bulletin));
    }
    Plan.Scan scan =
        new Plan.Scan(stream, IntStream.range(0, stream.stored().size()).boxed().toList());
    try (Deposit deposit = open(query, bulletin, oldest);
        PartitionSource source =
            streams.follow(
                scan, 0, new Position(deposit.offset(), Watermarks.NONE), Reading.COMMITTED)) {
      new Copy(stream, source, deposit, end, job).run();
    }
  }

  /**
   * Where a restored export goes on, and under what name. What the old ring stored beyond the
   * backup's end is no position in this ring's stream.
   */
  private Bulletin succeeded(Query query, Bulletin bulletin, long oldest) throws IOException {
    try (Deposit old = open(query, bulletin, oldest)) {
      return Bulletin.newBuilder()
          .setPublishedTo(Math.min(old.offset(), bulletin.getSuccession().getSharedEnd()))
          .setWriter(bulletin.getSuccession().getWriter())
          .build();
    }
  }

  private Deposit open(Query query, Bulletin bulletin, long oldest) throws IOException {
    Table table = query.export().orElseThrow().table();
    String writer =
        bulletin.hasWriter()
            ? bulletin.getWriter()
            : HexFormat.of().toHexDigits(query.target().streamId().orElseThrow());
    return outside
        .connectorOf(table)
        .deposit(table, writer, Math.max(oldest, bulletin.getPublishedTo()));
  }

  /** One try at moving a stream's rows into a deposit. */
  private final class Copy {
    private final Table stream;
    private final PartitionSource source;
    private final Deposit deposit;
    private final Cancellation end;
    private final String job;
    private final Semaphore news = new Semaphore(0);
    private boolean hasUnpublishedRows;
    private long dueNanos = site.host().elapsedNanos();

    Copy(Table stream, PartitionSource source, Deposit deposit, Cancellation end, String job) {
      this.stream = stream;
      this.source = source;
      this.deposit = deposit;
      this.end = end;
      this.job = job;
    }

    void run() throws IOException, InterruptedException {
      source.start(news::release);
      Cancellation.Hook hook = end.whenCancelled(news::release);
      try (hook) {
        while (source.watermark() != Watermarks.END) {
          step();
        }
      } catch (UserException failure) {
        if (end.await(streams.exists(stream))) {
          throw failure;
        }
        if (hasUnpublishedRows) {
          deposit.publish(source.position().offset());
        }
        deposit.tidy();
      }
    }

    private void step() throws IOException, InterruptedException {
      news.drainPermits();
      end.check();
      Batch rows = source.poll();
      if (rows != null) {
        deposit.write(rows);
        hasUnpublishedRows = true;
      }
      boolean hasEnded = source.watermark() == Watermarks.END;
      long leftNanos = dueNanos - site.host().elapsedNanos();
      if (hasUnpublishedRows && (leftNanos <= 0 || hasEnded)) {
        publish();
      } else if (rows == null && !hasEnded) {
        if (!hasUnpublishedRows && !news.tryAcquire(PATIENCE.toNanos(), TimeUnit.NANOSECONDS)) {
          // A try that finds nothing left to write has succeeded.
          holdUps.remove(job);
          news.acquire();
        } else if (hasUnpublishedRows) {
          boolean unused = news.tryAcquire(leftNanos, TimeUnit.NANOSECONDS);
        }
      }
    }

    private void publish() throws IOException {
      Position position = source.position();
      deposit.publish(position.offset());
      hasUnpublishedRows = false;
      if (!deposit.isExact()) {
        end.await(
            bulletins.put(
                stream, 0, Bulletin.newBuilder().setPublishedTo(position.offset()).build()));
      }
      end.await(streams.pin(stream, PIN, List.of(position)));
      holdUps.remove(job);
      dueNanos = site.host().elapsedNanos() + deposit.interval().toNanos();
    }
  }

  private static String jobOf(Query query) {
    return "query " + query.name();
  }

  /** Tries a job on a new thread until it succeeds, or is ended. */
  private void persist(String what, Cancellation end, Job job) {
    Runnable tries =
        () -> {
          try {
            for (; ; end.pause(BETWEEN_TRIES)) {
              try {
                job.run();
                holdUps.remove(what);
                return;
              } catch (IOException | RuntimeException failure) {
                end.check();
                String cause =
                    failure instanceof UserException
                        ? String.valueOf(failure.getMessage())
                        : failure.toString();
                if (!cause.equals(holdUps.put(what, cause))) {
                  LOG.log(
                      System.Logger.Level.WARNING,
                      "{0} is held up, and will be tried again: {1}",
                      what,
                      cause);
                }
              }
            }
          } catch (CancellationException | InterruptedException stopped) {
            // The next start of the node, or the next coordinator, takes it up.
          }
        };
    Thread thread = new Thread(tries, "strum-export");
    thread.setDaemon(true);
    thread.start();
  }
}
