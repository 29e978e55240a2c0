package dev.strum.engine.plan;

/**
 * When a step under an allowed lateness gives a window's results, and until when it corrects them.
 * Its watermarks are held back by that lateness.
 *
 * @param openMicros how long after the time that its rows carry a window is final
 * @param latenessMicros how long before that it is given
 */
public record Grace(long openMicros, long latenessMicros) {
  /** The watermark at which the window that has this time is first given. */
  public long dueAt(long time) {
    return finalAt(time) - latenessMicros;
  }

  /** The watermark from which it takes no more rows. */
  public long finalAt(long time) {
    return time + openMicros;
  }
}
