package dev.strum.ring;

import java.util.function.Consumer;

/**
 * The positions that a node may soon have to answer for: a span that ends at the node, and has at
 * least {@link Ring#MAX_FOLLOWERS} live nodes before it. It has 20 to 40, however large the ring
 * is, and so is the whole of a small ring. Use it on the host's thread.
 */
public interface Vicinity {
  /** For a ring that stays small. */
  Vicinity WHOLE = listener -> listener.accept(Span.WHOLE);

  /** Tells the span as soon as it is known, perhaps during this call, and then each change. */
  void follow(Consumer<Span> listener);

  /** Follows the ring as it grows and shrinks, from when it is first needed. */
  static Vicinity on(Host host, Ring ring) {
    return new SurveyedVicinity(host, ring);
  }
}
