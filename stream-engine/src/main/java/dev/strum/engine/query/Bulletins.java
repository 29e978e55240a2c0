package dev.strum.engine.query;

import com.google.protobuf.ByteString;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.proto.Bulletin;
import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.ring.Async;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Key;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * How far each partition of each query's result has been published. It is kept apart from the
 * query's own entry, whose every revision has a meaning. Any thread may call.
 */
public record Bulletins(Catalog catalog) {
  public static final String NAMESPACE = "bulletins";
  private static final int FORMAT_VERSION = 1;

  /** Whether a query's result has a topic. */
  public static boolean isPublished(Query query) {
    return query.ownsTarget() && query.export().isEmpty();
  }

  public CompletableFuture<Optional<Bulletin>> find(Table result, int partition) {
    return catalog
        .get(key(result, partition))
        .thenApply(
            entry -> entry.map(found -> checked(Messages.parse(Bulletin.parser(), found.value()))));
  }

  public CompletableFuture<Long> put(Table result, int partition, Bulletin bulletin) {
    return catalog.put(key(result, partition), encode(bulletin));
  }

  public static ByteString encode(Bulletin bulletin) {
    return bulletin.toBuilder().setFormatVersion(FORMAT_VERSION).build().toByteString();
  }

  public CompletableFuture<Void> delete(Table result) {
    return Async.whenAll(
        IntStream.range(0, StreamOptions.of(result).partitions())
            .mapToObj(partition -> catalog.delete(key(result, partition)))
            .toList());
  }

  private static Bulletin checked(Bulletin bulletin) {
    NewerFormatException.check("a query's bulletin", bulletin.getFormatVersion(), FORMAT_VERSION);
    return bulletin;
  }

  /** By the stream's id, so that nothing left of one query can touch a later one of its name. */
  public static Key key(Table result, int partition) {
    return new Key(NAMESPACE, Long.toHexString(result.streamId().orElseThrow()) + "/" + partition);
  }
}
