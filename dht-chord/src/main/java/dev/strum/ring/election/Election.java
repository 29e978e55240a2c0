package dev.strum.ring.election;

import dev.strum.proto.Ballot;

/**
 * One member's part in one {@link Round}. It need not cope with loss or failure: a round that
 * stalls is replaced. Ballots may arrive in any order, and one may come in place of the start.
 */
public interface Election {
  /** This member has opened the round. Others may have too. */
  void start();

  void receive(int senderSeat, Ballot ballot);
}
