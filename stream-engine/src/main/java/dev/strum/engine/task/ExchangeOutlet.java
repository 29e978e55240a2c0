package dev.strum.engine.task;

import dev.strum.columns.Batch;
import dev.strum.engine.state.KeyGroups;
import dev.strum.engine.state.Router;
import java.util.List;
import java.util.stream.IntStream;

/** The sending end of an exchange: rows go to the owners of their keys, and watermarks to all. */
final class ExchangeOutlet implements Outlet {
  private final List<Channel> channels;
  private final Router router;

  /** Shares the key groups evenly among the channels. */
  ExchangeOutlet(List<Channel> channels, int keyCount) {
    this.channels = channels;
    int tasks = channels.size();
    router =
        new Router(
            keyCount, IntStream.range(0, tasks).mapToObj(i -> KeyGroups.share(i, tasks)).toList());
  }

  @Override
  public boolean hasRoom() {
    return channels.stream().allMatch(Channel::hasCredit);
  }

  @Override
  public void write(Batch batch) {
    router.route(batch).forEach(share -> channels.get(share.owner()).send(share.rows()));
  }

  @Override
  public void advance(long watermark) {
    channels.forEach(channel -> channel.advance(watermark));
  }
}
