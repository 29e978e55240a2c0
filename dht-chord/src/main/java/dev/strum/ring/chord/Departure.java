package dev.strum.ring.chord;

import dev.strum.proto.ChordMessage;
import dev.strum.proto.ChordMessage.Farewell;
import java.util.LinkedHashSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Tells the neighbours that this node is leaving. A farewell only spares them the wait for a
 * verdict: they mend the ring just as after a crash, so there is no second protocol to get right.
 */
final class Departure {
  private final Contacts contacts;
  private final Set<Contact> unaware = new LinkedHashSet<>();
  private final CompletableFuture<Void> done = new CompletableFuture<>();
  private int ticks;

  Departure(Contacts contacts) {
    this.contacts = contacts;
  }

  CompletableFuture<Void> done() {
    return done.copy();
  }

  void begin(@Nullable Contact predecessor, @Nullable Contact successor) {
    Stream.of(successor, predecessor).filter(Objects::nonNull).forEach(unaware::add);
    tick();
  }

  void tick() {
    if (unaware.isEmpty() || ticks > Timing.SILENT_TICKS) {
      done.complete(null);
    } else {
      ticks++;
      unaware.forEach(this::tell);
    }
  }

  void tell(Contact contact) {
    contacts.send(contact, ChordMessage.newBuilder().setFarewell(Farewell.getDefaultInstance()));
  }

  void heardBy(Contact neighbour) {
    if (unaware.remove(neighbour) && unaware.isEmpty()) {
      done.complete(null);
    }
  }
}
