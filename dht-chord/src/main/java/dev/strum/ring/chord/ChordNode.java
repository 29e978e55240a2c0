package dev.strum.ring.chord;

import static com.google.common.base.Preconditions.checkArgument;

import dev.strum.proto.ChordMessage;
import dev.strum.proto.ChordMessage.Ask;
import dev.strum.proto.ChordMessage.FarewellHeard;
import dev.strum.proto.ChordMessage.Pointers;
import dev.strum.proto.ChordMessage.Report;
import dev.strum.proto.Parcel;
import dev.strum.ring.Beat;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.chord.Contact.Standing;
import dev.strum.ring.chord.Lookup.Evidence;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in Chord. Make it on the host's thread; after that, any thread may call it. It
 * enters a ring by {@link #found}, {@link #join} or {@link #resume}, and lookups wait until it has.
 */
public final class ChordNode implements Ring {
  /** A node moves only forwards through these. */
  public enum State {
    /** Answers nobody. */
    JOINING,
    ACTIVE,
    /** Answers every question with a farewell. Its own lookups still work. */
    LEAVING
  }

  /** A node's place in the ring. One that is alone has neither neighbour. */
  public record Status(State state, Optional<Peer> successor, Optional<Peer> predecessor) {}

  /** Each lasts until the seed is condemned, which takes three seconds. */
  private static final int JOIN_ATTEMPTS = 3;

  private final Host host;
  private final RoutingTable table = new RoutingTable();
  private final Contacts contacts;
  private final PeerBook book;
  private final Stabilizer stabilizer;
  private final Router router;
  private final Surveyor surveyor;
  private final CompletableFuture<Void> joined = new CompletableFuture<>();
  private final Departure departure;
  private State state = State.JOINING;
  private Pointers published = Pointers.getDefaultInstance();
  private volatile Status status = new Status(state, Optional.empty(), Optional.empty());

  /** A node that keeps no book from one start to the next. */
  public ChordNode(Host host) {
    this(host, peers -> {});
  }

  /**
   * @param bookStore is given the book of peers to keep for {@link #resume}, on the host's thread:
   *     before the node has joined, and within a tick of each later change
   */
  public ChordNode(Host host, Consumer<List<Peer>> bookStore) {
    this.host = host;
    contacts = new Contacts(host, table::invalidate);
    departure = new Departure(contacts);
    book = new PeerBook(bookStore);
    stabilizer = new Stabilizer(host.self().id(), contacts, table);
    router = new Router(host, contacts, table, this::ownView);
    surveyor = new Surveyor(host, contacts, table, book, router);
    host.listen(Parcel.ProtocolCase.CHORD, (sender, parcel) -> receive(sender, parcel.getChord()));
    host.schedule(Beat.untilNext(Timing.TICK, host.systemMicros()), this::tick);
  }

  /** Begins a ring of one. */
  public void found() {
    resume(List.of());
  }

  /**
   * Returns to the ring of an earlier start, at any address. It needs no other node to be up: it
   * begins as a ring of one, and merges with whoever in the book answers, now or later.
   */
  public void resume(List<Peer> storedBook) {
    host.execute(
        () -> {
          if (state == State.JOINING) {
            state = State.ACTIVE;
            book.remember(storedBook.stream().filter(this::isOther).map(contacts::of).toList());
            book.entries().forEach(contacts::ask);
            settleIfAlone();
            publish();
          }
        });
  }

  /**
   * Enters the ring that the seed is a member of, or merges with it after {@link #resume}. If the
   * seed is silent for ten seconds, the future fails, and another may be tried.
   */
  public CompletableFuture<Void> join(Peer seed) {
    checkArgument(isOther(seed), "a node cannot join through itself");
    return CompletableFuture.completedFuture(seed)
        .thenComposeAsync(guide -> attemptJoin(guide, JOIN_ATTEMPTS), host);
  }

  /** Completes once a successor has heard of this node, or it has found itself alone. */
  public CompletableFuture<Void> joined() {
    return joined.copy();
  }

  /** Leaves for good. Completes once both neighbours know, or have been silent for too long. */
  public CompletableFuture<Void> leave() {
    host.execute(this::beginLeaving);
    return departure.done();
  }

  public Status status() {
    return status;
  }

  /**
   * {@inheritDoc}
   *
   * <p>Every node named was alive within the last five seconds, and one that has joined is named
   * within about one. A follower that pauses for a couple of seconds stays in the answer.
   */
  @Override
  public CompletableFuture<List<Peer>> followers(NodeId position, int count) {
    checkArgument(
        count >= 1 && count <= MAX_FOLLOWERS, "count is %s, not 1 to %s", count, MAX_FOLLOWERS);
    return find(position, count, Evidence.CACHED).thenApply(Route::followers);
  }

  @Override
  public CompletableFuture<List<Peer>> members() {
    return find(host.self().id(), Integer.MAX_VALUE, Evidence.NEW).thenApply(Route::followers);
  }

  /** Finds the first follower of a position without the cache. */
  public CompletableFuture<Route> trace(NodeId position) {
    return find(position, 1, Evidence.NEW);
  }

  @Override
  public Optional<Peer> peer(NodeId id) {
    return id.equals(host.self().id()) ? Optional.of(host.self()) : contacts.latest(id);
  }

  private CompletableFuture<Route> find(NodeId position, int count, Evidence evidence) {
    var ready = new CompletableFuture<Void>();
    var route = ready.thenCompose(unused -> router.find(position, count, evidence));
    host.execute(() -> completeOnceJoined(ready, Router.MAX_POLLS));
    return route;
  }

  /** Polls, so that callers who keep trying leave nothing behind on a node that never joins. */
  private void completeOnceJoined(CompletableFuture<Void> ready, int pollsLeft) {
    if (joined.isDone()) {
      ready.complete(null);
    } else if (pollsLeft == 0) {
      ready.completeExceptionally(new TimeoutException("this node has not joined a ring"));
    } else {
      host.schedule(Router.POLL, () -> completeOnceJoined(ready, pollsLeft - 1));
    }
  }

  private CompletableFuture<Void> attemptJoin(Peer seed, int attemptsLeft) {
    if (attemptsLeft == 0 || state == State.LEAVING) {
      return CompletableFuture.failedFuture(
          new TimeoutException("the seed " + seed.address() + " did not answer as a member"));
    }
    contacts.pardon(contacts.of(seed));
    return router
        .findOwnPlace(seed, Evidence.NEW)
        .thenCompose(route -> enter(route, seed))
        .thenCompose(
            hasEntered ->
                hasEntered
                    ? CompletableFuture.completedFuture(null)
                    : attemptJoin(seed, attemptsLeft - 1));
  }

  /** Says, in the end, whether this node has company. */
  private CompletableFuture<Boolean> enter(Route place, Peer seed) {
    if (place.followers().isEmpty() || state == State.LEAVING) {
      return CompletableFuture.completedFuture(false);
    }
    state = State.ACTIVE;
    book.remember(List.of(contacts.of(seed)));
    Peer follower = place.followers().get(0);
    if (isOther(follower)) {
      stabilizer.approach(contacts.of(follower));
    }
    return joined.thenApply(unused -> table.successor() != null);
  }

  private void settleIfAlone() {
    if (table.successors().isEmpty() && !contacts.awaitsAny()) {
      settle();
    }
  }

  private void settle() {
    if (!joined.isDone()) {
      publish();
      book.storeIfChanged();
      joined.complete(null);
    }
  }

  private void beginLeaving() {
    if (state != State.LEAVING) {
      state = State.LEAVING;
      publish();
      departure.begin(table.predecessor(), table.successor());
    }
  }

  private void tick() {
    host.schedule(Beat.untilNext(Timing.TICK, host.systemMicros()), this::tick);
    if (state == State.ACTIVE) {
      stabilizer.tick();
      surveyor.tick();
    } else if (state == State.LEAVING) {
      departure.tick();
    }
    drop(contacts.tick());
    if (state == State.ACTIVE) {
      settleIfAlone();
    }
    publish();
    book.storeIfChanged();
    contacts.forgetExcess(book::contains);
  }

  private void drop(List<Contact> gone) {
    if (gone.isEmpty()) {
      return;
    }
    if (state == State.ACTIVE) {
      boolean wasAlone = table.successors().isEmpty();
      stabilizer.drop(gone);
      if (table.successors().isEmpty() && !wasAlone) {
        // The whole list has died. The book holds the fingers and the predecessor too.
        book.entries().forEach(contacts::ask);
      }
    }
    gone.forEach(router::heardFrom);
  }

  private void receive(Peer peer, ChordMessage message) {
    if (!isOther(peer)) {
      return;
    }
    Contact sender = contacts.of(peer);
    if (peer.incarnation() < sender.peer.incarnation()) {
      return;
    }
    switch (message.getKindCase()) {
      case ASK -> onAsk(sender, message.getAsk());
      case REPORT -> onReport(sender, message.getReport());
      case NEWCOMER -> onNewcomer(Peer.from(message.getNewcomer()));
      case FAREWELL -> onFarewell(sender);
      case FAREWELL_HEARD -> departure.heardBy(sender);
      case KIND_NOT_SET -> {}
    }
    publish();
  }

  private void onAsk(Contact sender, Ask ask) {
    if (state == State.JOINING) {
      return;
    }
    if (state == State.LEAVING) {
      departure.tell(sender);
      return;
    }
    if (ask.getNotifies() && sender.standing != Standing.DEPARTED) {
      stabilizer.rectify(sender);
    }
    var report =
        Report.newBuilder().setAskedNanos(ask.getAskedNanos()).setPointers(table.pointers());
    contacts.send(sender, ChordMessage.newBuilder().setReport(report));
    if (sender.standing == Standing.CONDEMNED) {
      contacts.probe(sender);
    }
  }

  private void onReport(Contact sender, Report report) {
    View view = contacts.accept(sender, report);
    if (view == null) {
      return;
    }
    if (state == State.ACTIVE) {
      boolean wasSuccessor = sender == table.successor();
      stabilizer.stabilize(sender, view);
      surveyor.heardFrom(sender);
      if (wasSuccessor) {
        settle();
      }
    }
    router.heardFrom(sender);
  }

  private void onNewcomer(Peer newcomer) {
    if (state == State.ACTIVE) {
      stabilizer.consider(newcomer);
    }
  }

  private void onFarewell(Contact sender) {
    contacts.send(
        sender, ChordMessage.newBuilder().setFarewellHeard(FarewellHeard.getDefaultInstance()));
    contacts.departed(sender);
    drop(List.of(sender));
    departure.heardBy(sender);
  }

  /** Brings the status and the book up to date with the table. */
  @SuppressWarnings("ReferenceEquality")
  private void publish() {
    if (table.pointers() != published || status.state() != state) {
      published = table.pointers();
      status = new Status(state, peerOf(table.successor()), peerOf(table.predecessor()));
      book.remember(table.everyone());
    }
  }

  private static Optional<Peer> peerOf(@Nullable Contact contact) {
    return contact == null ? Optional.empty() : Optional.of(contact.peer);
  }

  private @Nullable View ownView() {
    return state == State.ACTIVE
        ? new View(host.self().id(), table.pointers(), host.elapsedNanos())
        : null;
  }

  private boolean isOther(Peer peer) {
    return !peer.id().equals(host.self().id());
  }
}
