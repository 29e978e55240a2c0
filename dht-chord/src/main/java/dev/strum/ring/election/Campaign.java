package dev.strum.ring.election;

import static java.util.Comparator.comparing;

import com.google.common.collect.Comparators;
import com.google.common.collect.Iterables;
import com.google.common.primitives.Longs;
import dev.strum.proto.Ballot;
import dev.strum.proto.ElectionMessage;
import dev.strum.proto.Parcel;
import dev.strum.proto.PeerInfo;
import dev.strum.proto.RoundInfo;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.UUID;
import java.util.random.RandomGenerator;
import org.jspecify.annotations.Nullable;

/**
 * The rounds that seek one incumbent's successor. Whoever opens a round sets its algorithm and
 * members, and a node is always in the latest round that it has heard of. So nodes need agree on
 * neither beforehand, and those that do agree and open a round at once find it to be the same one.
 */
final class Campaign {
  /** What the campaign is for. */
  interface Office {
    boolean isVacant();

    /** This node has won a round. */
    void nominated();

    /** A round has timed out, and the leader is alive after all. */
    void abandoned();
  }

  /** Grows with the round's number, until it is enough for however slow a network. */
  private static final Duration FIRST_INTERVAL = Duration.ofMillis(150);

  private static final int MAX_INTERVAL_GROWTH = 6;
  private static final Duration WAIT_FOR_MEMBERS = Duration.ofMillis(200);
  private static final Duration WAIT_AS_OUTSIDER = Duration.ofSeconds(1);

  private static final Comparator<RoundInfo> ROUND_ORDER =
      Comparator.comparingInt(RoundInfo::getNumber)
          .thenComparingInt(RoundInfo::getMethodValue)
          .thenComparing(
              RoundInfo::getMembersList,
              Comparators.lexicographical(
                  Comparator.comparingLong(PeerInfo::getId)
                      .thenComparingLong(PeerInfo::getIncarnation)));

  private enum State {
    WAITING,
    FINDING_MEMBERS,
    ENDED
  }

  private final Host host;
  private final Liveness liveness;
  private final Roster roster;
  private final Office office;
  private final RoundInfo terms;
  private final Runnable memberWatcher = this::onMemberLost;
  private State state = State.WAITING;
  private List<Peer> watched = List.of();
  private @Nullable Sitting current;
  private Host.Alarm deadline = () -> {};

  /**
   * Waits for a ballot or {@link #prepareRound}.
   *
   * @param terms for the rounds that this node opens, without number or members
   */
  Campaign(Host host, Liveness liveness, Roster roster, Office office, RoundInfo terms) {
    this.host = host;
    this.liveness = liveness;
    this.roster = roster;
    this.office = office;
    this.terms = terms;
    await(WAIT_AS_OUTSIDER, this::onTimeout);
  }

  /** Opens the next round once the members are known, or soon with those known before. */
  void prepareRound() {
    await(WAIT_FOR_MEMBERS, this::openAmongLiveMembers);
    state = State.FINDING_MEMBERS;
    roster.refresh();
  }

  void onMembers() {
    if (state == State.FINDING_MEMBERS) {
      openAmongLiveMembers();
    }
  }

  void receive(Peer sender, ElectionMessage message) {
    RoundInfo round = message.getRound();
    if (message.hasBallot() && (current == null || ROUND_ORDER.compare(round, current.info) > 0)) {
      enter(round);
    }
    if (current == null || ROUND_ORDER.compare(round, current.info) != 0) {
      return;
    }
    if (message.hasBallot()) {
      current.onBallot(sender.id(), message.getBallot());
    } else {
      current.onAbsent(sender.id());
    }
  }

  void end() {
    state = State.ENDED;
    deadline.cancel();
    watch(List.of());
    current = null;
  }

  boolean hasEnded() {
    return state == State.ENDED;
  }

  private void onTimeout() {
    if (office.isVacant()) {
      prepareRound();
    } else {
      office.abandoned();
    }
  }

