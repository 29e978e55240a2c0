package dev.strum.ring.catalog.history;

import com.google.protobuf.ByteString;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.CatalogException;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.history.Operation.Answer;
import dev.strum.ring.catalog.history.Operation.Call;
import dev.strum.ring.catalog.history.Operation.Get;
import dev.strum.ring.catalog.history.Operation.Read;
import dev.strum.ring.catalog.history.Operation.Write;
import dev.strum.ring.catalog.history.Operation.Written;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.random.RandomGenerator;

/** Threads that contend for a few keys with every kind of call, and record what they are told. */
public final class Clients implements AutoCloseable {
  private final Queue<Operation> history = new ConcurrentLinkedQueue<>();
  private final List<CompletableFuture<Void>> running = new ArrayList<>();
  private final AtomicLong values = new AtomicLong();
  private final AtomicLong answered = new AtomicLong();
  private volatile boolean stopped;

  /**
   * Starts them.
   *
   * @param catalogs picks the catalog for each call. Any failure of a call but a {@link
   *     CatalogException} fails {@link #close}.
   */
  public Clients(
      long seed, int count, List<Key> keys, Function<RandomGenerator, Catalog> catalogs) {
    SplittableRandom seeds = new SplittableRandom(seed);
    for (int i = 0; i < count; i++) {
      RandomGenerator random = seeds.split();
      running.add(
          CompletableFuture.runAsync(
              () -> run(random, keys, catalogs), work -> new Thread(work, "client").start()));
    }
  }

  /** How many calls have been answered so far. */
  public long answered() {
    return answered.get();
  }

  /** Stops them, and gives all that they saw. */
  public List<Operation> finish() {
    close();
    return List.copyOf(history);
  }

  @Override
  public void close() {
    stopped = true;
    running.forEach(CompletableFuture::join);
  }

  private void run(
      RandomGenerator random, List<Key> keys, Function<RandomGenerator, Catalog> catalogs) {
    Map<Key, Long> lastRevisions = new HashMap<>();
    while (!stopped) {
      Key key = keys.get(random.nextInt(keys.size()));
      Call call = draw(random, lastRevisions.getOrDefault(key, Catalog.ABSENT));
      Catalog catalog = catalogs.apply(random);
      long calledNanos = System.nanoTime();
      try {
        Answer answer = perform(catalog, key, call).join();
        history.add(new Operation(key, call, answer, calledNanos, System.nanoTime()));
        answered.incrementAndGet();
        lastRevisions.put(
            key, answer instanceof Read read ? read.revision() : ((Written) answer).revision());
      } catch (CompletionException e) {
        if (!(e.getCause() instanceof CatalogException failure)) {
          throw e;
        }
        if (failure.outcomeUnknown() && call instanceof Write) {
          history.add(new Operation(key, call, null, calledNanos, Long.MAX_VALUE));
        }
      }
    }
  }

  private Call draw(RandomGenerator random, long lastRevision) {
    String value = "v" + values.incrementAndGet();
    return switch (random.nextInt(10)) {
      case 0, 1 -> new Write(value, null);
      case 2, 3, 4 -> new Write(value, lastRevision);
      case 5 -> new Write(null, lastRevision);
      default -> new Get();
    };
  }

  private static CompletableFuture<? extends Answer> perform(Catalog catalog, Key key, Call call) {
    if (!(call instanceof Write write)) {
      return catalog
          .get(key)
          .thenApply(
              found ->
                  found
                      .map(entry -> new Read(entry.value().toStringUtf8(), entry.revision()))
                      .orElse(new Read(null, Catalog.ABSENT)));
    }
    if (write.value() == null) {
      return catalog.compareAndDelete(key, write.expectedRevision()).thenApply(Clients::written);
    }
    ByteString value = ByteString.copyFromUtf8(write.value());
    return write.expectedRevision() == null
        ? catalog.put(key, value).thenApply(revision -> new Written(true, revision))
        : catalog.compareAndSet(key, write.expectedRevision(), value).thenApply(Clients::written);
  }

  private static Written written(Outcome outcome) {
    return new Written(outcome.applied(), outcome.revision());
  }
}
