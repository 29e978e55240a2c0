package dev.strum.ring.election;

import dev.strum.proto.Ballot;
import dev.strum.proto.Ballot.Draw;

/**
 * After Itai and Rodeh, for members without ids on a one-way ring of known size. Draws carry no
 * name: a member knows its own when it comes back, after as many hops as there are members.
 */
final class RandomElection implements Election {
  /** What a member that is out of the running draws. */
  private static final int RELAY_ONLY = 0;

  private final Round round;
  private int attempt = -1;
  private int ownDraw;
  private HighestBid draws = new HighestBid();

  /** No attempt ends without this member's draw, so the others are at most one ahead. */
  private HighestBid nextDraws = new HighestBid();

  RandomElection(Round round) {
    this.round = round;
  }

  @Override
  public void start() {
    if (attempt < 0) {
      draw(true);
    }
  }

  @Override
  public void receive(int senderSeat, Ballot ballot) {
    start();
    Draw draw = ballot.getDraw();
    if (draw.getHops() < round.size()) {
      send(draw.toBuilder().setHops(draw.getHops() + 1));
    }
    int drawerSeat = Math.floorMod(round.seat() - draw.getHops(), round.size());
    (draw.getAttempt() == attempt ? draws : nextDraws).add(drawerSeat, draw.getValue());
    if (draws.count() < round.size()) {
      return;
    }
    if (draws.isUnique()) {
      round.decide(draws.seat());
    } else {
      draw(ownDraw == draws.value());
    }
  }

  private void draw(boolean inTheRunning) {
    attempt++;
    draws = nextDraws;
    nextDraws = new HighestBid();
    ownDraw = inTheRunning ? 1 + round.random().nextInt(round.size()) : RELAY_ONLY;
    send(Draw.newBuilder().setAttempt(attempt).setHops(1).setValue(ownDraw));
  }

  private void send(Draw.Builder draw) {
    round.sendOnward(Ballot.newBuilder().setDraw(draw).build());
  }
}
