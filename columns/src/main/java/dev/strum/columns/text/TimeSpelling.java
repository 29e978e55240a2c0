package dev.strum.columns.text;

import static dev.strum.columns.text.Timestamps.INVALID;

import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Locale;
import java.util.Optional;
import java.util.function.LongFunction;

/** How a table spells its times, as {@code 'timestamp-format'} and {@code 'timezone'} say. */
final class TimeSpelling {
  private static final int YEAR_DIGITS = 4;

  private final Optional<String> format;
  private final Optional<EpochUnit> unit;
  private final ZoneId zone;
  private final Timestamps.Parser timestamps;
  private final Timestamps.Parser dates;

  TimeSpelling(Optional<String> format, ZoneId zone) {
    this.format = format;
    this.unit = format.flatMap(EpochUnit::named);
    this.zone = zone;
    timestamps = parser(zone);
    // The format may be meant for a table's timestamps alone.
    dates = parser(ZoneOffset.UTC).or(Timestamps.iso(ZoneOffset.UTC));
  }

  Timestamps.Parser timestamps() {
    return timestamps;
  }

  /** Reads a date as its midnight in UTC, since a date is the same in every zone. */
  Timestamps.Parser dates() {
    return dates;
  }

  /** What to do about a time that could not be read. */
  String advice() {
    return format
        .map(text -> "it does not fit '%s' = '%s'".formatted(TextOptions.TIMESTAMP_FORMAT, text))
        .orElse(
            "for times that are not ISO 8601, set '%s', such as 'dd/MM/yyyy HH:mm:ss' or 'epoch-millis'"
                .formatted(TextOptions.TIMESTAMP_FORMAT));
  }

  /** Writes timestamps so that they read back, unless plain ISO 8601 in UTC does that. */
  Optional<LongFunction<String>> printer() {
    if (unit.isPresent()) {
      int scale = unit.get().microDigits;
      return Optional.of(
          micros -> BigDecimal.valueOf(micros, scale).stripTrailingZeros().toPlainString());
    }
    if (format.isEmpty() && zone.normalized().equals(ZoneOffset.UTC)) {
      return Optional.empty();
    }
    DateTimeFormatter formatter =
        format
            .map(pattern -> DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH))
            .orElse(DateTimeFormatter.ISO_OFFSET_DATE_TIME)
            .withZone(zone);
    return Optional.of(
        micros -> formatter.format(Values.toDateTime(micros).toInstant(ZoneOffset.UTC)));
  }

  private Timestamps.Parser parser(ZoneId localZone) {
    if (unit.isPresent()) {
      return unit.get();
    }
    return format
        .map(pattern -> Timestamps.pattern(pattern, localZone))
        .orElseGet(() -> isoOrEpoch(Timestamps.iso(localZone)));
  }

  private static Timestamps.Parser isoOrEpoch(Timestamps.Parser iso) {
    return (text, from, to) -> {
      boolean mayBeEpoch = to - from > YEAR_DIGITS && Bytes.isDigit(text[from + YEAR_DIGITS]);
      long micros = mayBeEpoch ? EpochUnit.parseByLength(text, from, to) : INVALID;
      return micros != INVALID ? micros : iso.parse(text, from, to);
    };
  }
}
