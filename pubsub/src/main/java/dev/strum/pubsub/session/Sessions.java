package dev.strum.pubsub.session;

import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.RefusedException;
import dev.strum.ring.Async;
import dev.strum.ring.site.Site;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * A node's sessions. One that outlasts its connection lives in a mailbox, and any node can resume
 * it; the others use no disk but for their client id. Any thread may call.
 */
public final class Sessions {
  private final Site site;
  private final Broker broker;
  private final Backlog backlog;
  private final Claims claims;

  /** The budget is for the messages that wait for all the node's clients together. */
  public Sessions(Site site, Broker broker, long budgetBytes) {
    this.site = site;
    this.broker = broker;
    this.backlog = new Backlog(budgetBytes);
    this.claims = new Claims(site, broker);
  }

  /**
   * Ends any connection in the ring that has the client's id, and then makes or resumes its
   * session. Fails with {@link RefusedException} at a limit.
   */
  public CompletableFuture<Session> open(Greeting greeting, Client client) {
    Claims.Hold hold = claims.claim(greeting, client);
    return hold.claimed()
        .thenCompose(resumes -> mailboxOf(greeting, resumes))
        .thenApplyAsync(found -> new Session(site, broker, backlog, client, hold, found), client)
        .whenComplete(
            (session, failure) -> {
              if (failure != null) {
                // A limit leaves no mailbox, and so no session for the id to stand for.
                boolean isRefused = Async.cause(failure) instanceof RefusedException;
                hold.release(false, isRefused ? 0 : greeting.expirySeconds());
              }
            });
  }

  /** Dismisses every client, and completes once their sessions are free for other nodes. */
  public CompletableFuture<Void> stop() {
    return claims.stop();
  }

  private CompletableFuture<Optional<Mailbox>> mailboxOf(Greeting greeting, boolean resumes) {
    if (!resumes && !greeting.isPersistent()) {
      return CompletableFuture.completedFuture(Optional.empty());
    }
    String name = Claims.mailboxName(greeting.clientId());
    var lifetime = MailboxFeed.lifetime(greeting.expirySeconds());
    // The mailbox of a session that ended with its node may linger.
    CompletableFuture<?> cleared = resumes ? Feed.DONE : broker.mailboxes().delete(name);
    return cleared
        .thenCompose(done -> broker.mailboxes().open(name, lifetime))
        .thenApply(Optional::of);
  }
}
