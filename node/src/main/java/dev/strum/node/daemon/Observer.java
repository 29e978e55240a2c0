package dev.strum.node.daemon;

import dev.strum.ring.chord.ChordNode;
import dev.strum.ring.clock.ClockStatus;
import dev.strum.ring.clock.RingClock;

/** Logs the changes that an operator would want to find afterwards. */
final class Observer implements Runnable {
  private static final System.Logger LOG = System.getLogger(Observer.class.getName());

  private final ChordNode chord;
  private final RingClock clock;
  private String place = "";
  private String time = "";

  Observer(ChordNode chord, RingClock clock) {
    this.chord = chord;
    this.clock = clock;
  }

  @Override
  public void run() {
    place =
        logIfNew(
            place,
            chord
                .status()
                .successor()
                .map(next -> "the successor is " + next.name() + " at " + next.address())
                .orElse("no other node is in reach"));
    time = logIfNew(time, describe(clock.status()));
  }

  private static String describe(ClockStatus status) {
    return switch (status.state()) {
      case SEARCHING -> "";
      case DISPUTED -> "this machine's clock and the time server's disagree; set them right";
      case AHEAD -> "this node's ring time ran ahead, and waits for the ring's to reach it";
      case SYNCHRONISED ->
          status
              .server()
              .map(
                  term ->
                      "the time server is " + term.leader().name() + ", in epoch " + term.epoch())
              .orElse("");
    };
  }

  private static String logIfNew(String before, String now) {
    if (!now.equals(before) && !now.isEmpty()) {
      LOG.log(System.Logger.Level.INFO, now);
    }
    return now;
  }
}
