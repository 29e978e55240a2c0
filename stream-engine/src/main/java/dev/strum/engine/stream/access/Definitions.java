package dev.strum.engine.stream.access;

import com.google.common.cache.CacheBuilder;
import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.plan.PlanCodec;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.ring.Async;
import dev.strum.ring.Host;
import dev.strum.ring.Span;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.catalog.Outcome;
import dev.strum.ring.catalog.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/**
 * The definitions of streams, in the catalog. Any thread may call.
 *
 * <p>A node trusts a definition for a short lease from when it asked for it, and a change waits out
 * that lease before it completes. A busy stream thus costs a few reads a second, and yet no request
 * that follows a change meets the old definition, as it could with a watch that lags.
 */
public final class Definitions {
  public static final String NAMESPACE = "streams";
  private static final Duration LEASE = Duration.ofMillis(50);

  /** The lease, and a margin for clocks that run at different rates. */
  private static final Duration LEASE_OVER = Duration.ofMillis(60);

  private static final int MAX_CACHED = 10_000;

  /** Of all streams. On a small ring, every node has a copy of each. */
  private static final long MAX_PARTITIONS = Runtime.getRuntime().maxMemory() / (256 << 10);

  /** Of a definition. It is about sixty columns. */
  private static final int BYTES_AS_ONE_PARTITION = 16 << 10;

  private record Defined(Table stream, long revision, int weight) {}

  private record Lookup(long startedNanos, CompletableFuture<Optional<Defined>> result) {}

  private final Host host;
  private final Catalog catalog;
  private final Executor workers;
  private final Ids ids;
  private final Map<Key, Lookup> lookups = cache();
  private final Map<Key, Defined> decoded = cache();

  public Definitions(Host host, Catalog catalog, Executor workers, Ids ids) {
    this.host = host;
    this.catalog = catalog;
    this.workers = workers;
    this.ids = ids;
  }

  /**
   * A copy of the definitions that have a topic, each as {@link PlanCodec} encodes it, by the names
   * of their keys.
   */
  public static Mirror<ByteString> mirror(Host host, Catalog catalog, Consumer<String> onChange) {
    return new Mirror<>(host, catalog, Selection.marked(NAMESPACE), Entry::value, onChange);
  }

  /** Every node must know of a stream that has a topic, and of no other. */
  public static boolean isMarked(Table stream) {
    return StreamOptions.topicOf(stream).isPresent();
  }

  public static Key key(String name) {
    return new Key(NAMESPACE, name.toLowerCase(Locale.ROOT));
  }

  public CompletableFuture<Optional<Table>> find(String name) {
    return resolve(name, this::readOrRecall);
  }

  /** A partition's stream as it is now, unless it has been dropped. */
  public CompletableFuture<Optional<Table>> current(Partition partition) {
    OptionalLong id = OptionalLong.of(partition.streamId());
    return resolve(partition.stream(), this::read)
        .thenApply(found -> found.filter(stream -> stream.streamId().equals(id)));
  }

  /** Those whose names hash into a span. */
  public CompletableFuture<List<Table>> list(Span span) {
    return catalog
        .list(Selection.within(NAMESPACE, span))
        .thenApplyAsync(
            listing -> listing.entries().stream().map(entry -> decode(entry).stream()).toList(),
            workers);
  }

  public CompletableFuture<Table> create(Table declared) {
    Table stream =
        new Table(
            declared.name(),
            declared.stored(),
            declared.notNull(),
            declared.schema(),
            declared.definitions(),
            declared.eventTime(),
            declared.options(),
            OptionalLong.of(ids.nextStreamId()));
    ByteString encoded = encode(stream);
    return checkRoom(stream, encoded)
        .thenCompose(room -> store(stream, Catalog.ABSENT))
        .thenApply(
            outcome -> {
              if (!outcome.applied()) {
                throw new UserException(
                    UserException.Category.INVALID_QUERY,
                    "stream %s already exists".formatted(stream.name()));
              }
              return stream;
            });
  }

  public CompletableFuture<Table> alter(String name, UnaryOperator<Table> change) {
    if (!isPossible(name)) {
      return CompletableFuture.failedFuture(unknown(name));
    }
    return read(key(name))
        .thenComposeAsync(
            found -> {
              Defined before = found.orElseThrow(() -> unknown(name));
              Table after = change.apply(before.stream());
              StreamOptions.checkChange(before.stream(), after);
              ByteString encoded = encode(after);
              boolean grows = weight(after, encoded) > before.weight();
              return (grows ? checkRoom(after, encoded) : CompletableFuture.allOf())
                  .thenCompose(room -> store(after, before.revision()))
                  .thenCompose(
                      outcome ->
                          outcome.applied()
                              ? Async.after(host, LEASE_OVER).thenApply(over -> after)
                              : alter(name, change));
            },
            workers);
  }

