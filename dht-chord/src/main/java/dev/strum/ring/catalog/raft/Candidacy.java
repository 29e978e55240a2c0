package dev.strum.ring.catalog.raft;

import dev.strum.proto.Reign;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * Has a copy that lacks a leader stand for election, sooner and more often than Ratis would. A
 * pre-vote passes only once a majority has given the old leader up, so one node's haste does no
 * harm.
 */
@SuppressWarnings("FutureReturnValueIgnored") // If a step fails, Ratis's own timeout remains.
final class Candidacy {
  /** Members miss their leader at the same moment, and would split the vote by standing at once. */
  private static final Duration TURN = Duration.ofMillis(80);

  /** Time for the winner of another node's election to make itself known. */
  private static final Duration ELECTION_GRACE = Duration.ofMillis(500);

  private static final Duration FIRST_PAUSE = Duration.ofMillis(200);
  private static final Duration LONGEST_PAUSE = Duration.ofMillis(800);

  private final Replica copy;
  private final long self;
  private final Executor executor;
  private final AtomicBoolean running = new AtomicBoolean();
  private volatile Optional<Reign> doubted = Optional.empty();
  private volatile long askedToVoteNanos = System.nanoTime() - ELECTION_GRACE.toNanos();

  Candidacy(Replica copy, long self, Executor executor) {
    this.copy = copy;
    this.self = self;
    this.executor = executor;
  }

  void noteElection() {
    askedToVoteNanos = System.nanoTime();
  }

  /**
   * One that is no member cannot stand, but its vote may be needed. Ratis takes each pre-vote that
   * it grants for a sign of its leader's life, and would so refuse every vote that followed.
   */
  void doubt(Reign reign) {
    doubted = Optional.of(reign);
    if (isMember()) {
      beginIfLeaderless();
    } else {
      executor.execute(copy::forgetLeader);
    }
  }

  /** Does not block. */
  void beginIfLeaderless() {
    if (isCalledFor() && !running.getAndSet(true)) {
      long lost = doubted.map(Reign::getLeader).orElse(self);
      List<Long> members = copy.membership().getCurrentList();
      long turn = members.stream().filter(member -> member != lost && member < self).count();
      standAfter(TURN.multipliedBy(turn), FIRST_PAUSE);
    }
  }

  private boolean isCalledFor() {
    Optional<Reign> reign = copy.reign();
    return (reign.isEmpty() || reign.equals(doubted)) && copy.isOpen() && isMember();
  }

  private boolean isMember() {
    return copy.membership().getCurrentList().contains(self);
  }

  private void standAfter(Duration delay, Duration pause) {
    Futures.after(delay).thenRunAsync(() -> stand(pause), executor);
  }

  private void stand(Duration pause) {
    if (!isCalledFor()) {
      running.set(false);
      return;
    }
    if (System.nanoTime() - askedToVoteNanos > ELECTION_GRACE.toNanos()) {
      copy.stand();
      doubted = Optional.empty();
    }
    long pauseNanos = ThreadLocalRandom.current().nextLong(pause.toNanos(), 2 * pause.toNanos());
    Duration nextPause = pause.compareTo(LONGEST_PAUSE) < 0 ? pause.multipliedBy(2) : pause;
    standAfter(Duration.ofNanos(pauseNanos), nextPause);
  }
}
