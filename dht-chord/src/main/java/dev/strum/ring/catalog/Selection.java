package dev.strum.ring.catalog;

import dev.strum.proto.ArcFilter;
import dev.strum.ring.NodeId;
import dev.strum.ring.Span;
import java.util.Optional;
import java.util.stream.IntStream;

/** Some entries of a namespace, to list or to watch. The arcs send nothing of the others. */
public final class Selection {
  private final String namespace;
  private final ArcFilter filter;
  private final Optional<Key> onlyKey;

  private Selection(String namespace, ArcFilter.Builder filter, Optional<Key> onlyKey) {
    Key.check("namespace", namespace);
    this.namespace = namespace;
    this.filter = filter.build();
    this.onlyKey = onlyKey;
  }

  public static Selection all(String namespace) {
    return within(namespace, Span.WHOLE);
  }

  /** Those whose names {@linkplain NodeId#ofName hash} into a span. */
  public static Selection within(String namespace, Span span) {
    var filter = ArcFilter.newBuilder().setFirst(span.first().bits()).setLength(span.length());
    return new Selection(namespace, filter, Optional.empty());
  }

  /** Those that have been {@linkplain Catalog#compareAndMark marked}. */
  public static Selection marked(String namespace) {
    return new Selection(namespace, ArcFilter.newBuilder().setMarked(true), Optional.empty());
  }

  /** One entry, which troubles only its own arc. */
  public static Selection of(Key key) {
    var filter = ArcFilter.newBuilder().addPositions(NodeId.ofName(key.name()).bits());
    return new Selection(key.namespace(), filter, Optional.of(key));
  }

  public String namespace() {
    return namespace;
  }

  ArcFilter filter() {
    return filter;
  }

  Optional<Key> onlyKey() {
    return onlyKey;
  }

  /** Those of so many arcs that may have its entries. */
  IntStream arcs(int count) {
    return onlyKey.map(key -> IntStream.of(key.arc(count))).orElse(IntStream.range(0, count));
  }
}
