package dev.strum.ring.clock;

import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The few nodes that get their time from this one. Any more are sent on to them. */
final class Clients {
  static final int MAX_COUNT = 16;
  private static final long LEASE_MICROS = 4_000_000;

  private record Client(Peer peer, long askedMicros, @Nullable Long voteMicros) {}

  private final Map<NodeId, Client> clients = new LinkedHashMap<>();
  private int nextReferral;

  /** Takes a client on or renews its lease, if there is room. */
  boolean admit(Peer peer, long elapsedMicros, @Nullable Long voteMicros) {
    if (clients.size() == MAX_COUNT && !clients.containsKey(peer.id())) {
      return false;
    }
    clients.put(peer.id(), new Client(peer, elapsedMicros, voteMicros));
    return true;
  }

  /** Each client in turn, which keeps the tree shallow. There must be one. */
  Peer referral() {
    nextReferral = (nextReferral + 1) % clients.size();
    return List.copyOf(clients.values()).get(nextReferral).peer;
  }

  void expire(long elapsedMicros) {
    clients.values().removeIf(client -> elapsedMicros - client.askedMicros > LEASE_MICROS);
  }

  Stream<Long> votes() {
    return clients.values().stream().flatMap(client -> Stream.ofNullable(client.voteMicros));
  }

  boolean isEmpty() {
    return clients.isEmpty();
  }
}
