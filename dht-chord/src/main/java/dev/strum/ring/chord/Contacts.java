package dev.strum.ring.chord;

import static java.util.Comparator.comparingLong;

import com.google.common.collect.Iterables;
import dev.strum.proto.ChordMessage;
import dev.strum.proto.ChordMessage.Ask;
import dev.strum.proto.ChordMessage.Report;
import dev.strum.proto.Parcel;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.chord.Contact.Standing;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Asks other nodes for their pointers, keeps their reports, and judges their silence. It is thereby
 * both the failure detector and the cache of lookups, and however many lookups want a peer, they
 * share one question and one verdict.
 */
final class Contacts {
  /** Past this many, the ones asked longest ago are forgotten. */
  static final int CAPACITY = 1024;

  private final Host host;
  private final long startNanos;
  private final Runnable onNewIncarnation;
  private final NavigableMap<NodeId, Contact> byId = new ConcurrentSkipListMap<>();
  private final Set<Contact> awaited = new LinkedHashSet<>();

  Contacts(Host host, Runnable onNewIncarnation) {
    this.host = host;
    this.startNanos = host.elapsedNanos();
    this.onNewIncarnation = onNewIncarnation;
  }

  /** Any thread may ask. */
  Optional<Peer> latest(NodeId id) {
    return Optional.ofNullable(byId.get(id)).map(contact -> contact.peer);
  }

  /** The one contact for a node other than this. A newer incarnation starts with a clean record. */
  Contact of(Peer peer) {
    Contact contact = byId.get(peer.id());
    if (contact == null) {
      contact = new Contact(peer, host.elapsedNanos());
      byId.put(peer.id(), contact);
    } else if (peer.incarnation() > contact.peer.incarnation()) {
      contact.peer = peer;
      contact.view = null;
      trust(contact);
      onNewIncarnation.run();
    }
    return contact;
  }

  /** The view, of any age, whose owner claimed the position. */
  @Nullable View lastClaimTo(NodeId position) {
    for (Contact contact : clockwise(byId, position)) {
      if (contact.view != null && !contact.isGone()) {
        return contact.view.owns(position) ? contact.view : null;
      }
    }
    return null;
  }

  /** Every value, beginning at or after a position. */
  static <T> Iterable<T> clockwise(NavigableMap<NodeId, T> ring, NodeId position) {
    return Iterables.concat(
        ring.tailMap(position, true).values(), ring.headMap(position, false).values());
  }

  /** Asks until there is an answer or a verdict. One that is gone is only probed. */
  void ask(Contact contact) {
    await(contact);
    probe(contact);
  }

  /** Asks at once, as the contact's predecessor. */
  void askAsPredecessor(Contact contact) {
    await(contact);
    sendAsk(contact, true);
  }

  /** Asks once, unless a question is on its way. Silence is not held against the contact. */
  void probe(Contact contact) {
    if (!contact.isAsked || nanosSince(contact.lastAskedNanos) >= Timing.TICK.toNanos()) {
      sendAsk(contact, false);
    }
  }

  /** Whether it has left a question unanswered for longer than a lookup cares to wait. */
  boolean isSilent(Contact contact) {
    long sinceNanos =
        contact.standing == Standing.AWAITED ? contact.awaitedSinceNanos : contact.lastAskedNanos;
    return contact.isAsked && nanosSince(sinceNanos) >= Timing.PATIENCE.toNanos();
  }

  boolean awaitsAny() {
    return !awaited.isEmpty();
  }

  /** Files a report, unless later news overtook it, or it answers an earlier start of this node. */
  @Nullable View accept(Contact sender, Report report) {
    var view = new View(sender.id, report.getPointers(), report.getAskedNanos());
    if (sender.standing == Standing.DEPARTED
        || !view.isAsRecentAs(sender.view == null ? startNanos : sender.view.askedNanos())
        || nanosSince(view.askedNanos()) < 0) {
      return null;
    }
    sender.view = view;
    trust(sender);
    return view;
  }

  /** Gives a condemned contact a whole new trial. */
  void pardon(Contact contact) {
    if (contact.standing == Standing.CONDEMNED) {
      trust(contact);
    }
  }

  void departed(Contact contact) {
    contact.standing = Standing.DEPARTED;
    awaited.remove(contact);
  }

  /** Repeats the unanswered questions, and returns the contacts that are now condemned. */
  List<Contact> tick() {
    List<Contact> condemned = new ArrayList<>();
    for (Contact contact : awaited) {
      if (++contact.silentTicks > Timing.SILENT_TICKS) {
        contact.standing = Standing.CONDEMNED;
        condemned.add(contact);
      } else {
        probe(contact);
      }
    }
    condemned.forEach(awaited::remove);
    return condemned;
  }

  /** Comes back within capacity. */
  void forgetExcess(Predicate<Contact> isNeeded) {
    int excess = byId.size() - CAPACITY;
    if (excess > 0) {
      byId.values().stream()
          .filter(contact -> !awaited.contains(contact) && !isNeeded.test(contact))
          .sorted(comparingLong(contact -> contact.lastAskedNanos - startNanos))
          .limit(excess)
          .forEachOrdered(contact -> byId.remove(contact.id));
    }
  }

  void send(Contact recipient, ChordMessage.Builder message) {
    host.send(recipient.peer, Parcel.newBuilder().setChord(message).build());
  }

  private void await(Contact contact) {
    if (contact.standing == Standing.TRUSTED) {
      contact.standing = Standing.AWAITED;
      contact.awaitedSinceNanos = host.elapsedNanos();
      contact.silentTicks = 0;
      awaited.add(contact);
    }
  }

  private void trust(Contact contact) {
    contact.standing = Standing.TRUSTED;
    contact.isAsked = false;
    awaited.remove(contact);
  }

  private void sendAsk(Contact contact, boolean notifies) {
    contact.isAsked = true;
    contact.lastAskedNanos = host.elapsedNanos();
    var ask = Ask.newBuilder().setAskedNanos(contact.lastAskedNanos).setNotifies(notifies);
    send(contact, ChordMessage.newBuilder().setAsk(ask));
  }

  private long nanosSince(long nanos) {
    return host.elapsedNanos() - nanos;
  }
}
