package dev.strum.ring.election;

import dev.strum.proto.Ballot;

/**
 * The highest id that answers wins. A member that stands down and hears of no winner starts again
 * when the round times out.
 */
final class BullyElection implements Election {
  private static final Ballot CALL = Ballot.newBuilder().setCall(true).build();
  private static final Ballot ANSWER = Ballot.newBuilder().setAnswer(true).build();

  private enum State {
    IDLE,
    CALLING,
    STOOD_DOWN,
    DECIDED
  }

  private final Round round;
  private State state = State.IDLE;

  BullyElection(Round round) {
    this.round = round;
  }

  @Override
  public void start() {
    if (state != State.IDLE) {
      return;
    }
    state = State.CALLING;
    if (round.seat() == round.size() - 1) {
      announceIfUnanswered();
      return;
    }
    for (int higher = round.seat() + 1; higher < round.size(); higher++) {
      round.send(higher, CALL);
    }
    round.afterInterval(this::announceIfUnanswered);
  }

  @Override
  public void receive(int senderSeat, Ballot ballot) {
    switch (ballot.getKindCase()) {
      case CALL -> onCall(senderSeat);
      case ANSWER -> onAnswer();
      case WINNER -> decide(ballot.getWinner());
      default -> {}
    }
  }

  private void onCall(int callerSeat) {
    round.send(callerSeat, ANSWER);
    start();
  }

  private void onAnswer() {
    if (state == State.CALLING) {
      state = State.STOOD_DOWN;
    }
  }

  private void announceIfUnanswered() {
    if (state == State.CALLING) {
      round.sendToOthers(Ballot.newBuilder().setWinner(round.seat()).build());
      decide(round.seat());
    }
  }

  private void decide(int winnerSeat) {
    state = State.DECIDED;
    round.decide(winnerSeat);
  }
}
