package dev.strum.engine.stream.steward;

import dev.strum.proto.stream.Counts;
import dev.strum.proto.stream.IgnoredColumn;
import dev.strum.proto.stream.Part;
import dev.strum.proto.stream.Unsettled;
import java.util.Map;
import java.util.TreeMap;

/** What a partition has been sent, in all its life. */
final class Tally {
  private static final int MAX_IGNORED_COLUMNS = 100;

  private final Map<String, Long> ignoredColumns = new TreeMap<>();
  private long rows;
  private long late;
  private long duplicates;

  Tally(Counts counts) {
    rows = counts.getRows();
    late = counts.getLate();
    duplicates = counts.getDuplicates();
    counts
        .getIgnoredColumnsList()
        .forEach(each -> ignoredColumns.put(each.getName(), each.getRows()));
  }

  void add(Part part) {
    rows += part.getRows();
    late += part.getLate();
    duplicates += part.getDuplicates();
    for (String name : part.getIgnoredColumnsList()) {
      if (ignoredColumns.size() < MAX_IGNORED_COLUMNS || ignoredColumns.containsKey(name)) {
        ignoredColumns.merge(name, (long) part.getRows(), Long::sum);
      }
    }
  }

  void add(Unsettled committed) {
    rows += committed.getRows();
    late += committed.getLate();
  }

  Counts toCounts() {
    Counts.Builder counts =
        Counts.newBuilder().setRows(rows).setLate(late).setDuplicates(duplicates);
    ignoredColumns.forEach(
        (name, count) ->
            counts.addIgnoredColumns(IgnoredColumn.newBuilder().setName(name).setRows(count)));
    return counts.build();
  }
}
