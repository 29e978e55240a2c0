package dev.strum.engine.stream.read;

import dev.strum.engine.connector.Connector;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import java.util.Iterator;
import java.util.List;
import java.util.stream.IntStream;

/** Follows streams for one run of a session's statement. */
public final class LiveConnector implements Connector {
  private final Feeds feeds;
  private final Reading reading;
  private final Iterator<List<Position>> starts;

  public LiveConnector(Feeds feeds, Reading reading, List<List<Position>> starts) {
    this.feeds = feeds;
    this.reading = reading;
    this.starts = starts.iterator();
  }

  @Override
  public void check(Table table) {
    StreamOptions.check(table);
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    List<Position> from = starts.next();
    List<Follower> all =
        IntStream.range(0, from.size())
            .mapToObj(index -> new Follower(feeds, scan, index, from.get(index), reading, timed))
            .toList();
    int count = Math.min(parallelism, all.size());
    return IntStream.range(0, count)
        .mapToObj(i -> all.subList(i * all.size() / count, (i + 1) * all.size() / count))
        .<Source>map(share -> new Merged(share, progress))
        .toList();
  }
}
