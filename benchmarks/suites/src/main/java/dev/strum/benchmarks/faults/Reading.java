package dev.strum.benchmarks.faults;

import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.joining;

import dev.strum.client.Row;
import java.time.LocalDateTime;
import java.util.List;

/** A row of the input. Its other values follow from its id and time, so that damage shows. */
record Reading(int id, int sensor, LocalDateTime time, int level) {
  static final String COLUMNS = "id INT, sensor INT, ts TIMESTAMP(3), level INT";

  private static final int SENSORS = 100;
  private static final int LEVELS = 1000;

  static Reading of(int id, LocalDateTime time) {
    return new Reading(id, id % SENSORS, time, Math.floorMod(31 * id + time.hashCode(), LEVELS));
  }

  static Reading of(Row row) {
    return new Reading(
        requireNonNull(row.get("id", Number.class)).intValue(),
        requireNonNull(row.get("sensor", Number.class)).intValue(),
        requireNonNull(row.get("ts", LocalDateTime.class)),
        requireNonNull(row.get("level", Number.class)).intValue());
  }

  static String jsonLines(List<Reading> rows) {
    return rows.stream().map(Reading::json).collect(joining("\n"));
  }

  boolean isIntact() {
    return equals(of(id, time));
  }

  private String json() {
    return "{\"id\": %d, \"sensor\": %d, \"ts\": \"%s\", \"level\": %d}"
        .formatted(id, sensor, time, level);
  }
}
