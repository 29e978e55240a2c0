package dev.strum.benchmarks.faults;

import com.google.common.base.Ascii;

/** What a campaign does to a ring, one at a time. */
public enum Fault {
  /** As kill -9 does, and then a restart. */
  KILL,
  /** Every node is killed at once. */
  BLACKOUT,
  PAUSE,
  /** A node can reach nobody, and nobody can reach it. */
  UNPLUG,
  /** A node is cut off from the others, but not from its clients. */
  PARTITION,
  /**
   * Its packets to the others are lost, or theirs to it: all, or those of the calls one side makes.
   */
  ONE_WAY,
  /** Two nodes cannot reach each other. */
  CUT,
  /** A stop by SIGTERM, and then a restart. */
  DRAIN,
  /** A node loses its disk, and is forgotten and replaced. */
  WIPE,
  /** A sixth node joins, and one of the others retires. */
  SWAP,
  /** A task migrates, splits or merges. */
  MOVE,
  /** A node's time of day jumps, by seconds or by years, and later jumps back. */
  SKEW,
  /** A disk has so little room that its node refuses rows. */
  LOW_DISK,
  /** A disk has no room at all, which may stop its node. */
  FULL_DISK,
  /** A stored byte changes while its node is down. */
  CORRUPT;

  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
