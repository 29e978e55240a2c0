package dev.strum.ring.election;

import dev.strum.proto.Ballot;
import java.util.UUID;
import java.util.random.RandomGenerator;

/**
 * All that an {@link Election} knows of the world. The members agree on who takes part, and sit in
 * seats numbered from 0 in order of their ids. Once a round has been replaced, its election is
 * never called again.
 */
public interface Round {
  int size();

  /** This member's. */
  int seat();

  /** This member's, which is the same in every round. */
  UUID uuid();

  RandomGenerator random();

  /** Sends to any member, this one too. The ballot never arrives during the call. */
  void send(int seat, Ballot ballot);

  /** Runs work after a fixed interval, in which a live member can be expected to answer. */
  void afterInterval(Runnable work);

  /** This member now knows the winner. */
  void decide(int winnerSeat);

  /** Has this round replaced by the next, without waiting for it to time out. */
  void restart();

  /** Sends one way round the circle of seats. */
  default void sendOnward(Ballot ballot) {
    send((seat() + 1) % size(), ballot);
  }

  default void sendToOthers(Ballot ballot) {
    for (int other = 0; other < size(); other++) {
      if (other != seat()) {
        send(other, ballot);
      }
    }
  }
}
