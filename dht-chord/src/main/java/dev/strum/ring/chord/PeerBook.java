package dev.strum.ring.chord;

import dev.strum.ring.Peer;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The nodes that this one points at, and those that it used to. Silence removes nobody, since a
 * partition looks like death and may last any time; only newer entries do.
 */
final class PeerBook {
  static final int CAPACITY = 128;

  /** Those last pointed at come last. */
  private final Set<Contact> entries = new LinkedHashSet<>();

  private final Consumer<List<Peer>> store;
  private Set<Peer> stored = Set.of();
  private boolean isTouched;

  PeerBook(Consumer<List<Peer>> store) {
    this.store = store;
  }

  void remember(List<Contact> contacts) {
    for (Contact contact : contacts) {
      entries.remove(contact);
      entries.add(contact);
      if (entries.size() > CAPACITY) {
        entries.remove(entries.iterator().next());
      }
    }
    isTouched = true;
  }

  boolean contains(Contact contact) {
    return entries.contains(contact);
  }

  List<Contact> entries() {
    return List.copyOf(entries);
  }

  void storeIfChanged() {
    if (!isTouched) {
      return;
    }
    isTouched = false;
    List<Peer> peers = entries.stream().map(contact -> contact.peer).toList();
    if (!stored.containsAll(peers)) {
      stored = Set.copyOf(peers);
      store.accept(peers);
    }
  }
}
