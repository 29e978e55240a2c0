package dev.strum.ring.election;

/** The highest of the numbers that members have drawn, none of them negative. */
final class HighestBid {
  private int count;
  private int value = -1;
  private int seat;
  private boolean unique;

  void add(int bidderSeat, int bid) {
    count++;
    if (bid >= value) {
      unique = bid > value;
      value = bid;
      seat = bidderSeat;
    }
  }

  /** Of all bids. */
  int count() {
    return count;
  }

  int value() {
    return value;
  }

  int seat() {
    return seat;
  }

  boolean isUnique() {
    return unique;
  }
}
