package dev.strum.pubsub.session;

import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Mailbox;
import dev.strum.pubsub.RefusedException;
import dev.strum.ring.Async;
import dev.strum.ring.site.Site;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * A client's session, for the length of one connection. Use it on the client's thread, and close it
 * however the connection ends. After a call that gives a future or takes an answer, hand over no
 * further packet until that has come.
 */
public final class Session {
  public static final int MAX_SUBSCRIPTIONS = Mailbox.MAX_RULES;

  private final Link link;
  private final Claims.Hold hold;
  private final boolean isResumed;
  private final Ledger ledger;
  private final Backlog.Queue messages;
  private final Backlog.Queue retained;
  private final Feed feed;
  private final Inbound inbound;
  private final Outbound outbound;
  private final RetainedSearch search;

  /** Nothing is sent ahead of the answer to a CONNECT or a SUBSCRIBE. */
  private boolean isAnswering = true;

  /** The answer to a SUBSCRIBE, while it waits for the search. */
  private @Nullable Runnable answer;

  private boolean isSendingDue;

  Session(
      Site site,
      Broker broker,
      Backlog backlog,
      Client client,
      Claims.Hold hold,
      Optional<Mailbox> mailbox) {
    this.link = new Link(client);
    this.hold = hold;
    isResumed = mailbox.filter(Mailbox::existed).isPresent();
    ledger = mailbox.map(Mailbox::state).map(Ledger::decode).orElseGet(Ledger::new);
    messages = newQueue(backlog);
    retained = newQueue(backlog);
    feed =
        mailbox.isPresent()
            ? new MailboxFeed(site.host(), mailbox.get(), link, ledger, messages)
            : new LiveFeed(broker, link, messages);
    inbound = new Inbound(broker, link, ledger, feed);
    outbound = new Outbound(link, ledger, feed, hold.greeting().receiveMaximum(), site.nowMicros());
    search = new RetainedSearch(broker, link, retained, this::resumeSending);
  }

  /** Whether it goes on from an earlier connection. */
  public boolean isResumed() {
    return isResumed;
  }

  /** Call once the client has been told that it is connected. */
  public void start() {
    isAnswering = false;
    outbound.resendReleases();
    ledger.owedRetained.retainAll(feed.subscriptions().keySet());
    feed.subscriptions().values().stream()
        .filter(request -> ledger.owedRetained.contains(request.name()))
        .forEach(request -> search.add(request, true));
    feed.start();
  }

  /** The future's outcome means nothing: the session answers the client itself. */
  public CompletableFuture<?> publish(Event event, int packetId) {
    return inbound.publish(event, packetId);
  }

  public void onPuback(int packetId) {
    outbound.onEnd(1, packetId);
    resumeSending();
  }

  public void onPubrec(int packetId, boolean isAccepted) {
    if (isAccepted) {
      outbound.onReceived(packetId);
    } else {
      outbound.onEnd(2, packetId);
    }
    resumeSending();
  }

  public void onPubrel(int packetId) {
    inbound.onRelease(packetId);
  }

  public void onPubcomp(int packetId) {
    outbound.onCompleted(packetId);
    resumeSending();
  }

  /**
   * Answers with each request's refusal, if any, once the rest hold throughout the ring. Their
   * retained messages have been found by then, unless they are very many, and precede newer ones.
   */
  public void subscribe(List<Request> requests, Consumer<List<Optional<String>>> onAnswer) {
    if (!link.isOpen()) {
      return;
    }
    isAnswering = true;
    List<Request> searches = new ArrayList<>();
    List<CompletableFuture<Optional<String>>> outcomes = new ArrayList<>();
    for (Request request : requests) {
      if (wantsRetained(request)) {
        searches.add(request);
      }
      outcomes.add(add(request).handle((done, failure) -> refusalIn(failure)));
    }
    link.then(
        Async.all(outcomes),
        refusals -> {
          searches.removeIf(request -> refusals.get(requests.indexOf(request)).isPresent());
          for (Request request : searches) {
            ledger.owedRetained.add(request.name());
            search.add(request, false);
          }
          link.then(
              feed.save(),
              done -> {
                answer = () -> onAnswer.accept(refusals);
                resumeSending();
              });
        });
  }

  /** Answers with whether there was a subscription of each name. */
  public void unsubscribe(List<String> names, Consumer<List<Boolean>> onAnswer) {
    List<CompletableFuture<Boolean>> outcomes = new ArrayList<>();
    for (String name : names) {
      boolean existed = feed.subscriptions().containsKey(name);
      ledger.owedRetained.remove(name);
      search.remove(name);
      outcomes.add(feed.remove(name).thenApply(done -> existed));
    }
    link.then(Async.all(outcomes), onAnswer);
  }

  /** Sends what it can, after the packets that have already been read. */
  public void resumeSending() {
    if (!isSendingDue) {
      isSendingDue = true;
      link.client().execute(this::send);
    }
  }

  /**
   * Ends the connection's part in it.
   *
   * @param keepsWill false if the client said goodbye
   * @param expirySeconds how long the session lasts from now; unsigned
   */
  public void close(boolean keepsWill, int expirySeconds) {
    link.close();
    if (!isAnswering) {
      settleRetained();
    }
    search.close();
    messages.close();
    retained.close();
    var unused =
        inbound
            .recorded()
            .exceptionally(failure -> null)
            .thenComposeAsync(done -> feed.close(expirySeconds), link.client())
            .whenComplete((done, failure) -> hold.release(keepsWill, expirySeconds));
  }

  private Backlog.Queue newQueue(Backlog backlog) {
    Client client = link.client();
    return backlog.newQueue(
        () -> client.execute(this::send),
        () ->
            client.execute(
                () -> link.dismiss(Client.Dismissal.TOO_SLOW, "its queue of messages is full")));
  }

  private void send() {
    isSendingDue = false;
    if (answer != null && !search.isFetching()) {
      Runnable due = answer;
      answer = null;
      isAnswering = false;
      due.run();
    }
    if (isAnswering || !link.isOpen()) {
      return;
    }
    if (!search.isFinished()) {
      outbound.sendFrom(retained);
      search.onProgress();
    }
    if (search.isFinished()) {
      outbound.sendFrom(messages);
    }
    settleRetained();
    feed.onProgress();
  }

  private void settleRetained() {
    if (!ledger.owedRetained.isEmpty() && search.isFinished() && !ledger.hasRetainedInFlight()) {
      ledger.owedRetained.clear();
    }
  }

  private boolean wantsRetained(Request request) {
    return !request.interest().isShared()
        && switch (request.retained()) {
          case ALWAYS -> true;
          case IF_NEW -> !feed.subscriptions().containsKey(request.name());
          case NEVER -> false;
        };
  }

  private CompletableFuture<Void> add(Request request) {
    var subscriptions = feed.subscriptions();
    return subscriptions.size() < MAX_SUBSCRIPTIONS || subscriptions.containsKey(request.name())
        ? feed.add(request)
        : CompletableFuture.failedFuture(
            new RefusedException("a session has " + MAX_SUBSCRIPTIONS + " subscriptions at most"));
  }

  private static Optional<String> refusalIn(@Nullable Throwable failure) {
    if (failure != null && !(Async.cause(failure) instanceof RefusedException)) {
      throw new CompletionException(Async.cause(failure));
    }
    return Optional.ofNullable(failure).map(Async::describe);
  }
}
