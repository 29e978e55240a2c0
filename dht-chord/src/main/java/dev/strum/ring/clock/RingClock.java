package dev.strum.ring.clock;

import dev.strum.proto.ClockMessage;
import dev.strum.proto.Parcel;
import dev.strum.proto.TimeAnswer;
import dev.strum.proto.TimeRequest;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.election.Elections;
import dev.strum.ring.election.Leadership;
import dev.strum.ring.election.Members;
import dev.strum.ring.election.Role;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The ring's time as one node keeps it. The nodes that follow the role's name elect a server. It
 * answers a few clients, which each answer a few more, so no node's load grows with the ring.
 */
public final class RingClock {
  /** The time server's role. */
  public static final String ROLE = "clock";

  private static final int CANDIDATES = 3;
  private static final Duration POLL = Duration.ofSeconds(1);
  private static final Duration QUICK_POLL = Duration.ofMillis(250);
  private static final int MAX_SEARCH_DOUBLINGS = 4;

  /** A candidate with no time looks for one so often before it offers to start the ring's anew. */
  private static final int SEARCHES_BEFORE_STANDING = 3;

  private static final int POLLS_BETWEEN_REVIEWS = 5;

  /** On average. Leaves move up into places that have come free, so the server keeps its voters. */
  private static final int POLLS_BETWEEN_CLIMBS = 600;

  /** Room for 69,000 nodes. A loop of relays counts up to this, and so breaks. */
  private static final int MAX_STRATUM = 4;

  /** A relay that has had no news for so long sends its clients away. */
  private static final long MAX_RELAY_AGE_MICROS = 10_000_000;

  private final Host host;
  private final Elections elections;
  private final Members members;
  private final Dial dial;
  private final Uplink uplink;
  private final Clients clients = new Clients();
  private List<Peer> candidates = List.of();
  private boolean reviewing;
  private int searches;
  private long polls;
  private Host.Alarm nextPoll = () -> {};
  private @Nullable Role role;
  private @Nullable TimeServer server;

  private RingClock(Host host, Ring ring, Elections elections) {
    this.host = host;
    this.elections = elections;
    this.members = Members.near(ring, ROLE, CANDIDATES);
    this.dial = new Dial(host);
    this.uplink = new Uplink(host, dial);
  }

  /** Starts keeping time. Call it on the host's thread. */
  public static RingClock start(Host host, Ring ring, Elections elections) {
    var clock = new RingClock(host, ring, elections);
    host.listen(Parcel.ProtocolCase.CLOCK, clock::receive);
    clock.pollAfter(Duration.ZERO);
    return clock;
  }

  /**
   * The ring's time since 1970, which is never less than any thread has been given before. It is
   * empty unless the node is {@linkplain ClockStatus.State#SYNCHRONISED synchronised}. Any thread
   * may ask, and none waits.
   */
  public OptionalLong nowMicros() {
    return dial.read();
  }

  /** Any thread may ask. */
  public ClockStatus status() {
    return dial.status();
  }

  private void pollAfter(Duration delay) {
    nextPoll.cancel();
    nextPoll = host.schedule(delay, this::poll);
  }

  private void poll() {
    clients.expire(dial.elapsedMicros());
    if (server != null) {
      steer(server);
    } else if (clients.isEmpty() && dial.status().stratum() > 1 && oneIn(POLLS_BETWEEN_CLIMBS)) {
      uplink.drop();
    } else {
      uplink.poll();
    }
    if (isLost()) {
      // Backs off, so that a large ring with no server does not swamp the candidates.
      int doublings = Math.min(searches, MAX_SEARCH_DOUBLINGS);
      long delayNanos = QUICK_POLL.toNanos() << doublings;
      pollAfter(Duration.ofNanos(host.random().nextLong(delayNanos, 2 * delayNanos)));
      review();
      return;
    }
    pollAfter(uplink.isSettling() ? QUICK_POLL : POLL);
    if (role != null && ++polls % POLLS_BETWEEN_REVIEWS == 0) {
      review();
    }
  }

