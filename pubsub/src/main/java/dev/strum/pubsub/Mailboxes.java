package dev.strum.pubsub;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * A ring's durable subscriptions, by name. A name has from 1 to {@link #MAX_NAME_BYTES} bytes;
 * doors keep theirs apart by a prefix. Threads and failures are as for {@link Broker}.
 */
public interface Mailboxes {
  int MAX_COUNT = (int) Math.min(50_000, Runtime.getRuntime().maxMemory() / (128 << 10));

  int MAX_NAME_BYTES = 900;
  Duration FOREVER = Duration.ofSeconds(Long.MAX_VALUE);

  /**
   * Becomes a mailbox's one reader, on whichever node the last one was, and makes the mailbox if it
   * does not exist or has expired.
   *
   * @param lifetime how long it lasts with no reader, or {@link #FOREVER}
   */
  CompletableFuture<Mailbox> open(String name, Duration lifetime);

  /** Tells whether there is one, without disturbing its reader. It may have expired. */
  CompletableFuture<Boolean> exists(String name);

  /** Deletes a mailbox, which ends its reader, and tells whether there was one. */
  CompletableFuture<Boolean> delete(String name);

  /** In order. */
  CompletableFuture<List<String>> names();
}
