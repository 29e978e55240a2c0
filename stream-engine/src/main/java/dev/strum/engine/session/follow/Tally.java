package dev.strum.engine.session.follow;

import dev.strum.columns.Batch;
import dev.strum.engine.stream.Position;
import java.util.stream.IntStream;

/** Counts the rows that come from a position, and holds back those that an earlier run gave. */
final class Tally {
  private Position from;
  private long given;
  private long seen;

  Tally(Bookmark.Place place) {
    from = place.position();
    given = place.rowsGiven();
  }

  /** Those of the next rows that are new, which now count as given. */
  Batch unseen(Batch rows) {
    int old = (int) Math.min(given - seen, rows.size());
    seen += rows.size();
    given = Math.max(given, seen);
    return old == 0 ? rows : rows.gather(IntStream.range(old, rows.size()).toArray());
  }

  /** All the rows so far came from before this position, and all others will come after it. */
  void reach(Position position) {
    from = position;
    given -= seen;
    seen = 0;
  }

  Bookmark.Place place() {
    return new Bookmark.Place(from, given);
  }
}
