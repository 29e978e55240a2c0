package dev.strum.ring.chord;

import com.google.common.collect.Iterables;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.Contact.Standing;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One search for the followers of a position. It is iterative: this node asks each hop itself, and
 * so can go round one that is silent.
 *
 * <p>First it <i>approaches</i>, as Chord does, through the nearest preceding node that it knows
 * of, until it hears from the position's owner or its nearest live predecessor. As soon as a
 * successor list names an owner it tries that one, which saves the last hops. Chord would stop
 * there. This goes on to <i>confirm</i>: it asks the followers themselves, whose reports show that
 * they are alive and name any node between them. The answer is thus right even while successor
 * lists are out of date.
 */
final class Lookup {
  /** Which reports will do. */
  enum Evidence {
    /** Only those asked for since the lookup began. */
    NEW,
    /** Also fresh ones, and stale ones from peers that await their verdict. */
    CACHED
  }

  private enum Reply {
    /** Its view has just been read, which may have changed the leads. */
    NEWS,
    KNOWN,
    EXPECTED,
    SILENT,
    GONE
  }

  /** A node that has been named. */
  private static final class Lead {
    Peer peer;

    /** Fingers are repaired slowly, so a node named only as one is not waited for as a follower. */
    boolean isNeighbour;

    boolean isConsulted;
    boolean isGivenUp;
    @Nullable View view;

    Lead(Peer peer) {
      this.peer = peer;
    }
  }

  private final Host host;
  private final Contacts contacts;
  private final Supplier<@Nullable View> ownView;
  private final NodeId position;
  private final int count;
  private final Evidence evidence;
  private final long oldestNanos;
  private final NavigableMap<NodeId, Lead> leads = new TreeMap<>();

  /** Whether some view, if only an old one, has named the position's owner. */
  private boolean hasCandidate;

  private boolean hasApproached;
  private int hops;
  private @Nullable Route route;

  /**
   * @param ownView this node's pointers, or null while it is no member of the ring
   */
  Lookup(
      Host host,
      Contacts contacts,
      Supplier<@Nullable View> ownView,
      NodeId position,
      int count,
      Evidence evidence) {
    this.host = host;
    this.contacts = contacts;
    this.ownView = ownView;
    this.position = position;
    this.count = count;
    this.evidence = evidence;
    this.oldestNanos =
        host.elapsedNanos() - (evidence == Evidence.CACHED ? Timing.FRESH.toNanos() : 0);
  }

  NodeId position() {
    return position;
  }

  void startFrom(Peer peer) {
    lead(peer);
  }

  /** Asks those who followed the position before, all at once. If they still do, that is all. */
  void tryFirst(Peer owner, List<Peer> itsSuccessors) {
    lead(owner).isNeighbour = true;
    hasCandidate = true;
    for (Peer peer : Iterables.limit(itsSuccessors, count - 1)) {
      consult(lead(peer));
    }
  }

  boolean concerns(NodeId id) {
    Lead lead = leads.get(id);
    return lead != null && lead.isConsulted;
  }

  /** Goes as far as it can without waiting, and returns the outcome once there is one. */
  @Nullable Route advance() {
    boolean hasNews;
    do {
      hasNews = hasApproached ? confirm() : approach();
    } while (hasNews);
    return route;
  }

  /** Returns whether it has learned something, and should be called again. */
  private boolean approach() {
    if (hasCandidate) {
      Reply reply =
          consult(Iterables.filter(clockwise(), lead -> lead.isNeighbour).iterator().next());
      if (reply == Reply.NEWS || reply == Reply.EXPECTED) {
        return reply == Reply.NEWS;
      }
    }
    boolean mayGetNearer = false;
    for (Lead lead : anticlockwise()) {
      Reply reply = consult(lead);
      if (reply == Reply.NEWS || reply == Reply.EXPECTED) {
        return reply == Reply.NEWS;
      }
      if (reply == Reply.KNOWN && lead.view != null) {
        mayGetNearer &= !lead.view.spans(position);
        break;
      }
      mayGetNearer |= reply == Reply.SILENT;
    }
    hasApproached = !mayGetNearer;
    return hasApproached;
  }

