package dev.strum.engine.stream.read;

import dev.strum.columns.UserException;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Following;
import dev.strum.engine.stream.Position;
import dev.strum.engine.stream.Reading;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.access.Partitions;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Source;
import dev.strum.ring.Async;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalLong;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;

/** Follows streams for one run of a session's statement. */
public final class LiveConnector implements Following {
  private final Partitions partitions;
  private final Feeds feeds;
  private final Reading reading;
  private final boolean startsNow;
  private final List<List<Position>> resumed;
  private final List<List<Position>> starts = new CopyOnWriteArrayList<>();
  private final List<List<Follower>> followers = new CopyOnWriteArrayList<>();

  /** So that the two sides of a self-join begin at one place. */
  private final Map<OptionalLong, List<Position>> startsByStream = new HashMap<>();

  public LiveConnector(
      Partitions partitions,
      Feeds feeds,
      Reading reading,
      boolean startsNow,
      List<List<Position>> resumed) {
    this.partitions = partitions;
    this.feeds = feeds;
    this.reading = reading;
    this.startsNow = startsNow;
    this.resumed = resumed;
  }

  @Override
  public void check(Table table) {
    StreamOptions.check(table);
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    List<Position> from = start(scan.table());
    List<Follower> all =
        IntStream.range(0, from.size())
            .mapToObj(index -> new Follower(feeds, scan, index, from.get(index), reading, timed))
            .toList();
    starts.add(from);
    followers.add(all);
    int count = Math.min(parallelism, all.size());
    return IntStream.range(0, count)
        .mapToObj(i -> all.subList(i * all.size() / count, (i + 1) * all.size() / count))
        .<Source>map(share -> new Merged(share, progress))
        .toList();
  }

  @Override
  public List<List<Position>> starts() {
    return List.copyOf(starts);
  }

  @Override
  public List<List<Position>> positions() {
    return followers.stream().map(all -> all.stream().map(Follower::position).toList()).toList();
  }

  private List<Position> start(Table stream) {
    if (resumed.isEmpty()) {
      return startsByStream.computeIfAbsent(
          stream.streamId(),
          id ->
              Async.await(
                  startsNow ? Ends.newest(partitions, stream) : Ends.oldest(partitions, stream)));
    }
    int scan = starts.size();
    if (scan >= resumed.size()
        || resumed.get(scan).size() != StreamOptions.of(stream).partitions()
        || resumed.get(scan).stream().anyMatch(position -> position.offset() < 0)) {
      throw new UserException(
          UserException.Category.INVALID_QUERY,
          "the place to resume from is not one in stream " + stream.name());
    }
    return resumed.get(scan);
  }
}
