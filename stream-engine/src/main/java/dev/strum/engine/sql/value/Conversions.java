package dev.strum.engine.sql.value;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.Type.Kind;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/** Which types turn into which: unasked, on INSERT, and by CAST. */
public final class Conversions {
  /** A bare NULL. It takes whatever type its place asks for, and is a STRING if none does. */
  public static final Expression NULL = new Expression.Literal(null, Type.STRING);

  private Conversions() {}

  public static boolean isTime(Type type) {
    return type.kind() == Kind.TIMESTAMP || type.kind() == Kind.DATE;
  }

  /** Whether it is a time, or a time of day. */
  public static boolean isTemporal(Type type) {
    return isTime(type) || type.kind() == Kind.TIME;
  }

  /** A value in a type that is known to suit it. A literal stays a literal. */
  public static Expression convert(Expression value, Type type, SqlNode node) {
    if (value.type().equals(type)) {
      return value;
    }
    if (value.equals(NULL)) {
      return new Expression.Literal(null, type);
    }
    Expression cast = Instants.cast(ScalarFunction.CAST, value, type);
    return value instanceof Expression.Literal ? Literals.evaluate(cast, node) : cast;
  }

  /**
   * The type in which values are compared or mixed. A text literal among times is read as a time.
   *
   * @param nodes where each value stands
   * @param construct what a refusal says that the values meet in
   */
  public static Type commonType(List<Expression> values, List<SqlNode> nodes, String construct) {
    Optional<Type> time =
        values.stream().map(Expression::type).filter(Conversions::isTemporal).findFirst();
    Type common = null;
    for (int i = 0; i < values.size(); i++) {
      Expression value = values.get(i);
      if (value.equals(NULL)) {
        continue;
      }
      Type type = time.isPresent() && isText(value) ? textAs(time.get()) : value.type();
      Optional<Type> wider = common == null ? Optional.of(type) : wider(common, type);
      if (wider.isEmpty()) {
        throw Refusal.invalid(
                nodes.get(i), construct + " cannot mix " + common + " with " + value.type())
            .advise("CAST one of them");
      }
      common = wider.get();
    }
    return common == null ? NULL.type() : common;
  }

  static boolean isText(Expression value) {
    return value instanceof Expression.Literal literal && literal.value() instanceof String;
  }

  /** A value for a table's column. Only a CAST may drop a fraction or change a value's family. */
  public static Expression assign(Expression value, Field column, SqlNode node) {
    Type from = value.type();
    Type to = column.type();
    if (!value.equals(NULL) && !fits(from, to)) {
      throw Refusal.invalid(
              node,
              "the column " + Refusal.quote(column.name()) + " is " + to + ", but is given " + from)
          .advise("CAST the value, or check the order of the columns");
    }
    return convert(value, to, node);
  }

  /** A CAST or a TRY_CAST. It is left to run time, where a CASE may keep it from failing. */
  public static Expression cast(ScalarFunction cast, Expression value, Type to, SqlNode node) {
    Type from = value.type();
    if (from.equals(to) || value.equals(NULL)) {
      return convert(value, to, node);
    }
    if (!casts(from, to)) {
      Refusal refusal =
          Refusal.invalid(node, "there is no " + cast + " from " + from + " to " + to);
      if (Stream.of(from, to)
          .anyMatch(type -> type.kind() == Kind.TIME || type.kind() == Kind.BYTES)) {
        throw refusal;
      }
      throw refusal.advise(
          from.isNested() || to.isNested()
              ? "An ARRAY, a MAP or a ROW is cast part by part, to one of the same shape"
              : isTime(to)
                  ? "TO_TIMESTAMP_LTZ(number, 0) reads seconds since 1970"
                  : "EXTRACT(EPOCH FROM time) gives seconds since 1970");
    }
    return Instants.cast(cast, value, to);
  }

  private static boolean fits(Type from, Type to) {
    if (from.isNested() || to.isNested()) {
      return from.equals(Type.OF_BARE_NULL) || matchInParts(from, to, Conversions::fits);
    }
    return from.equals(Type.OF_BARE_NULL)
        || from.kind() == to.kind()
        || (NumberTypes.isNumber(from)
            && NumberTypes.isNumber(to)
            && (from.isInteger() || !to.isInteger()))
        || (from.kind() == Kind.DATE && isTime(to))
        || (from.kind() == Kind.STRING && isTemporal(to));
  }

  private static boolean casts(Type from, Type to) {
    if (from.kind() == Kind.STRING || to.kind() == Kind.STRING) {
      return true;
    }
    if (from.isNested() || to.isNested()) {
      return matchInParts(from, to, Conversions::casts);
    }
    Set<Kind> kinds = EnumSet.of(from.kind(), to.kind());
    if (kinds.contains(Kind.BYTES) || kinds.contains(Kind.TIME)) {
      return kinds.size() == 1 || kinds.equals(EnumSet.of(Kind.TIME, Kind.TIMESTAMP));
    }
    return isTime(from) == isTime(to);
  }

  /** Whether two types have the same shape, and each pair of their parts passes a test. */
  private static boolean matchInParts(Type one, Type other, BiPredicate<Type, Type> test) {
    return (one.kind() == other.kind() || (one.isMap() && other.kind() == Kind.MAP))
        && one.parts().size() == other.parts().size()
        && IntStream.range(0, one.parts().size())
            .allMatch(i -> test.test(one.part(i), other.part(i)));
  }

  /** The first one's names stand. */
  private static Optional<Type> widerInParts(Type one, Type other) {
    List<Field> parts = new ArrayList<>();
    boolean match =
        matchInParts(
            one,
            other,
            (mine, theirs) ->
                wider(mine, theirs)
                    .map(type -> parts.add(new Field(one.parts().get(parts.size()).name(), type)))
                    .isPresent());
    return match ? Optional.of(new Type(other.kind(), parts)) : Optional.empty();
  }

  private static Type textAs(Type time) {
    if (time.kind() == Kind.TIME) {
      return Type.timeOfDay(Type.MAX_TIMESTAMP_PRECISION);
    }
    return time.kind() == Kind.DATE
        ? time
        : Type.timestamp(Type.MAX_TIMESTAMP_PRECISION).shownIn(time.zone());
  }

  private static Optional<Type> wider(Type one, Type other) {
    if (one.equals(other) || other.equals(Type.OF_BARE_NULL)) {
      return Optional.of(one);
    }
    if (one.equals(Type.OF_BARE_NULL)) {
      return Optional.of(other);
    }
    if (one.isNested() || other.isNested()) {
      return widerInParts(one, other);
    }
    if (one.kind() == Kind.TIME && other.kind() == Kind.TIME) {
      return Optional.of(Type.timeOfDay(Math.max(one.precision(), other.precision())));
    }
    if (isTime(one) && isTime(other)) {
      int precision = Math.max(one.precision(), other.precision());
      return Optional.of(
          one.isInstant() || other.isInstant()
              ? Type.instant(precision)
              : Type.timestamp(precision));
    }
    return NumberTypes.isNumber(one) && NumberTypes.isNumber(other)
        ? Optional.of(NumberTypes.wider(one, other))
        : Optional.empty();
  }
}
