package dev.strum.node.mqtt;

import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells the operator why clients were sent away, since one before version 5 cannot be told itself.
 * A few a minute are logged, and the rest counted. Use it on the given thread.
 */
final class Complaints implements Consumer<String> {
  private static final int MAX_LINES_A_MINUTE = 10;

  private static final System.Logger LOG = System.getLogger(Complaints.class.getName());

  private final ScheduledExecutorService thread;
  private long count;

  Complaints(ScheduledExecutorService thread) {
    this.thread = thread;
  }

  @Override
  public void accept(String event) {
    if (count == 0) {
      var unused = thread.schedule(this::endMinute, 1, TimeUnit.MINUTES);
    }
    if (++count <= MAX_LINES_A_MINUTE) {
      LOG.log(System.Logger.Level.INFO, () -> "MQTT " + event);
    }
  }

  private void endMinute() {
    long unlogged = count - MAX_LINES_A_MINUTE;
    count = 0;
    if (unlogged > 0) {
      LOG.log(
          System.Logger.Level.INFO,
          () -> "MQTT disconnected " + unlogged + " more clients in the last minute");
    }
  }
}