  private void steer(TimeServer serving) {
    List<Long> votes =
        Stream.concat(Stream.of(dial.systemOffsetMicros()), clients.votes()).toList();
    serving.steer(dial.elapsedMicros(), votes, candidates.size() == 1 && clients.isEmpty());
    dial.set(serving.estimate());
  }

  private boolean isLost() {
    return server == null && !uplink.hasSource();
  }

  private boolean oneIn(int chances) {
    return host.random().nextInt(chances) == 0;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // A later poll asks again.
  private void review() {
    if (reviewing) {
      return;
    }
    reviewing = true;
    members
        .find()
        .whenCompleteAsync(
            (found, failure) -> {
              reviewing = false;
              if (failure == null) {
                onCandidates(found);
              }
            },
            host);
  }

  /** A newcomer learns the ring's time before it stands, so that it has one to carry on. */
  private void onCandidates(List<Peer> found) {
    candidates = found;
    List<Peer> others = found.stream().filter(peer -> !peer.id().equals(host.self().id())).toList();
    boolean isCandidate = others.size() < found.size();
    boolean isReady = dial.isTrusted() || others.isEmpty() || searches >= SEARCHES_BEFORE_STANDING;
    if (role == null && isCandidate && isReady) {
      role = elections.open(ROLE, members, this::onLeadership);
    } else if (role != null && !isCandidate && server == null) {
      role.close();
      role = null;
    }
    if (isLost() && !others.isEmpty()) {
      uplink.seekServer(others.get(searches++ % others.size()));
    }
  }

  private void onLeadership(Optional<Leadership> leadership) {
    server = null;
    if (leadership.isEmpty()) {
      return;
    }
    Leadership term = leadership.get();
    if (term.leader().equals(host.self())) {
      var systemClock = new Line(dial.elapsedMicros(), dial.systemOffsetMicros(), 0);
      server = new TimeServer(term, dial.isTrusted() ? dial.estimate() : null, systemClock);
      uplink.stop();
      dial.set(server.estimate());
      review();
    } else {
      uplink.seekServer(term.leader());
    }
    pollAfter(QUICK_POLL);
  }

  private void receive(Peer sender, Parcel parcel) {
    ClockMessage message = parcel.getClock();
    if (message.hasRequest()) {
      onRequest(sender, message.getRequest());
    } else if (message.hasAnswer()) {
      uplink.onAnswer(sender, message.getAnswer());
      if (searches > 0 && uplink.isAdmitted()) {
        searches = 0;
        pollAfter(QUICK_POLL);
        review();
      }
    }
  }

  private void onRequest(Peer sender, TimeRequest request) {
    long receivedMicros = dial.elapsedMicros();
    var answer =
        TimeAnswer.newBuilder()
            .setAskedMicros(request.getAskedMicros())
            .setReceivedMicros(receivedMicros);
    Estimate estimate = dial.estimate();
    if (server != null || (!request.getForServer() && canRelay(estimate, receivedMicros))) {
      Long voteMicros = request.hasVoteMicros() ? request.getVoteMicros() : null;
      answer.setAdmitted(clients.admit(sender, receivedMicros, voteMicros));
      if (!answer.getAdmitted()) {
        answer.setReferral(clients.referral().toInfo());
      }
    } else if (estimate != null) {
      answer.setReferral(estimate.server().leader().toInfo());
    }
    if (request.getForServer() && role == null) {
      // The asker may know what this node does not: that it has become a candidate.
      review();
    }
    long answeredMicros = dial.elapsedMicros();
    if (estimate != null) {
      answer.setTime(estimate.toRingTime(answeredMicros));
    }
    var message = ClockMessage.newBuilder().setAnswer(answer.setAnsweredMicros(answeredMicros));
    host.send(sender, Parcel.newBuilder().setClock(message).build());
  }

  private static boolean canRelay(@Nullable Estimate estimate, long elapsedMicros) {
    return estimate != null
        && estimate.stratum() > 0
        && estimate.stratum() < MAX_STRATUM
        && elapsedMicros - estimate.bounds().atMicros() < MAX_RELAY_AGE_MICROS;
  }
}
