package dev.strum.ring.clock;

import dev.strum.proto.ClockMessage;
import dev.strum.proto.Parcel;
import dev.strum.proto.RingTime;
import dev.strum.proto.RingTime.Backing;
import dev.strum.proto.TimeAnswer;
import dev.strum.proto.TimeRequest;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import org.jspecify.annotations.Nullable;

/** Asks one source for the time, goes where it is referred, and sets the dial by the answers. */
final class Uplink {
  private static final int MAX_UNANSWERED = 3;

  /** In a row. It ends a chase among nodes that each think another is the server. */
  private static final int MAX_REFERRALS = 8;

  private static final int EXCHANGES_TO_SETTLE = 8;

  /** An exchange that took longer says too little, and its vote could be far out. */
  private static final long MAX_ROUND_TRIP_MICROS = 1_000_000;

  private final Host host;
  private final Dial dial;
  private final Filter filter = new Filter();
  private @Nullable Peer source;
  private @Nullable Exchange latest;
  private boolean forServer;
  private int unanswered;
  private int referrals;

  Uplink(Host host, Dial dial) {
    this.host = host;
    this.dial = dial;
  }

  boolean hasSource() {
    return source != null;
  }

  /** Whether a source has taken this node on. */
  boolean isAdmitted() {
    return latest != null;
  }

  /** Whether exchanges are wanted faster than usual. */
  boolean isSettling() {
    return isAdmitted() && unanswered == 0 && filter.size() < EXCHANGES_TO_SETTLE;
  }

  /** Starts again from the top of the tree, by way of a node that may know where that is. */
  void seekServer(Peer via) {
    referrals = 0;
    turnTo(via, true);
  }

  /** For a node that is to be the server, and so will stray from what it has heard. */
  void stop() {
    drop();
    filter.clear();
  }

  void drop() {
    source = null;
    latest = null;
  }

  /** Asks again, or gives up on a source that has long been silent. */
  void poll() {
    if (source == null || unanswered >= (isAdmitted() ? MAX_UNANSWERED : 1)) {
      drop();
      return;
    }
    unanswered++;
    var request = TimeRequest.newBuilder().setForServer(forServer);
    if (latest != null) {
      request.setVoteMicros(dial.systemOffsetMicros() - latest.elapsedGapMicros());
    }
    var message =
        ClockMessage.newBuilder().setRequest(request.setAskedMicros(dial.elapsedMicros()));
    host.send(source, Parcel.newBuilder().setClock(message).build());
  }

  void onAnswer(Peer sender, TimeAnswer answer) {
    var exchange = new Exchange(answer, dial.elapsedMicros());
    // The answer may also be to an earlier start of this node, whose elapsed time was another.
    long waitedMicros = exchange.returnedMicros() - answer.getAskedMicros();
    if (source == null
        || !sender.id().equals(source.id())
        || waitedMicros < 0
        || waitedMicros > MAX_ROUND_TRIP_MICROS) {
      return;
    }
    // A node that turns this one away may be adrift itself, but its time is better than none.
    if ((answer.getAdmitted() || !dial.isTrusted()) && isUsable(answer.getTime())) {
      dial.set(filter.add(exchange, dial.estimate()));
    }
    if (answer.getAdmitted()) {
      latest = exchange;
      unanswered = 0;
      referrals = 0;
      forServer = answer.getTime().getStratum() == 0;
    } else if (answer.hasReferral() && referrals++ < MAX_REFERRALS) {
      Peer referral = Peer.from(answer.getReferral());
      turnTo(referral, referral.toInfo().equals(answer.getTime().getServer()));
    } else {
      drop();
    }
  }

  /** Neither a deposed server's time nor a worse backed one replaces what this node has. */
  private boolean isUsable(RingTime time) {
    Estimate own = dial.estimate();
    return time.getBacking() != Backing.NONE
        && (own == null
            || (time.getEpoch() >= own.server().epoch()
                && time.getBackingValue() >= own.backing().getNumber()));
  }

  private void turnTo(Peer next, boolean wantingServer) {
    drop();
    if (!next.id().equals(host.self().id())) {
      source = next;
      forServer = wantingServer;
      unanswered = 0;
      poll();
    }
  }
}
