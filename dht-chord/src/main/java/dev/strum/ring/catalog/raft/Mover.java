package dev.strum.ring.catalog.raft;

import com.google.common.base.Stopwatch;
import dev.strum.proto.CatalogCall;
import dev.strum.proto.CatalogReply;
import dev.strum.proto.Membership;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.raft.Roster.Health;
import dev.strum.ring.catalog.raft.Roster.Seat;
import dev.strum.ring.catalog.raft.Roster.Step;
import java.io.IOException;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/** Takes a leader's members after the ring, by the steps that its {@link Roster} calls for. */
final class Mover {
  private static final Duration ENLIST_LIMIT = Duration.ofSeconds(5);

  private final Link link;
  private final Ring ring;
  private final Pace pace;

  /** Nodes that would not take a copy, and are passed over for a while. */
  private final Map<NodeId, Boolean> shunned;

  /** Runs while a step that is not urgent waits out its grace. */
  private final Stopwatch waiting = Stopwatch.createUnstarted();

  private final Stopwatch sinceLookup = Stopwatch.createStarted();
  private volatile boolean moving;

  Mover(Link link, Ring ring, Pace pace) {
    this.link = link;
    this.ring = ring;
    this.pace = pace;
    shunned = Link.fading(pace.joinGrace().plus(Link.BRIEF));
  }

  /** Whether a node may have been enlisted that Ratis has yet to hear of. */
  boolean isMoving() {
    return moving;
  }

  /** Takes steps until none is due. Blocks. */
  void follow(Replica copy) throws InterruptedException {
    sinceLookup.reset().start();
    resignIfStuck(copy);
    Optional<Roster> roster = roster(copy);
    while (roster.isPresent() && advance(copy, roster.get())) {
      roster = roster(copy);
    }
  }

  /** A lookup probes every follower, and a sound arc can learn only of a move that may wait. */
  boolean mayRest(Replica copy) {
    List<Seat> seats = seats(copy.membership(), copy.silences());
    return seats.size() == Arcs.COPIES
        && seats.stream().allMatch(Seat::stays)
        && !waiting.isRunning()
        && sinceLookup.elapsed().compareTo(pace.joinGrace().multipliedBy(2)) < 0;
  }

  /**
   * A leader elected in the midst of a removal finishes it, but Ratis has it call the removed node
   * for ever, and such a leader never counts as settled. Nor does Ratis ever again count a member
   * in full once the thread that serves it has failed. The next leader starts afresh.
   */
  private void resignIfStuck(Replica copy) {
    Membership membership = copy.membership();
    Set<NodeId> others = new HashSet<>(Quorum.voters(membership));
    others.remove(link.self().id());
    if (membership.getPreviousCount() > 0 || copy.appenders().match(others)) {
      return;
    }
    for (Seat seat : seats(membership, copy.silences())) {
      if (seat.answers() && others.contains(seat.node())) {
        try {
          copy.passLead(seat.node());
          return;
        } catch (IOException e) {
          Keeper.LOG.log(Level.DEBUG, () -> "Arc " + copy.arc() + " kept its leader", e);
        }
      }
    }
  }

  private boolean advance(Replica copy, Roster roster) throws InterruptedException {
    Optional<Step> step = roster.next();
    if (step.isPresent() && !step.get().urgent()) {
      if (!waiting.isRunning()) {
        waiting.start();
      }
      if (waiting.elapsed().compareTo(pace.joinGrace()) < 0) {
        return false;
      }
    }
    waiting.reset();
    moving = step.isPresent();
    try {
      return step.isPresent() && take(copy, roster.members(), step.get());
    } catch (IOException e) {
      Keeper.LOG.log(Level.DEBUG, () -> "Arc " + copy.arc() + " failed at " + step.get(), e);
      return false;
    } finally {
      moving = false;
    }
  }

  private boolean take(Replica copy, List<NodeId> members, Step step)
      throws IOException, InterruptedException {
    List<NodeId> changed = new ArrayList<>(members);
    switch (step.action()) {
      case ADD -> {
        if (!enlist(copy, step.node())) {
          shunned.put(step.node(), true);
          return false;
        }
        // The recruit must start past every membership that it once belonged to.
        copy.snapshot();
        changed.add(step.node());
      }
      case REMOVE -> changed.remove(step.node());
      case PASS_LEAD -> {
        copy.passLead(step.node());
        return false;
      }
    }
    copy.changeMembers(members, changed);
    Keeper.LOG.log(Level.DEBUG, "Arc {0} is now kept by {1}", copy.arc(), changed);
    return true;
  }

  private boolean enlist(Replica copy, NodeId node) throws InterruptedException {
    var enlist = CatalogCall.Enlist.newBuilder().setGeneration(copy.generation());
    var call = CatalogCall.newBuilder().setEnlist(enlist.setTerm(copy.term()));
    return Futures.await(link.call(node, copy.arc(), call, ENLIST_LIMIT))
        .filter(reply -> reply.getDone())
        .isPresent();
  }

  private Optional<Roster> roster(Replica copy) throws InterruptedException {
    Optional<List<Peer>> followers =
        Futures.await(ring.followers(link.position(copy.arc()), Ring.MAX_FOLLOWERS));
    Membership membership = copy.membership();
    Map<NodeId, Duration> silences = copy.silences();
    if (followers.isEmpty() || !copy.isFollowed() || !copy.isSettledOn(membership)) {
      return Optional.empty();
    }
    List<NodeId> wanted =
        followers.get().stream()
            .map(link::meet)
            .filter(node -> !link.isLeaving(node) && !shunned.containsKey(node))
            .filter(node -> health(silences, node) != Health.DEAD)
            .limit(Arcs.COPIES)
            .toList();
    List<Seat> seats =
        seats(membership, silences).stream().map(seat -> examine(seat, copy.arc())).toList();
    return Optional.of(new Roster(copy.arc(), link.self().id(), seats, wanted));
  }

  private Seat examine(Seat seat, int arc) {
    if (seat.health() != Health.DEAD) {
      return seat;
    }
    CatalogReply reply = link.probe(seat.node(), arc).join();
    return reply.hasStatus() && !reply.getStatus().getVoting()
        ? new Seat(seat.node(), Health.UNUSABLE, seat.leaving())
        : seat;
  }

  private List<Seat> seats(Membership membership, Map<NodeId, Duration> silences) {
    return Quorum.voters(membership).stream()
        .map(node -> new Seat(node, health(silences, node), link.isLeaving(node)))
        .toList();
  }

  private Health health(Map<NodeId, Duration> silences, NodeId node) {
    Duration silence = silences.getOrDefault(node, Duration.ZERO);
    if (silence.compareTo(Pulses.LIMIT) < 0) {
      return Health.ANSWERING;
    }
    return silence.compareTo(pace.deathGrace()) < 0 ? Health.SILENT : Health.DEAD;
  }
}
