package dev.strum.engine.stream.steward;

import dev.strum.ring.Host;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;

/** The alarms of one term, at most one for each purpose. None rings once the term is over. */
final class Alarms {
  private final Host host;
  private final Map<Object, Host.Alarm> pending = new LinkedHashMap<>();
  private boolean closed;

  Alarms(Host host) {
    this.host = host;
  }

  /** Replaces the alarm that is set for this purpose, if one is. */
  void set(Object purpose, Duration delay, Runnable work) {
    cancel(purpose);
    if (!closed) {
      Runnable ring =
          () -> {
            pending.remove(purpose);
            work.run();
          };
      pending.put(purpose, host.schedule(delay, ring));
    }
  }

  void setIfAbsent(Object purpose, Duration delay, Runnable work) {
    if (!pending.containsKey(purpose)) {
      set(purpose, delay, work);
    }
  }

  void cancel(Object purpose) {
    Host.Alarm alarm = pending.remove(purpose);
    if (alarm != null) {
      alarm.cancel();
    }
  }

  void close() {
    closed = true;
    pending.values().forEach(Host.Alarm::cancel);
    pending.clear();
  }
}