  /** Deletes a stream's definition, unless its name has passed to another stream. */
  public CompletableFuture<Void> delete(Table stream) {
    Key key = key(stream.name());
    return read(key)
        .thenCompose(
            found ->
                found
                    .filter(defined -> defined.stream().streamId().equals(stream.streamId()))
                    .map(
                        defined ->
                            catalog
                                .compareAndDelete(key, defined.revision())
                                .thenCompose(outcome -> delete(stream)))
                    .orElseGet(() -> Async.after(host, LEASE_OVER)));
  }

  private CompletableFuture<Outcome> store(Table stream, long expectedRevision) {
    Key key = key(stream.name());
    return isMarked(stream)
        ? catalog.compareAndMark(key, expectedRevision, encode(stream))
        : catalog.compareAndSet(key, expectedRevision, encode(stream));
  }

  private CompletableFuture<Optional<Table>> resolve(
      String name, Function<Key, CompletableFuture<Optional<Defined>>> reader) {
    String lower = name.toLowerCase(Locale.ROOT);
    boolean rejects = lower.endsWith(StreamOptions.REJECTS_SUFFIX);
    String stored =
        rejects
            ? lower.substring(0, lower.length() - StreamOptions.REJECTS_SUFFIX.length())
            : lower;
    if (!isPossible(stored)) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    return reader
        .apply(key(stored))
        .thenApply(
            found ->
                found.map(Defined::stream).map(each -> rejects ? RejectsTable.of(each) : each));
  }

  /** A stream's absence is not trusted, so that creating one has no lease to wait for. */
  private CompletableFuture<Optional<Defined>> readOrRecall(Key key) {
    long nowNanos = host.elapsedNanos();
    Lookup last = lookups.get(key);
    if (last != null && nowNanos - last.startedNanos() < LEASE.toNanos()) {
      return last.result()
          .thenCompose(
              found -> found.isPresent() ? CompletableFuture.completedFuture(found) : read(key));
    }
    Lookup lookup = new Lookup(nowNanos, read(key));
    lookups.put(key, lookup);
    return lookup.result();
  }

  private CompletableFuture<Optional<Defined>> read(Key key) {
    return catalog
        .get(key)
        .thenCompose(
            entry -> {
              Optional<Defined> known = entry.flatMap(this::recall);
              return entry.isEmpty() || known.isPresent()
                  ? CompletableFuture.completedFuture(known)
                  : CompletableFuture.supplyAsync(() -> entry.map(this::decode), workers);
            });
  }

  private Optional<Defined> recall(Entry entry) {
    return Optional.ofNullable(decoded.get(entry.key()))
        .filter(known -> known.revision() == entry.revision());
  }

  private Defined decode(Entry entry) {
    Defined defined =
        recall(entry)
            .orElseGet(
                () -> {
                  Table stream = PlanCodec.decode(entry.value(), Table.class);
                  return new Defined(stream, entry.revision(), weight(stream, entry.value()));
                });
    decoded.put(entry.key(), defined);
    return defined;
  }

  /** Streams that are made at once may pass it. */
  private CompletableFuture<Void> checkRoom(Table stream, ByteString encoded) {
    return catalog
        .list(NAMESPACE)
        .thenAcceptAsync(
            listing -> {
              long others =
                  listing.entries().stream()
                      .filter(entry -> !entry.key().equals(key(stream.name())))
                      .mapToLong(entry -> decode(entry).weight())
                      .sum();
              int weight = weight(stream, encoded);
              if (others + weight > MAX_PARTITIONS) {
                throw new UserException(
                    UserException.Category.LIMIT_EXCEEDED,
                    ("the ring's streams have %d partitions, %s counts as %d, and the limit is %d;"
                            + " drop some, or give the nodes more --memory")
                        .formatted(others, stream.name(), weight, MAX_PARTITIONS));
              }
            },
            workers);
  }

  private static ByteString encode(Table stream) {
    ByteString bytes = PlanCodec.encode(stream);
    if (bytes.size() > Catalog.MAX_VALUE_BYTES) {
      throw new UserException(
          UserException.Category.LIMIT_EXCEEDED,
          "the definition of stream %s takes %d bytes, and the limit is %d; use fewer columns"
              .formatted(stream.name(), bytes.size(), Catalog.MAX_VALUE_BYTES));
    }
    return bytes;
  }

  private static int weight(Table stream, ByteString encoded) {
    return StreamOptions.of(stream).partitions() + encoded.size() / BYTES_AS_ONE_PARTITION;
  }

  private static boolean isPossible(String name) {
    return !name.isEmpty() && name.length() <= StreamOptions.MAX_NAME_LENGTH;
  }

  private static UserException unknown(String name) {
    return new UserException(UserException.Category.UNKNOWN_NAME, "there is no stream " + name);
  }

  private static <V> Map<Key, V> cache() {
    return CacheBuilder.newBuilder().maximumSize(MAX_CACHED).<Key, V>build().asMap();
  }
}
