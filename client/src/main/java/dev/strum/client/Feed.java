package dev.strum.client;

import java.util.Objects;
import java.util.concurrent.Flow;
import java.util.function.Supplier;

/**
 * A query or a subscription that has yet to begin. Each {@link #open} and each {@link #subscribe}
 * begins it afresh. It goes no faster than its reader.
 *
 * @param <T> a row or a message
 */
public final class Feed<T> implements Flow.Publisher<T> {
  private final Supplier<Cursor<T>> opener;

  Feed(Supplier<Cursor<T>> opener) {
    this.opener = opener;
  }

  public Cursor<T> open() {
    return opener.get();
  }

  /** The subscriber is called on a thread of its own, which does not keep the program alive. */
  @Override
  public void subscribe(Flow.Subscriber<? super T> subscriber) {
    Waits.inBackground("strum-feed", new Demand<T>(opener, Objects.requireNonNull(subscriber)));
  }
}
