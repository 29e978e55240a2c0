package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.columns.Watermarks;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The receiving end of a task's exchanges. It favours the channel that is furthest behind in time,
 * which keeps state small, but never refuses one, which could deadlock a self-join.
 */
final class ExchangeInlet implements Inlet {
  private final List<Channel> channels = new ArrayList<>();

  /** Where the search begins, so that channels level in time take turns. */
  private int first;

  void add(Channel channel) {
    channels.add(channel);
  }

  @Override
  public @Nullable Arrival poll() {
    Channel behind = null;
    first = (first + 1) % channels.size();
    for (int i = 0; i < channels.size(); i++) {
      Channel channel = channels.get((first + i) % channels.size());
      if (!channel.isEmpty() && (behind == null || channel.watermark() < behind.watermark())) {
        behind = channel;
      }
    }
    if (behind == null) {
      return null;
    }
    Batch batch = behind.receive();
    return batch == null ? null : new Arrival(behind.input, batch);
  }

  @Override
  public long watermark() {
    long least = Watermarks.END;
    for (Channel channel : channels) {
      least = Math.min(least, channel.watermark());
    }
    return least;
  }
}
