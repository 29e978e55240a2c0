package dev.strum.engine.session;

import com.google.common.primitives.Ints;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.engine.state.KeyGroups;
import java.util.Locale;
import java.util.Set;

/**
 * What SET can change.
 *
 * @param parallelism how many tasks share a stage
 */
record Settings(int parallelism) {
  /** Flink's settings that tune how it runs a query. None of them changes the rows. */
  private static final Set<String> HARMLESS_PREFIXES =
      Set.of(
          "execution.checkpointing.",
          "execution.runtime-mode",
          "pipeline.name",
          "pipeline.object-reuse",
          "sql-client.",
          "state.backend",
          "table.dml-sync",
          "table.exec.mini-batch.",
          "table.optimizer.");

  private static final Set<String> PARALLELISM_NAMES =
      Set.of("parallelism", "parallelism.default", "table.exec.resource.default-parallelism");

  private static final Set<String> UTC_NAMES = Set.of("utc", "gmt", "z", "etc/utc");

  Settings {
    if (parallelism < 1 || parallelism > KeyGroups.COUNT) {
      throw badParallelism(String.valueOf(parallelism));
    }
  }

  Settings with(String key, String value) {
    String name = key.toLowerCase(Locale.ROOT);
    if (PARALLELISM_NAMES.contains(name)) {
      Integer number = Ints.tryParse(value.strip());
      if (number == null) {
        throw badParallelism(value);
      }
      return new Settings(number);
    }
    if (name.equals("table.local-time-zone")
        && UTC_NAMES.contains(value.toLowerCase(Locale.ROOT))) {
      return this;
    }
    if (HARMLESS_PREFIXES.stream().anyMatch(name::startsWith)) {
      return this;
    }
    throw new UserException(
        Category.UNSUPPORTED,
        "SET '%s' = '%s' is not supported. The setting that Strum has is 'parallelism'"
            .formatted(key, value));
  }

  private static UserException badParallelism(String value) {
    return new UserException(
        Category.BAD_OPTION,
        "parallelism must be a whole number from 1 to %d, not '%s'"
            .formatted(KeyGroups.COUNT, value));
  }
}
