package dev.strum.log.placement;

import com.google.common.collect.Comparators;
import dev.strum.ring.Host;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * The time for which a node is spared new copies, once its disk is no longer full. Its room may be
 * only that of the half-made copies that filled it and were dropped. No margin of free space could
 * tell that from a disk that has been cleared, so each respite is far longer than the last.
 */
final class Respite {
  private static final Duration FIRST = Duration.ofSeconds(30);
  private static final Duration LONGEST = Duration.ofDays(1);
  private static final int GROWTH = 8;

  private final Host host;
  private final Runnable onEnd;
  private Duration length = FIRST;
  private Host.@Nullable Alarm end;

  Respite(Host host, Runnable onEnd) {
    this.host = host;
    this.onEnd = onEnd;
  }

  boolean isOn() {
    return end != null;
  }

  /** One that is under way begins again, and is no longer for that. */
  void begin() {
    cancel();
    end =
        host.schedule(
            length,
            () -> {
              end = null;
              length = Comparators.min(length.multipliedBy(GROWTH), LONGEST);
              onEnd.run();
            });
  }

  /** For a node that has restarted, perhaps with a larger disk. */
  void forget() {
    cancel();
    length = FIRST;
  }

  private void cancel() {
    if (end != null) {
      end.cancel();
      end = null;
    }
  }
}
