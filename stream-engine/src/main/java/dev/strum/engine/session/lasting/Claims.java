package dev.strum.engine.session.lasting;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.Flow;
import dev.strum.engine.stream.Streams;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * Decides between the DROP of a stream and a new query that uses it, though the catalog has no
 * transactions. The stream has a key that each query writes once it is stored, and that a DROP
 * closes only if nobody has written it since it looked for queries. So either the DROP sees the
 * query, or the query sees the DROP.
 */
public record Claims(Catalog catalog, Streams streams) {
  public static final String NAMESPACE = "stream-claims";
  private static final ByteString OPEN = ByteString.copyFromUtf8("open");
  private static final ByteString CLOSED = ByteString.copyFromUtf8("closed");

  /**
   * Claims the streams of a query that has been stored, and names those that it is too late for.
   */
  CompletableFuture<List<String>> claim(List<Table> used) {
    return Async.all(
            used.stream()
                .distinct()
                .map(
                    stream ->
                        claim(stream)
                            .thenApply(
                                won -> won ? Optional.<String>empty() : Optional.of(stream.name())))
                .toList())
        .thenApply(lost -> lost.stream().flatMap(Optional::stream).toList());
  }

  /**
   * Makes all later claims fail.
   *
   * @param checkUnused fails if a stored query uses the stream
   */
  CompletableFuture<Void> close(Table stream, Supplier<CompletableFuture<Void>> checkUnused) {
    return catalog
        .get(key(stream))
        .thenCompose(
            entry ->
                (isOpen(entry) && entry.isPresent() ? checkUnused.get() : CompletableFuture.allOf())
                    .thenCompose(unused -> replace(stream, entry, CLOSED)))
        .thenCompose(done -> done ? CompletableFuture.allOf() : close(stream, checkUnused));
  }

  /** The stream is gone. */
  CompletableFuture<Void> forget(Table stream) {
    return catalog.delete(key(stream)).thenAccept(deleted -> {});
  }

  /** Rejects are claimed through their stream. A key that is absent may have been forgotten. */
  private CompletableFuture<Boolean> claim(Table used) {
    return streams
        .find(Flow.streamsOf(List.of(used)).iterator().next())
        .thenCompose(found -> found.map(this::touch).orElse(completedFuture(false)))
        .thenCompose(open -> open ? streams.exists(used) : completedFuture(false));
  }

  /** Another query's write in the meantime does as well as one's own. */
  private CompletableFuture<Boolean> touch(Table stream) {
    return catalog
        .get(key(stream))
        .thenCompose(
            entry ->
                isOpen(entry)
                    ? replace(stream, entry, OPEN)
                        .thenCompose(tried -> catalog.get(key(stream)))
                        .thenApply(Claims::isOpen)
                    : completedFuture(false));
  }

  private CompletableFuture<Boolean> replace(Table stream, Optional<Entry> seen, ByteString value) {
    return catalog
        .compareAndSet(key(stream), seen.map(Entry::revision).orElse(Catalog.ABSENT), value)
        .thenApply(outcome -> outcome.applied());
  }

  private static boolean isOpen(Optional<Entry> entry) {
    return entry.map(Entry::value).orElse(OPEN).equals(OPEN);
  }

  private static Key key(Table stream) {
    return new Key(NAMESPACE, Long.toString(stream.streamId().orElseThrow()));
  }
}
