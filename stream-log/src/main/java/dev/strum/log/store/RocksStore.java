package dev.strum.log.store;

import static com.google.common.base.Preconditions.checkState;
import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.util.concurrent.MoreExecutors;
import com.google.common.util.concurrent.ThreadFactoryBuilder;
import com.google.protobuf.ByteString;
import dev.strum.log.LogId;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.FileStore;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;
import org.jspecify.annotations.Nullable;
import org.rocksdb.RocksDBException;

/**
 * A store in one RocksDB database. One thread writes, and all the writes that came while it was
 * busy share its next sync. A node that has never had a log does not even load the library.
 */
public final class RocksStore implements Store {
  /** Room for what is in memory or on its way, and for markers, checkpoints and the catalog. */
  private static final long RESERVED_BYTES = 1L << 30;

  private static final int READ_THREADS = 2;
  private static final Duration SPACE_MAX_AGE = Duration.ofMillis(200);
  private static final Duration RECLAIM_DELAY = Duration.ofSeconds(10);

  private static final Duration SCRUB_PERIOD = Duration.ofDays(1);
  private static final Duration HANG_LIMIT = Duration.ofSeconds(20);

  /** Reclaiming and scrubbing rest so many times as long as they work. */
  private static final int RESTS_PER_CHORE = 20;

  /** An empty file, which tells the next process. */
  private static final String DAMAGE_MARK = "damaged";

  private static final Duration CLOSE_LIMIT = Duration.ofSeconds(20);

  private final Path folder;
  private final FileStore disk;
  private final ScheduledThreadPoolExecutor writer = threads(1, "strum-log-write");
  private final ScheduledThreadPoolExecutor readers = threads(READ_THREADS, "strum-log-read");
  private final ScheduledThreadPoolExecutor reclaimer = threads(1, "strum-log-reclaim");
  private final ScheduledThreadPoolExecutor timer = threads(1, "strum-log-watch");
  private final Watchdog watchdog;

  private final Duration reclaimDelay;
  private final AtomicBoolean isReclaimDue = new AtomicBoolean();

  private volatile long reclaimDelayNanos;
  private volatile @Nullable Database database;
  private volatile Space space;
  private volatile long measuredNanos = System.nanoTime();

  /** The edits that wait for the next sync. */
  private List<Edit> group = new ArrayList<>();

  private CompletableFuture<Void> groupSynced = new CompletableFuture<>();

  /** Once a write has failed, no later one may succeed. */
  private volatile @Nullable Exception failure;

  RocksStore(Path folder, Duration reclaimDelay, Duration hangLimit) throws IOException {
    this.watchdog = new Watchdog(timer, hangLimit);
    this.reclaimDelay = reclaimDelay;
    this.reclaimDelayNanos = reclaimDelay.toNanos();
    this.folder = Files.createDirectories(folder);
    StoreFormat.claim(folder);
    this.disk = Files.getFileStore(folder);
    this.space = measure();
  }

  /**
   * Returns at once, and opens the database in the background when it is first needed.
   *
   * @param folder the store's own, made if need be
   * @throws IOException if it cannot be used, as when a newer Strum has written it
   */
  public static RocksStore open(Path folder) throws IOException {
    return new RocksStore(folder, RECLAIM_DELAY, HANG_LIMIT);
  }

  @Override
  public CompletableFuture<List<Found>> load() {
    return Database.existsIn(folder) ? on(writer, result -> reopen()) : completedFuture(List.of());
  }

  @Override
  public synchronized CompletableFuture<Void> write(List<Edit> edits) {
    if (group.isEmpty()) {
      writer.execute(this::writeGroup);
    }
    group.addAll(edits);
    return groupSynced;
  }

  @Override
  public CompletableFuture<List<ByteString>> read(LogId log, long from, long to, int enoughBytes) {
    Database open = database;
    return open == null
        ? completedFuture(List.of())
        : on(readers, result -> watched(() -> open.read(log, from, to, enoughBytes), result));
  }

  @Override
  public boolean isDamaged() {
    return Files.exists(folder.resolve(DAMAGE_MARK));
  }

  @Override
  public CompletableFuture<Void> discard() {
    checkState(database == null, "the store is in use");
    return on(
            writer,
            result -> {
              Database.deleteIn(folder);
              return Files.deleteIfExists(folder.resolve(DAMAGE_MARK));
            })
        .thenAccept(deleted -> {});
  }

  @Override
  public Space space() {
    long nowNanos = System.nanoTime();
    if (nowNanos - measuredNanos > SPACE_MAX_AGE.toNanos()) {
      measuredNanos = nowNanos;
      readers.execute(this::remeasure);
    }
    return space;
  }

  @Override
  public void close() {
    timer.shutdownNow();
    boolean isWriterIdle = stop(writer);
    boolean areReadersIdle = stop(readers);
    Database open = database;
    if (open != null) {
      open.abortCompactions();
    }
    // To close it under a thread that is stuck on the disk would crash the process.
    if (stop(reclaimer) && isWriterIdle && areReadersIdle && open != null) {
      open.close();
    }
  }

