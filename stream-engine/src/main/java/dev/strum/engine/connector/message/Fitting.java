package dev.strum.engine.connector.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.protobuf.ByteString;
import dev.strum.columns.Blob;
import dev.strum.columns.Column;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.text.TimesOfDay;
import dev.strum.columns.text.Timestamps;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Fits what a decoder gives to a column's type, as {@link Values} takes it. Besides those classes
 * it knows other numbers, an {@link Instant}, a {@link ByteBuffer}, and a {@link Map} for a MAP or
 * a ROW.
 */
final class Fitting {
  private static final int MAX_QUOTED_CHARACTERS = 80;

  /** A value that a type cannot hold. */
  static final class Misfit extends RuntimeException {
    Misfit(String reason) {
      super(reason, null, false, false);
    }

    static Misfit of(@Nullable Object value, Object type) {
      return new Misfit(
          "%s is no %s"
              .formatted(
                  Ascii.truncate(String.valueOf(value), MAX_QUOTED_CHARACTERS, "..."), type));
    }
  }

  private Fitting() {}

  /** The values of a record that has its fields by name. */
  static List<@Nullable Object> pick(Map<?, ?> record, List<Schema.Field> fields) {
    List<@Nullable Object> values = new ArrayList<>(fields.size());
    for (Schema.Field field : fields) {
      values.add(
          record.containsKey(field.name())
              ? record.get(field.name())
              : match(field, record.keySet(), String::valueOf).map(record::get).orElse(null));
    }
    return values;
  }

  /** The one that is spelt like a column, or else the first that differs from it only in case. */
  static <T> Optional<T> match(Schema.Field column, Iterable<T> all, Function<T, String> nameOf) {
    T alike = null;
    for (T each : all) {
      String name = nameOf.apply(each);
      if (name.equals(column.name())) {
        return Optional.of(each);
      }
      if (alike == null && name.equalsIgnoreCase(column.name())) {
        alike = each;
      }
    }
    return Optional.ofNullable(alike);
  }

  static List<@Nullable Object> fitAll(List<@Nullable Object> values, List<Schema.Field> fields) {
    List<@Nullable Object> row = new ArrayList<>(fields.size());
    fields.forEach(field -> row.add(fit(values.get(row.size()), field)));
    return row;
  }

  static @Nullable Object fit(@Nullable Object value, Schema.Field column) {
    try {
      return fit(value, column.type());
    } catch (Misfit misfit) {
      throw new Misfit("column " + column.name() + ": " + misfit.getMessage());
    }
  }

  private static @Nullable Object fit(@Nullable Object value, Type type) {
    if (value == null) {
      return null;
    }
    Object fitted =
        switch (type.kind()) {
          case BOOLEAN -> value instanceof Boolean ? value : null;
          case TINYINT, SMALLINT, INT, BIGINT ->
              (value instanceof Long || value instanceof Integer)
                      && type.holds(((Number) value).longValue())
                  ? value
                  : null;
          case FLOAT -> value instanceof Number number ? (Object) number.floatValue() : null;
          case DOUBLE -> value instanceof Number ? value : null;
          case DECIMAL -> Values.toDecimal(value, type);
          case STRING -> text(value);
          case BYTES ->
              value instanceof ByteBuffer bytes
                  ? new Blob(ByteString.copyFrom(bytes).toByteArray())
                  : null;
          case TIME ->
              value instanceof LocalTime time ? TimesOfDay.truncate(time, type.precision()) : null;
          case DATE -> value instanceof LocalDate date && Values.isInRange(date) ? date : null;
          case TIMESTAMP -> time(value, type);
          case ARRAY -> value instanceof List<?> items ? fitItems(items, type.part(0)) : null;
          case MAP, MULTISET -> value instanceof Map<?, ?> map ? entries(map, type) : null;
          case ROW ->
              value instanceof Map<?, ?> map ? fitAll(pick(map, type.parts()), type.parts()) : null;
        };
    if (fitted == null) {
      throw Misfit.of(value instanceof ByteBuffer ? "binary data" : value, type);
    }
    return fitted;
  }

  private static @Nullable String text(Object value) {
    if (value instanceof ByteBuffer bytes) {
      try {
        return UTF_8.newDecoder().decode(bytes).toString();
      } catch (CharacterCodingException e) {
        return null;
      }
    }
    return value instanceof String text ? text : null;
  }

  private static @Nullable LocalDateTime time(Object value, Type type) {
    if (!(value instanceof Instant instant)
        || !Values.isInRange(LocalDate.ofInstant(instant, ZoneOffset.UTC))) {
      return null;
    }
    return Values.toDateTime(
        Timestamps.truncate(
            Values.toMicros(LocalDateTime.ofInstant(instant, ZoneOffset.UTC)), type.precision()));
  }

  private static List<@Nullable Object> fitItems(Collection<?> items, Type type) {
    List<@Nullable Object> fitted = new ArrayList<>(items.size());
    items.forEach(item -> fitted.add(fit(item, type)));
    return fitted;
  }

  private static List<List<@Nullable Object>> entries(Map<?, ?> map, Type type) {
    List<List<@Nullable Object>> entries = new ArrayList<>();
    map.forEach(
        (key, value) ->
            entries.add(Arrays.asList(fit(key, type.part(0)), fit(value, type.part(1)))));
    Column keys = Values.toBatch(List.of(type.part(0)), entries).column(0);
    return IntStream.range(0, entries.size())
        .boxed()
        .sorted((one, other) -> keys.compare(one, keys, other))
        .map(entries::get)
        .toList();
  }
}