  private void onMemberLost() {
    if (current != null && current.isHeldUp() && office.isVacant()) {
      prepareRound();
    }
  }

  private void openAmongLiveMembers() {
    List<Peer> members = roster.latest();
    if (members.stream().noneMatch(member -> member.id().equals(host.self().id()))) {
      await(WAIT_AS_OUTSIDER, this::onTimeout);
      return;
    }
    watch(members);
    open(terms, members.stream().filter(member -> liveness.answers(member.id())).toList());
  }

  private void open(RoundInfo template, List<Peer> members) {
    var round = template.toBuilder().setNumber(current == null ? 1 : current.info.getNumber() + 1);
    round.clearMembers();
    members.stream().sorted(comparing(Peer::id)).map(Peer::toInfo).forEach(round::addMembers);
    enter(round.build());
    if (current != null) {
      current.election.start();
    }
  }

  private void enter(RoundInfo round) {
    Algorithm.of(round.getMethod())
        .ifPresent(
            algorithm -> {
              current = new Sitting(round, algorithm);
              current.awaitProgress();
            });
  }

  private void await(Duration delay, Runnable work) {
    state = State.WAITING;
    deadline.cancel();
    deadline = host.schedule(delay, work);
  }

  private void watch(List<Peer> members) {
    members.forEach(member -> liveness.watch(member, memberWatcher));
    for (Peer former : watched) {
      if (members.stream().noneMatch(member -> member.id().equals(former.id()))) {
        liveness.unwatch(former, memberWatcher);
      }
    }
    watched = members;
  }

  /** This node's place in one round. */
  private final class Sitting implements Round {
    private final RoundInfo info;
    private final List<Peer> members;
    private final int seat;
    private final Duration interval;
    private final Election election;
    private boolean decided;

    Sitting(RoundInfo info, Algorithm algorithm) {
      this.info = info;
      this.members = info.getMembersList().stream().map(Peer::from).toList();
      this.seat = seatOf(host.self().id());
      this.interval = FIRST_INTERVAL.multipliedBy(Math.min(info.getNumber(), MAX_INTERVAL_GROWTH));
      this.election = algorithm.in(this);
    }

    @Override
    public int size() {
      return members.size();
    }

    @Override
    public int seat() {
      return seat;
    }

    @Override
    public UUID uuid() {
      return UUID.nameUUIDFromBytes(Longs.toByteArray(host.self().id().bits()));
    }

    @Override
    public RandomGenerator random() {
      return host.random();
    }

    @Override
    public void send(int recipientSeat, Ballot ballot) {
      var message = ElectionMessage.newBuilder().setRound(info).setBallot(ballot);
      host.send(members.get(recipientSeat), Parcel.newBuilder().setElection(message).build());
    }

    @Override
    public void afterInterval(Runnable work) {
      host.schedule(
          interval,
          () -> {
            if (current == this) {
              work.run();
            }
          });
    }

    @Override
    public void decide(int winnerSeat) {
      decided = true;
      awaitProgress();
      if (winnerSeat == seat) {
        office.nominated();
      }
    }

    @Override
    public void restart() {
      prepareRound();
    }

    void onBallot(NodeId sender, Ballot ballot) {
      if (state == State.WAITING) {
        awaitProgress();
      }
      election.receive(seatOf(sender), ballot);
    }

    void onAbsent(NodeId sender) {
      if (!decided) {
        open(info, members.stream().filter(member -> !member.id().equals(sender)).toList());
      }
    }

    boolean isHeldUp() {
      return !decided && members.stream().anyMatch(member -> !liveness.answers(member.id()));
    }

    /** Allows for a ballot's trip round all the seats, and after a decision for the claim. */
    void awaitProgress() {
      await(interval.multipliedBy((decided ? 7 : 3) + size() / 8), Campaign.this::onTimeout);
    }

    private int seatOf(NodeId id) {
      return Iterables.indexOf(members, member -> member.id().equals(id));
    }
  }
}
