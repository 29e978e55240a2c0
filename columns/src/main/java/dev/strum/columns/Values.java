package dev.strum.columns;

import java.math.BigDecimal;
import java.math.BigInteger;
import java.math.RoundingMode;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Single values as Java objects, for literals, messages and other places off the hot path.
 *
 * <p>A BOOLEAN is a {@link Boolean}, every integer a {@link Long}, FLOAT and DOUBLE a {@link
 * Double}, a DECIMAL a {@link BigDecimal}, a STRING a {@link String}, a DATE a {@link LocalDate}, a
 * TIMESTAMP a {@link LocalDateTime}, a TIME a {@link LocalTime}, BYTES a {@link Blob}, and NULL is
 * {@code null}. An ARRAY is a {@link List} of its elements, a ROW one of its fields, and a MAP one
 * of its entries, each a list of key and value.
 */
public final class Values {
  public static final int LAST_YEAR = 9999;

  private static final long MICROS_PER_SECOND = 1_000_000;
  private static final int NANOS_PER_MICRO = 1_000;

  private Values() {}

  public static @Nullable Object get(Column column, Type type, int row) {
    if (column.isNull(row)) {
      return null;
    }
    return switch (type.kind()) {
      case BOOLEAN -> longAt(column, row) != 0;
      case TINYINT, SMALLINT, INT, BIGINT -> longAt(column, row);
      case FLOAT, DOUBLE -> ((DoubleColumn) column).values()[row];
      case DECIMAL ->
          column instanceof BytesColumn wide
              ? new BigDecimal(WideDecimals.get(wide, row), type.scale())
              : BigDecimal.valueOf(longAt(column, row), type.scale());
      case STRING -> ((BytesColumn) column).string(row);
      case ARRAY, MAP, MULTISET, ROW -> getNested((BytesColumn) column, type, row);
      case BYTES -> Blob.of((BytesColumn) column, row);
      case TIME -> toTimeOfDay(longAt(column, row));
      case DATE -> LocalDate.ofEpochDay(longAt(column, row));
      case TIMESTAMP -> toDateTime(longAt(column, row));
    };
  }

  /** Appends a value that {@code type} holds exactly. */
  public static void append(ColumnBuilder builder, Type type, @Nullable Object value) {
    if (value == null) {
      builder.appendNull();
      return;
    }
    switch (type.kind()) {
      case BOOLEAN -> appendLong(builder, (Boolean) value ? 1 : 0);
      case TINYINT, SMALLINT, INT, BIGINT -> appendLong(builder, ((Number) value).longValue());
      case FLOAT, DOUBLE -> ((DoubleColumnBuilder) builder).append(((Number) value).doubleValue());
      case DECIMAL -> appendDecimal(builder, type, (BigDecimal) value);
      case STRING -> ((BytesColumnBuilder) builder).append((String) value);
      case ARRAY, MAP, MULTISET, ROW -> builder.append(toNested(type, (List<?>) value));
      case BYTES -> ((Blob) value).appendTo((BytesColumnBuilder) builder);
      case TIME -> appendLong(builder, toMicros((LocalTime) value));
      case DATE -> appendLong(builder, ((LocalDate) value).toEpochDay());
      case TIMESTAMP -> appendLong(builder, toMicros((LocalDateTime) value));
    }
  }

  /** A batch of these rows, under no watermark. */
  public static Batch toBatch(List<Type> types, List<? extends List<?>> rows) {
    List<Column> columns = new ArrayList<>();
    for (Type type : types) {
      ColumnBuilder builder = ColumnBuilder.of(type, rows.size());
      for (List<?> row : rows) {
        append(builder, type, row.get(columns.size()));
      }
      columns.add(builder.build());
    }
    return new Batch(columns, rows.size());
  }

  public static List<List<@Nullable Object>> toRows(List<Type> types, Batch batch) {
    List<List<@Nullable Object>> rows = new ArrayList<>();
    for (int row = 0; row < batch.size(); row++) {
      List<@Nullable Object> values = new ArrayList<>();
      for (int column = 0; column < types.size(); column++) {
        values.add(get(batch.column(column), types.get(column), row));
      }
      rows.add(values);
    }
    return rows;
  }

  /** A number rounded to a DECIMAL's scale. Absent if it is too large, or no finite number. */
  public static @Nullable BigDecimal toDecimal(Object value, Type type) {
    if (!(value instanceof Number number) || !Double.isFinite(number.doubleValue())) {
      return null;
    }
    BigDecimal rounded =
        new BigDecimal(number.toString()).setScale(type.scale(), RoundingMode.HALF_UP);
    return rounded.precision() <= type.precision() ? rounded : null;
  }

  /** Whether a DATE, or a TIMESTAMP, can be on this day. */
  public static boolean isInRange(LocalDate date) {
    return date.getYear() >= 0 && date.getYear() <= LAST_YEAR;
  }

  public static LocalDateTime toDateTime(long micros) {
    return LocalDateTime.ofEpochSecond(
        Math.floorDiv(micros, MICROS_PER_SECOND),
        (int) Math.floorMod(micros, MICROS_PER_SECOND) * NANOS_PER_MICRO,
        ZoneOffset.UTC);
  }

  @SuppressWarnings("JavaLocalDateTimeGetNano") // The seconds come from toEpochSecond.
  public static long toMicros(LocalDateTime time) {
    return Math.multiplyExact(time.toEpochSecond(ZoneOffset.UTC), MICROS_PER_SECOND)
        + time.getNano() / NANOS_PER_MICRO;
  }

  public static LocalTime toTimeOfDay(long micros) {
    return toDateTime(micros).toLocalTime();
  }

  public static long toMicros(LocalTime time) {
    return time.toNanoOfDay() / NANOS_PER_MICRO;
  }

  private static List<@Nullable Object> getNested(BytesColumn column, Type type, int row) {
    Parts parts = Parts.of(column.gather(new int[] {row}, 1), type);
    List<@Nullable Object> values = new ArrayList<>();
    Batch entries = new Batch(parts.columns(), parts.entryCount());
    for (List<@Nullable Object> entry : toRows(type.partTypes(), entries)) {
      if (type.isMap()) {
        values.add(entry);
      } else {
        values.addAll(entry);
      }
    }
    return values;
  }

  private static Column toNested(Type type, List<?> values) {
    List<? extends List<?>> entries =
        switch (type.kind()) {
          case ARRAY -> values.stream().map(Collections::singletonList).toList();
          case ROW -> List.of(values);
          default -> values.stream().map(entry -> (List<?>) entry).toList();
        };
    List<Column> parts = toBatch(type.partTypes(), entries).columns();
    return new Parts(parts, new int[] {0, entries.size()}, null).join(type);
  }

  private static long longAt(Column column, int row) {
    return ((LongColumn) column).values()[row];
  }

  private static void appendLong(ColumnBuilder builder, long value) {
    ((LongColumnBuilder) builder).append(value);
  }

  private static void appendDecimal(ColumnBuilder builder, Type type, BigDecimal value) {
    BigInteger unscaled = value.setScale(type.scale(), RoundingMode.UNNECESSARY).unscaledValue();
    if (builder instanceof BytesColumnBuilder wide) {
      WideDecimals.append(wide, unscaled);
    } else {
      appendLong(builder, unscaled.longValueExact());
    }
  }
}
