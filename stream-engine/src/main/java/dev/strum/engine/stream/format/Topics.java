package dev.strum.engine.stream.format;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.BytesColumnBuilder;
import dev.strum.proto.stream.Part;
import java.util.List;
import java.util.stream.IntStream;

/** The topics of some rows, as a list that has none, one for all of them, or one for each. */
public final class Topics {
  private Topics() {}

  /** Adds a value for each row to a column of {@code _topic}. */
  public static void append(List<String> topics, int rows, BytesColumnBuilder column) {
    if (topics.isEmpty()) {
      for (int row = 0; row < rows; row++) {
        column.appendNull();
      }
    } else if (topics.size() == 1) {
      column.repeat(topics.get(0).getBytes(UTF_8), rows);
    } else {
      topics.forEach(column::append);
    }
  }

  /** Leaves a part with the topics of these of its rows. */
  public static void keep(Part.Builder part, IntStream rows) {
    if (part.getTopicsCount() > 1) {
      List<String> kept = rows.mapToObj(part::getTopics).toList();
      boolean areAlike = !kept.isEmpty() && kept.stream().allMatch(kept.get(0)::equals);
      part.clearTopics().addAllTopics(areAlike ? kept.subList(0, 1) : kept);
    }
  }
}
