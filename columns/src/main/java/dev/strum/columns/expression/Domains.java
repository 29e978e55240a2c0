package dev.strum.columns.expression;

import com.google.common.base.Utf8;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.Items;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Parts;
import dev.strum.columns.Type;
import dev.strum.columns.WideDecimals;
import java.math.BigInteger;
import java.util.Optional;
import java.util.function.IntPredicate;

/** The values that each type has. Kernels take them on trust, so outside columns are checked. */
public final class Domains {
  private Domains() {}

  /** Why a column is not of a type, in words that follow its name, or nothing if it is. */
  public static Optional<String> fault(Column column, Type type) {
    if (column instanceof LongColumn longs && type.layout() == Type.Layout.LONG) {
      return fault(longs, type);
    }
    if (column instanceof DoubleColumn doubles && type.layout() == Type.Layout.DOUBLE) {
      double[] values = doubles.values();
      return type.equals(Type.DOUBLE)
          ? Optional.empty()
          : firstFault(
              column,
              row -> Double.compare((float) values[row], values[row]) == 0,
              "a value that a FLOAT cannot hold");
    }
    if (column instanceof BytesColumn bytes && type.layout() == Type.Layout.BYTES) {
      return fault(bytes, type);
    }
    return Optional.of("does not hold values of type " + type);
  }

  private static Optional<String> fault(LongColumn column, Type type) {
    String outside = "a value outside the range of " + type;
    return switch (type.kind()) {
      case BOOLEAN -> firstOutside(column, 0, 1, outside);
      case TINYINT -> firstOutside(column, Byte.MIN_VALUE, Byte.MAX_VALUE, outside);
      case SMALLINT -> firstOutside(column, Short.MIN_VALUE, Short.MAX_VALUE, outside);
      case INT -> firstOutside(column, Integer.MIN_VALUE, Integer.MAX_VALUE, outside);
      case DECIMAL -> {
        long most = NarrowDecimals.powerOfTen(type.precision()) - 1;
        yield firstOutside(column, -most, most, outside);
      }
      case DATE ->
          firstOutside(column, Micros.MIN / Micros.PER_DAY, Micros.MAX / Micros.PER_DAY, outside);
      case TIME, TIMESTAMP -> {
        boolean isOfDay = type.kind() == Type.Kind.TIME;
        yield firstOutside(
                column,
                isOfDay ? 0 : Micros.MIN,
                isOfDay ? Micros.PER_DAY - 1 : Micros.MAX,
                outside)
            .or(() -> firstTooFine(column, type));
      }
      default -> Optional.empty();
    };
  }

  private static Optional<String> fault(BytesColumn column, Type type) {
    byte[] data = column.data();
    int[] offsets = column.offsets();
    if (type.isNested()) {
      return firstFault(column, row -> Items.areWhole(column, row, type), "a malformed " + type)
          .or(() -> faultInside(column, type));
    }
    if (type.kind() == Type.Kind.STRING && !isAllUtf8(column)) {
      return firstFault(
          column,
          row -> Utf8.isWellFormed(data, offsets[row], offsets[row + 1] - offsets[row]),
          "text that is not UTF-8");
    }
    if (type.kind() == Type.Kind.STRING || type.kind() == Type.Kind.BYTES) {
      return Optional.empty();
    }
    BigInteger limit = BigInteger.TEN.pow(type.precision());
    return firstFault(
        column,
        row ->
            offsets[row + 1] - offsets[row] == WideDecimals.BYTES
                && WideDecimals.get(column, row).abs().compareTo(limit) < 0,
        "a value that is no " + type);
  }

  /** Checks the rows as one text, in which each must begin where a character does. */
  private static boolean isAllUtf8(BytesColumn column) {
    byte[] data = column.data();
    int[] offsets = column.offsets();
    int end = offsets[column.size()];
    boolean cutsCharacter = false;
    for (int row = 0; row < column.size(); row++) {
      cutsCharacter |= offsets[row] < end && (data[offsets[row]] & 0xC0) == 0x80;
    }
    return !cutsCharacter && Utf8.isWellFormed(data, offsets[0], end - offsets[0]);
  }

  private static Optional<String> faultInside(BytesColumn column, Type type) {
    Parts parts = Parts.of(column, type);
    for (int part = 0; part < type.parts().size(); part++) {
      if (fault(parts.columns().get(part), type.part(part)).isPresent()) {
        return Optional.of("has a value with a part that is no " + type.part(part));
      }
    }
    BytesColumn canonical = parts.join(type);
    return firstFault(
        column, row -> column.compare(row, canonical, row) == 0, "a malformed " + type);
  }

  private static Optional<String> firstOutside(
      LongColumn column, long least, long most, String what) {
    long[] values = column.values();
    for (int row = 0; row < column.size(); row++) {
      if ((values[row] < least || values[row] > most) && !column.isNull(row)) {
        return found(what, row);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> firstTooFine(LongColumn column, Type type) {
    long[] values = column.values();
    long step = Micros.step(type);
    for (int row = 0; step > 1 && row < column.size(); row++) {
      if (values[row] % step != 0 && !column.isNull(row)) {
        return found("a time with more digits than a " + type, row);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> firstFault(Column column, IntPredicate isSound, String what) {
    for (int row = 0; row < column.size(); row++) {
      if (!column.isNull(row) && !isSound.test(row)) {
        return found(what, row);
      }
    }
    return Optional.empty();
  }

  private static Optional<String> found(String what, int row) {
    return Optional.of("has %s in row %d".formatted(what, row + 1));
  }
}
