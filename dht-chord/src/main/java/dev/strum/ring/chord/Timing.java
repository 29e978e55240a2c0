package dev.strum.ring.chord;

import java.time.Duration;

/** The pace of upkeep, and how long silence is borne. */
final class Timing {
  /** A node stabilizes, and repeats its unanswered questions, this often. */
  static final Duration TICK = Duration.ofMillis(500);

  /**
   * A peer is given up once it has been silent through so many ticks. They are counted and not
   * timed, so a pause of this node, however long, costs its peers only one.
   */
  static final int SILENT_TICKS = 6;

  /** Fingers are looked up afresh once in so many ticks. */
  static final int FINGER_TICKS = 10;

  /** The book is probed a peer a tick, with a rest this long after an answer or a whole sweep. */
  static final int BOOK_TICKS = 4;

  /** A lookup waits this long for one node before it also tries another. */
  static final Duration PATIENCE = Duration.ofMillis(200);

  /** A report is used again, without asking, up to this age. */
  static final Duration FRESH = Duration.ofSeconds(1);

  /** A report stands in for a silent peer that awaits its verdict, up to this age. */
  static final Duration STALE = Duration.ofSeconds(5);

  private Timing() {}
}
