package dev.strum.client;

import dev.strum.columns.Blob;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.text.TimesOfDay;
import dev.strum.columns.text.Timestamps;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.time.temporal.ChronoField;
import java.time.temporal.TemporalAccessor;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns the objects that a program has into those that {@link Values} takes. */
final class JavaValues {
  private JavaValues() {}

  /**
   * Digits past a type's precision are cut from a time and rounded in a number, as in a file.
   *
   * @throws UserException if the type cannot hold the value
   */
  static @Nullable Object fit(@Nullable Object value, Type type, String column) {
    if (value == null) {
      return null;
    }
    Object fitted =
        switch (type.kind()) {
          case BOOLEAN -> value instanceof Boolean ? value : null;
          case TINYINT, SMALLINT, INT, BIGINT ->
              isWhole(value) && type.holds(((Number) value).longValue()) ? value : null;
          case FLOAT -> value instanceof Number number ? number.floatValue() : null;
          case DOUBLE -> value instanceof Number ? value : null;
          case DECIMAL -> Values.toDecimal(value, type);
          case STRING -> value instanceof CharSequence ? value.toString() : null;
          case BYTES ->
              value instanceof byte[] bytes
                  ? new Blob(bytes)
                  : value instanceof Blob ? value : null;
          case TIME ->
              value instanceof LocalTime time ? TimesOfDay.truncate(time, type.precision()) : null;
          case DATE -> value instanceof LocalDate date && Values.isInRange(date) ? date : null;
          case TIMESTAMP -> timestamp(value, type);
          default -> nested(value, type, column);
        };
    if (fitted == null) {
      throw new UserException(
          UserException.Category.BAD_VALUE,
          "column %s is %s, and cannot hold the %s %.80s"
              .formatted(column, type, value.getClass().getSimpleName(), value));
    }
    return fitted;
  }

  private static boolean isWhole(Object value) {
    return value instanceof Long
        || value instanceof Integer
        || value instanceof Short
        || value instanceof Byte;
  }

  private static @Nullable LocalDateTime timestamp(Object value, Type type) {
    Object local =
        !(value instanceof LocalDateTime)
                && value instanceof TemporalAccessor zoned
                && zoned.isSupported(ChronoField.INSTANT_SECONDS)
            ? LocalDateTime.ofInstant(Instant.from(zoned), ZoneOffset.UTC)
            : value;
    if (!(local instanceof LocalDateTime time) || !Values.isInRange(time.toLocalDate())) {
      return null;
    }
    long micros = time.getLong(ChronoField.MICRO_OF_SECOND);
    return time.with(ChronoField.MICRO_OF_SECOND, Timestamps.truncate(micros, type.precision()));
  }

  private static @Nullable List<?> nested(Object value, Type type, String column) {
    if (type.isMap() && value instanceof Map<?, ?> map) {
      return map.entrySet().stream()
          .map(
              entry ->
                  fitAll(Arrays.asList(entry.getKey(), entry.getValue()), type.partTypes(), column))
          .toList();
    }
    if (!type.isNested() || type.isMap() || !(value instanceof List<?> parts)) {
      return null;
    }
    List<Type> types =
        type.kind() == Type.Kind.ARRAY
            ? Collections.nCopies(parts.size(), type.part(0))
            : type.partTypes();
    return types.size() == parts.size() ? fitAll(parts, types, column) : null;
  }

  private static List<@Nullable Object> fitAll(List<?> values, List<Type> types, String column) {
    List<@Nullable Object> fitted = new ArrayList<>();
    for (Object value : values) {
      fitted.add(fit(value, types.get(fitted.size()), column));
    }
    return fitted;
  }
}
