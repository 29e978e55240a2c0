package dev.strum.ring.election;

import dev.strum.proto.Ballot;

/** Chang and Roberts: only the highest id travels all the way round. */
final class RingElection implements Election {
  private final Round round;
  private boolean hasSent;

  RingElection(Round round) {
    this.round = round;
  }

  @Override
  public void start() {
    pass(round.seat());
  }

  @Override
  public void receive(int senderSeat, Ballot ballot) {
    switch (ballot.getKindCase()) {
      case CANDIDATE -> onCandidate(ballot.getCandidate());
      case WINNER -> onWinner(ballot.getWinner());
      default -> {}
    }
  }

  private void onCandidate(int candidateSeat) {
    if (candidateSeat == round.seat()) {
      announce(candidateSeat);
    } else if (candidateSeat > round.seat() || !hasSent) {
      pass(Math.max(candidateSeat, round.seat()));
    }
  }

  private void onWinner(int winnerSeat) {
    if (winnerSeat != round.seat()) {
      announce(winnerSeat);
    }
  }

  private void pass(int candidateSeat) {
    hasSent = true;
    round.sendOnward(Ballot.newBuilder().setCandidate(candidateSeat).build());
  }

  private void announce(int winnerSeat) {
    round.sendOnward(Ballot.newBuilder().setWinner(winnerSeat).build());
    round.decide(winnerSeat);
  }
}
