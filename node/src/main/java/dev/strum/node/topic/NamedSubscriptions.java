package dev.strum.node.topic;

import com.google.common.cache.CacheBuilder;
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
import dev.strum.ring.Async;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentMap;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.Supplier;

/**
 * Subscriptions that clients pull from by name, through any node and with no session. Each is a
 * mailbox with one rule. Any thread may call, and a client's fault is a {@link UserException}.
 */
public final class NamedSubscriptions {
  public static final int DEFAULT_PULL_MESSAGES = 100;

  /** Keeps them apart from MQTT's sessions. */
  public static final String PREFIX = "named/";

  private static final String RULE = "selection";
  private static final int MAX_READERS = 10_000;
  private static final Duration READER_LIFETIME = Duration.ofSeconds(30);

  /**
   * The oldest messages that are not acknowledged.
   *
   * @param next acknowledges them
   * @param dropped how many just before them found the subscription full
   */
  public record Page(List<Event> events, long next, long dropped) {}

  /** An open mailbox, with the first position not acknowledged and the last that it has given. */
  private record Reader(Mailbox mailbox, AtomicLong place, AtomicLong given) {}

  private final Mailboxes mailboxes;
  private final Executor parsers;

  /** Spares a client that keeps to one node the cost of opening its mailbox for each pull. */
  private final ConcurrentMap<String, Reader> readers =
      CacheBuilder.newBuilder()
          .maximumSize(MAX_READERS)
          .expireAfterAccess(READER_LIFETIME)
          .<String, Reader>build()
          .asMap();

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
      return NamedSubscriptions.this.create(own(name), () -> selection.parse(rights));
    }

    /**
     * Acknowledges, and then reads. If there is nothing to read, it waits for a few seconds. A
     * token with more rights may have made the subscription, so each message is checked.
     *
     * @param ack the {@code next} of an earlier page
     */
    public CompletableFuture<Page> pull(String name, Optional<Long> ack, long maxMessages) {
      return NamedSubscriptions.this
          .pull(own(name), ack, maxMessages)
          .thenApply(
              page ->
                  new Page(
                      page.events.stream()
                          .filter(event -> rights.mayReceive(event.topic()))
                          .toList(),
                      page.next,
                      page.dropped));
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
      return NamedSubscriptions.this.delete(own(name));
    }

    private String own(String name) {
      rights.requireAny(Grant.Action.SUBSCRIBE, Grant.Kind.TOPIC);
      return rights.prefix() + Intake.checkId("a subscription's name", name);
    }
  }

  private CompletableFuture<Boolean> create(String name, Supplier<Interest> selection) {
    return CompletableFuture.supplyAsync(selection, parsers)
        .thenCompose(
            interest ->
                withReader(
                    name,
                    open(name),
                    reader -> {
                      boolean existed = !reader.mailbox.rules().isEmpty();
                      var rule = Map.of(RULE, new Mailbox.Rule(interest, ByteString.EMPTY));
                      return reader.mailbox.changeRules(rule, List.of()).thenApply(done -> existed);
                    }));
  }

  private CompletableFuture<Page> pull(String name, Optional<Long> ack, long maxMessages) {
    if (maxMessages < 0 || maxMessages > Switchboard.MAX_BATCH_MESSAGES || ack.orElse(0L) < 0) {
      throw new UserException(
          UserException.Category.BAD_VALUE,
          "'max' is from 0 to %d, and 'ack' is the 'next' of an earlier pull"
              .formatted(Switchboard.MAX_BATCH_MESSAGES));
    }
    Function<Reader, CompletableFuture<Page>> pull =
        reader ->
            acknowledge(name, reader, ack).thenCompose(moved -> read(moved, (int) maxMessages));
    Reader known = readers.get(name);
    if (known == null) {
      return withReader(name, openExisting(name), pull);
    }
    // The client may have been to another node since it was last here.
    return pull.apply(known)
        .exceptionallyCompose(
            failure ->
                Async.cause(failure) instanceof Mailbox.TakenOverException
                    ? withReader(name, openExisting(name), pull)
                    : CompletableFuture.failedFuture(failure));
  }

  private CompletableFuture<Boolean> delete(String name) {
    readers.remove(name);
    return mailboxes.delete(PREFIX + name);
  }

  public static UserException unknown(String name) {
    return new UserException(
        UserException.Category.UNKNOWN_NAME, "there is no subscription named '%s'".formatted(name));
  }

  private <T> CompletableFuture<T> withReader(
      String name, CompletableFuture<Reader> opened, Function<Reader, CompletableFuture<T>> work) {
    return opened
        .thenCompose(work)
        .exceptionallyCompose(
            failure ->
                CompletableFuture.failedFuture(
                    Async.cause(failure) instanceof Mailbox.TakenOverException
                        ? new DisplacedException(
                            "the subscription '%s' has another reader, or has been deleted"
                                .formatted(name))
                        : failure));
  }

  private CompletableFuture<Reader> open(String name) {
    return mailboxes
        .open(PREFIX + name, Mailboxes.FOREVER)
        .thenApply(
            mailbox -> {
              long place = mailbox.position();
              Reader reader = new Reader(mailbox, new AtomicLong(place), new AtomicLong(place));
              readers.put(name, reader);
              return reader;
            });
  }

  /** To open one that has just been deleted makes it again, which is then undone. */
  private CompletableFuture<Reader> openExisting(String name) {
    return mailboxes
        .exists(PREFIX + name)
        .thenCompose(exists -> exists ? open(name) : CompletableFuture.failedFuture(unknown(name)))
        .thenCompose(
            reader ->
                reader.mailbox.existed()
                    ? CompletableFuture.completedFuture(reader)
                    : delete(name)
                        .thenCompose(gone -> CompletableFuture.failedFuture(unknown(name))));
  }

  /** A position that was not given here may lie past the end, so the mailbox is asked its place. */
  private CompletableFuture<Reader> acknowledge(String name, Reader reader, Optional<Long> ack) {
    if (ack.isEmpty() || ack.get() <= reader.place.get()) {
      return CompletableFuture.completedFuture(reader);
    }
    long position = ack.get();
    return reader
        .mailbox
        .acknowledge(position)
        .thenCompose(
            done -> {
              if (position > reader.given.get()) {
                return openExisting(name);
              }
              reader.place.accumulateAndGet(position, Math::max);
              return CompletableFuture.completedFuture(reader);
            });
  }

  private static CompletableFuture<Page> read(Reader reader, int maxMessages) {
    if (maxMessages == 0) {
      return CompletableFuture.completedFuture(new Page(List.of(), reader.place.get(), 0));
    }
    return reader
        .mailbox
        .read(reader.place.get(), maxMessages)
        .thenApply(
            page -> {
              reader.given.accumulateAndGet(page.next(), Math::max);
              List<Event> events = page.letters().stream().map(Mailbox.Letter::event).toList();
              return new Page(events, page.next(), page.lost());
            });
  }
}
