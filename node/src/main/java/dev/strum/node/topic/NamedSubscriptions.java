package dev.strum.node.topic;

import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.DisplacedException;
import dev.strum.node.door.Intake;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.Mailboxes;
import dev.strum.pubsub.RefusedException;
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;

/**
 * Subscriptions that clients pull from by name, through any node and with no session. Each is a
 * mailbox with one rule. Any thread may call, and a client's fault is a {@link UserException}.
 */
public final class NamedSubscriptions {
  public static final int DEFAULT_PULL_MESSAGES = 100;

  /** Keeps them apart from MQTT's sessions. */
  public static final String PREFIX = "named/";

  private static final String RULE = "selection";

  /**
   * The oldest messages that are not acknowledged.
   *
   * @param next acknowledges them
   * @param dropped how many just before them found the subscription full
   */
  public record Page(List<Event> events, long next, long dropped) {}

  private final Mailboxes mailboxes;
  private final Executor parsers;

  NamedSubscriptions(Mailboxes mailboxes, Executor parsers) {
    this.mailboxes = mailboxes;
    this.parsers = parsers;
  }

  /** The subscriptions that one client can see. */
  public final class Shelf {
    private final Rights rights;

    Shelf(Rights rights) {
      this.rights = rights;
    }

    /** Makes one, or changes what it takes from now on, and tells whether it existed. */
    public CompletableFuture<Boolean> create(String name, Selection selection) {
      String own = own(name);
      return CompletableFuture.supplyAsync(() -> selection.parse(rights), parsers)
          .thenCompose(interest -> select(own, interest));
    }

    /**
     * Acknowledges, and then reads. If there is nothing to read, it waits for a few seconds. A
     * token with more rights may have made the subscription, so each message is checked.
     *
     * @param ack the {@code next} of an earlier page
     */
    public CompletableFuture<Page> pull(String name, Optional<Long> ack, long maxMessages) {
      String own = own(name);
      if (maxMessages < 0 || maxMessages > Switchboard.MAX_BATCH_MESSAGES || ack.orElse(0L) < 0) {
        throw new UserException(
            UserException.Category.BAD_VALUE,
            "'max' is from 0 to %d, and 'ack' is the 'next' of an earlier pull"
                .formatted(Switchboard.MAX_BATCH_MESSAGES));
      }
      return mailboxes
          .pull(PREFIX + own, ack.orElse(0L), (int) maxMessages)
          .thenApply(page -> receivable(page.orElseThrow(() -> unknown(own))));
    }

    /** In order. */
    public CompletableFuture<List<String>> names() {
      rights.requireAny(Grant.Action.SUBSCRIBE, Grant.Kind.TOPIC);
      String prefix = PREFIX + rights.prefix();
      return mailboxes
          .names()
          .thenApply(
              all ->
                  all.stream()
                      .filter(name -> name.startsWith(prefix))
                      .map(name -> name.substring(prefix.length()))
                      .toList());
    }

    /** Tells whether there was one. */
    public CompletableFuture<Boolean> delete(String name) {
      return mailboxes.delete(PREFIX + own(name));
    }

    private Page receivable(Mailbox.Page page) {
      List<Event> events =
          page.letters().stream()
              .map(Mailbox.Letter::event)
              .filter(event -> rights.mayReceive(event.topic()))
              .toList();
      return new Page(events, page.next(), page.lost());
    }

    private String own(String name) {
      rights.requireAny(Grant.Action.SUBSCRIBE, Grant.Kind.TOPIC);
      return rights.prefix() + Intake.checkId("a subscription's name", name);
    }
  }

  public static UserException unknown(String name) {
    return new UserException(
        UserException.Category.UNKNOWN_NAME, "there is no subscription named '%s'".formatted(name));
  }

  /** Tells whether it had one. A mailbox that is refused its first is deleted. */
  private static CompletableFuture<Boolean> setRule(Mailbox mailbox, Interest interest) {
    boolean existed = !mailbox.rules().isEmpty();
    return mailbox
        .changeRules(Map.of(RULE, new Mailbox.Rule(interest, ByteString.EMPTY)), List.of())
        .thenApply(done -> existed)
        .exceptionallyCompose(
            failure ->
                !existed && Async.cause(failure) instanceof RefusedException
                    ? mailbox.release(Duration.ZERO).thenCompose(gone -> failedFuture(failure))
                    : failedFuture(failure));
  }

  /** Only this opens the mailbox, so only two changes of one subscription can clash. */
  private CompletableFuture<Boolean> select(String name, Interest interest) {
    return mailboxes
        .open(PREFIX + name, Mailboxes.FOREVER)
        .thenCompose(mailbox -> setRule(mailbox, interest))
        .exceptionallyCompose(
            failure ->
                failedFuture(
                    Async.cause(failure) instanceof Mailbox.TakenOverException
                        ? new DisplacedException(
                            "another request changed or deleted the subscription '%s' meanwhile"
                                .formatted(name))
                        : failure));
  }
}
