package dev.strum.pubsub;

import java.time.Duration;
import java.util.List;
import java.util.Optional;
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

  /**
   * {@linkplain Mailbox#acknowledge(long) Acknowledges} the letters before a position, and then
   * {@linkplain Mailbox#read reads} the oldest that are left, if any are asked for. It takes no
   * hold, and the place only moves on. So a pull disturbs no other, however late it comes.
   *
   * @return nothing if there is no such mailbox
   */
  CompletableFuture<Optional<Mailbox.Page>> pull(String name, long position, int maxLetters);

  /** Deletes a mailbox, which ends its reader, and tells whether there was one. */
  CompletableFuture<Boolean> delete(String name);

  /** In order. */
  CompletableFuture<List<String>> names();
}
