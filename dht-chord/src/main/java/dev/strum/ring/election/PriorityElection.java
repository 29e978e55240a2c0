package dev.strum.ring.election;

import dev.strum.proto.Ballot;

/**
 * The highest random priority wins, once every member has acknowledged it. A tie or a differing
 * acknowledgement starts a new round at once, and a missing one does when the round times out.
 */
final class PriorityElection implements Election {
  private static final int PRIORITIES = 1 << 16;

  private final Round round;
  private final HighestBid priorities = new HighestBid();
  private int acknowledgements;
  private int acknowledgedSeat;

  PriorityElection(Round round) {
    this.round = round;
  }

  @Override
  public void start() {
    if (priorities.count() > 0) {
      return;
    }
    int priority = round.random().nextInt(PRIORITIES);
    priorities.add(round.seat(), priority);
    round.sendToOthers(Ballot.newBuilder().setPriority(priority).build());
    round.afterInterval(this::acknowledge);
  }

  @Override
  public void receive(int senderSeat, Ballot ballot) {
    start();
    switch (ballot.getKindCase()) {
      case PRIORITY -> priorities.add(senderSeat, ballot.getPriority());
      case ACKNOWLEDGED -> onAcknowledged(ballot.getAcknowledged());
      default -> {}
    }
  }

  private void acknowledge() {
    if (!priorities.isUnique()) {
      round.restart();
      return;
    }
    round.sendToOthers(Ballot.newBuilder().setAcknowledged(priorities.seat()).build());
    onAcknowledged(priorities.seat());
  }

  private void onAcknowledged(int seat) {
    if (acknowledgements > 0 && seat != acknowledgedSeat) {
      round.restart();
      return;
    }
    acknowledgedSeat = seat;
    if (++acknowledgements == round.size()) {
      round.decide(seat);
    }
  }
}
