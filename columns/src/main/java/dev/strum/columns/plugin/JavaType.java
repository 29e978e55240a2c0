package dev.strum.columns.plugin;

import com.google.common.primitives.Primitives;
import dev.strum.columns.Blob;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.time.ZoneOffset;
import java.util.Optional;
import java.util.stream.Stream;

/** The classes that a function may take and give, each with its SQL type. */
enum JavaType {
  BOOLEAN(Boolean.class, Type.BOOLEAN),
  BYTE(Byte.class, Type.TINYINT),
  SHORT(Short.class, Type.SMALLINT),
  INTEGER(Integer.class, Type.INT),
  LONG(Long.class, Type.BIGINT),
  DECIMAL(BigDecimal.class, Type.decimal(38, 18)),
  FLOAT(Float.class, Type.FLOAT),
  DOUBLE(Double.class, Type.DOUBLE),
  STRING(String.class, Type.STRING),
  BYTES(byte[].class, Type.BYTES),
  TIME(LocalTime.class, Type.timeOfDay(6)),
  DATE(LocalDate.class, Type.DATE),
  DATE_TIME(LocalDateTime.class, Type.timestamp(6)),
  INSTANT(Instant.class, Type.instant(6));

  private final Class<?> boxed;

  @SuppressWarnings("ImmutableEnumChecker") // A Type never changes.
  final Type type;

  JavaType(Class<?> boxed, Type type) {
    this.boxed = boxed;
    this.type = type;
  }

  static Optional<JavaType> of(Class<?> declared) {
    return Stream.of(values()).filter(each -> each.boxed == Primitives.wrap(declared)).findFirst();
  }

  /** From the form that {@link Values} has. */
  Object toJava(Object value) {
    return switch (this) {
      case BYTE -> ((Long) value).byteValue();
      case SHORT -> ((Long) value).shortValue();
      case INTEGER -> ((Long) value).intValue();
      case FLOAT -> ((Double) value).floatValue();
      case BYTES -> ((Blob) value).bytes();
      case INSTANT -> ((LocalDateTime) value).toInstant(ZoneOffset.UTC);
      default -> value;
    };
  }

  /**
   * To the form that {@link Values} takes.
   *
   * @throws ArithmeticException if the type has no room for it
   */
  Object toSql(Object value) {
    if (value instanceof byte[] bytes) {
      return new Blob(bytes);
    }
    if (value instanceof Instant instant) {
      return toSql(LocalDateTime.ofInstant(instant, ZoneOffset.UTC));
    }
    if (value instanceof BigDecimal decimal) {
      BigDecimal rounded = decimal.setScale(type.scale(), RoundingMode.HALF_UP);
      return checked(rounded, rounded.precision() <= type.precision());
    }
    Object day = value instanceof LocalDateTime time ? time.toLocalDate() : value;
    return day instanceof LocalDate date ? checked(value, Values.isInRange(date)) : value;
  }

  private Object checked(Object value, boolean fits) {
    if (!fits) {
      throw new ArithmeticException(value + " overflows " + type);
    }
    return value;
  }
}