  /** Returns whether it has learned something, and should be called again. */
  private boolean confirm() {
    List<Peer> followers = new ArrayList<>();
    List<NodeId> undecided = new ArrayList<>();
    int expected = 0;
    for (Lead lead : clockwise()) {
      if (followers.size() + expected == count) {
        break;
      }
      switch (lead.isNeighbour ? consult(lead) : Reply.GONE) {
        case NEWS -> {
          return true;
        }
        case KNOWN -> {
          followers.add(lead.peer);
          acceptVerdicts(lead, undecided);
        }
        case EXPECTED -> expected++;
        case SILENT -> undecided.add(lead.peer.id());
        case GONE -> {}
      }
    }
    if (expected == 0 && undecided.isEmpty()) {
      route = new Route(List.copyOf(followers), hops);
    }
    return false;
  }

  /** A silent node's successor began its trial before we did, so its verdict comes sooner. */
  private void acceptVerdicts(Lead follower, List<NodeId> undecided) {
    View view = follower.view;
    if (view == null || undecided.isEmpty()) {
      return;
    }
    undecided.removeIf(view::owns);
    if (!undecided.isEmpty() && !isSelf(follower) && !isYoungerThan(Timing.TICK, view)) {
      contacts.probe(contacts.of(follower.peer));
    }
  }

  /** Reads a node's view if there is one that will do, and otherwise sees that it is asked. */
  private Reply consult(Lead lead) {
    if (isSelf(lead)) {
      lead.peer = host.self();
      View view = ownView.get();
      return view == null ? Reply.GONE : read(lead, view);
    }
    if (!lead.isConsulted) {
      lead.isConsulted = true;
      hops++;
    }
    Contact contact = contacts.of(lead.peer);
    lead.peer = contact.peer;
    if (contact.isGone()) {
      return appeal(lead, contact);
    }
    View view = contact.view;
    if (view != null && view.isAsRecentAs(oldestNanos)) {
      return read(lead, view);
    }
    contacts.ask(contact);
    if (!contacts.isSilent(contact)) {
      return Reply.EXPECTED;
    }
    return evidence == Evidence.CACHED && view != null && isYoungerThan(Timing.STALE, view)
        ? read(lead, view)
        : Reply.SILENT;
  }

  /** A verdict may date from a partition that has healed, so one more question is allowed. */
  private Reply appeal(Lead lead, Contact contact) {
    if (!lead.isGivenUp && contact.standing == Standing.CONDEMNED) {
      contacts.probe(contact);
      if (!contacts.isSilent(contact)) {
        return Reply.EXPECTED;
      }
    }
    lead.isGivenUp = true;
    return Reply.GONE;
  }

  private Reply read(Lead lead, View view) {
    View earlier = lead.view;
    lead.view = view;
    if (earlier != null && earlier.pointers().equals(view.pointers())) {
      return Reply.KNOWN;
    }
    lead.isNeighbour = true;
    view.neighbours().forEach(peer -> lead(peer).isNeighbour = true);
    view.fingers().forEach(this::lead);
    hasCandidate |= view.spans(position);
    hasApproached |= view.owns(position);
    return Reply.NEWS;
  }

  private Lead lead(Peer peer) {
    Lead lead = leads.computeIfAbsent(peer.id(), id -> new Lead(peer));
    if (peer.incarnation() > lead.peer.incarnation()) {
      lead.peer = peer;
    }
    return lead;
  }

  private Iterable<Lead> clockwise() {
    return Contacts.clockwise(leads, position);
  }

  private Iterable<Lead> anticlockwise() {
    return Contacts.clockwise(leads.descendingMap(), position);
  }

  private boolean isSelf(Lead lead) {
    return lead.peer.id().equals(host.self().id());
  }

  private boolean isYoungerThan(Duration age, View view) {
    return view.isAsRecentAs(host.elapsedNanos() - age.toNanos());
  }
}