  private void writeGroup() {
    List<Edit> edits;
    CompletableFuture<Void> synced;
    synchronized (this) {
      edits = group;
      synced = groupSynced;
      group = new ArrayList<>();
      groupSynced = new CompletableFuture<>();
    }
    try {
      if (failure == null) {
        Database open = opened();
        watched(
            () -> {
              open.write(edits);
              return edits;
            },
            synced);
        if (edits.stream()
            .anyMatch(edit -> edit instanceof Edit.Erase || edit instanceof Edit.Drop)) {
          reclaimSoon();
        }
      }
    } catch (Exception | Error e) {
      failure = unusable(e);
    }
    Exception failed = failure;
    if (failed == null) {
      synced.complete(null);
    } else {
      synced.completeExceptionally(failed);
    }
  }

  /** Only the writer calls this. */
  private Database opened() throws IOException, RocksDBException {
    if (database == null) {
      adopt(Database.open(folder), SCRUB_PERIOD);
    }
    return requireNonNull(database);
  }

  /** One that fails to load is left closed, so that it can be discarded. */
  private List<Found> reopen() throws IOException, RocksDBException {
    Database open = Database.open(folder);
    List<Found> found;
    try {
      found = open.load();
    } catch (RocksDBException unreadable) {
      open.close();
      throw unreadable;
    }
    adopt(open, reclaimDelay);
    return found;
  }

  private void adopt(Database open, Duration untilScrub) throws IOException {
    database = open;
    space = measure();
    watchdog.start();
    reclaimSoon();
    // Known damage is loaded only for want of another copy. What is sound then serves while it can.
    if (!isDamaged()) {
      scrubAfter(untilScrub, new byte[0]);
    }
  }

  /** Finds damage while other copies are still sound: nothing else reads a backup's records. */
  private void scrubAfter(Duration delay, byte[] from) {
    Runnable step =
        () -> {
          long beganNanos = System.nanoTime();
          try {
            Optional<byte[]> next = requireNonNull(database).verify(from);
            Duration rest = Duration.ofNanos(RESTS_PER_CHORE * (System.nanoTime() - beganNanos));
            scrubAfter(next.isPresent() ? rest : SCRUB_PERIOD, next.orElse(new byte[0]));
          } catch (RocksDBException e) {
            failure = unusable(e);
          }
        };
    var unused = reclaimer.schedule(step, delay.toNanos(), TimeUnit.NANOSECONDS);
  }

  private void reclaimSoon() {
    if (!isReclaimDue.getAndSet(true)) {
      var unused = reclaimer.schedule(this::reclaim, reclaimDelayNanos, TimeUnit.NANOSECONDS);
    }
  }

  private void reclaim() {
    isReclaimDue.set(false);
    long beganNanos = System.nanoTime();
    try {
      boolean isUnfinished = requireNonNull(database).reclaim(disk.getUsableSpace());
      reclaimDelayNanos =
          Math.max(reclaimDelay.toNanos(), RESTS_PER_CHORE * (System.nanoTime() - beganNanos));
      if (isUnfinished) {
        reclaimSoon();
      }
    } catch (IOException | RocksDBException e) {
      failure = unusable(e);
    }
  }

  private void remeasure() {
    try {
      space = measure();
    } catch (IOException e) {
      failure = unusable(e);
    }
  }

  private Space measure() throws IOException {
    Database open = database;
    return new Space(
        open == null ? 0 : open.usedBytes(),
        disk.getUsableSpace(),
        Math.min(RESERVED_BYTES, disk.getTotalSpace() / 4));
  }

  /** Fails the store, and the result that waits for the work, if that hangs. */
  private <T> T watched(Callable<T> work, CompletableFuture<?> result) throws Exception {
    return watchdog.watch(
        work,
        hang -> {
          Exception failed = unusable(hang);
          failure = failed;
          result.completeExceptionally(failed);
        });
  }

  private interface Work<T> {
    T produce(CompletableFuture<T> result) throws Exception;
  }

  private <T> CompletableFuture<T> on(ScheduledThreadPoolExecutor threads, Work<T> work) {
    var result = new CompletableFuture<T>();
    threads.execute(
        () -> {
          try {
            result.complete(work.produce(result));
          } catch (Exception | Error e) {
            result.completeExceptionally(unusable(e));
          }
        });
    return result;
  }

  private UncheckedIOException unusable(Throwable cause) {
    String message = "the logs in " + folder + " cannot be used: " + cause.getMessage();
    if (Database.isDamage(cause)) {
      try {
        Files.write(folder.resolve(DAMAGE_MARK), new byte[0]);
        message += "; at its next start the node replaces them, if other nodes have copies";
      } catch (IOException unmarked) {
        cause.addSuppressed(unmarked);
      }
    }
    return new UncheckedIOException(message, new IOException(cause));
  }

  private static boolean stop(ScheduledThreadPoolExecutor threads) {
    return MoreExecutors.shutdownAndAwaitTermination(threads, CLOSE_LIMIT);
  }

  private static ScheduledThreadPoolExecutor threads(int count, String name) {
    var threads =
        new ScheduledThreadPoolExecutor(
            count,
            new ThreadFactoryBuilder().setDaemon(true).setNameFormat(name).build(),
            new ThreadPoolExecutor.DiscardPolicy());
    threads.setExecuteExistingDelayedTasksAfterShutdownPolicy(false);
    return threads;
  }
}
