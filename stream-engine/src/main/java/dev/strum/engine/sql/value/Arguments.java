package dev.strum.engine.sql.value;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.List;
import java.util.function.IntFunction;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;

/**
 * The bound arguments of one call. Each accessor gives an argument in the type it names, or refuses
 * it at its place.
 */
public record Arguments(
    String function, SqlNode call, List<SqlNode> nodes, List<Expression> values) {
  public int count() {
    return values.size();
  }

  public void checkCount(int least, int most) {
    if (count() < least || count() > most) {
      String wanted =
          most == least
              ? "" + least
              : most == Integer.MAX_VALUE ? least + " or more" : least + " to " + most;
      throw Refusal.invalid(
          call,
          function
              + " takes "
              + wanted
              + (most == 1 ? " argument" : " arguments")
              + ", not "
              + count());
    }
  }

  public Expression get(int index) {
    return values.get(index);
  }

  /** Two of these arguments, as those of another call. */
  public Arguments pair(int first, int second) {
    return new Arguments(
        function,
        call,
        List.of(nodes.get(first), nodes.get(second)),
        List.of(get(first), get(second)));
  }

  public List<Expression> all(IntFunction<Expression> accessor) {
    return IntStream.range(0, count()).mapToObj(accessor).toList();
  }

  /** All arguments, in their common type. */
  public List<Expression> alike() {
    Type type = Conversions.commonType(values, nodes, function);
    return all(index -> as(index, type));
  }

  /**
   * As {@link #alike}, for a comparison. A decimal literal beside a FLOAT is read as a FLOAT, so
   * that 20.1 in a query equals 20.1 in a file.
   */
  public List<Expression> comparable() {
    boolean areFloats =
        values.stream().anyMatch(value -> value.type().equals(Type.FLOAT))
            && values.stream()
                .allMatch(
                    value ->
                        value.type().equals(Type.FLOAT)
                            || (value.references().isEmpty()
                                && value.type().kind() == Type.Kind.DECIMAL)
                            || value.type().isInteger());
    return areFloats ? all(index -> as(index, Type.FLOAT)) : alike();
  }

  /** A call of a function that takes and gives the arguments' common type. */
  public Expression callOnAlike(ScalarFunction called) {
    List<Expression> alike = alike();
    return alike.size() == 1
        ? alike.get(0)
        : new Expression.Call(called, alike, alike.get(0).type());
  }

  /** An argument in a type that is known to suit it. */
  public Expression as(int index, Type type) {
    return Conversions.convert(get(index), type, nodes.get(index));
  }

  public Expression truth(int index) {
    return accept(index, type(index).equals(Type.BOOLEAN), Type.BOOLEAN, "a BOOLEAN");
  }

  public Expression text(int index) {
    return accept(index, type(index).equals(Type.STRING), Type.STRING, "a STRING");
  }

  public Expression bytes(int index) {
    return accept(index, type(index).equals(Type.BYTES), Type.BYTES, "BYTES");
  }

  public Expression textOrBytes(int index) {
    return type(index).equals(Type.BYTES) ? get(index) : text(index);
  }

  public Expression array(int index) {
    Type ofNull = Type.array(Type.OF_BARE_NULL);
    return accept(index, type(index).kind() == Type.Kind.ARRAY, ofNull, "an ARRAY");
  }

  public Expression map(int index) {
    Type ofNull = Type.map(Type.OF_BARE_NULL, Type.OF_BARE_NULL);
    return accept(index, type(index).isMap(), ofNull, "a MAP");
  }

  public Expression number(int index) {
    return accept(index, NumberTypes.isNumber(type(index)), Type.INT, "a number");
  }

  public Expression integer(int index) {
    return accept(index, type(index).isInteger(), Type.INT, "an integer");
  }

  /** Any number, as a DOUBLE. */
  public Expression real(int index) {
    return Conversions.convert(number(index), Type.DOUBLE, nodes.get(index));
  }

  /** A TIMESTAMP, a DATE or a TIME. A text literal is read as a TIMESTAMP. */
  public Expression time(int index) {
    Type timestamp = Type.timestamp(Type.MAX_TIMESTAMP_PRECISION);
    return Conversions.isText(get(index))
        ? as(index, timestamp)
        : accept(index, Conversions.isTemporal(type(index)), timestamp, "a TIMESTAMP or a DATE");
  }

  /**
   * A {@link #time}, as a wall clock shows it: a DATE as its midnight, and an instant in the
   * session's zone.
   */
  public Expression timestamp(int index) {
    Expression time = time(index);
    return Conversions.convert(time, Type.timestamp(time.type().precision()), nodes.get(index));
  }

  /**
   * A text that is a pattern or a zone. A literal one is refused here if {@code trial} of it fails.
   */
  public Expression tried(int index, UnaryOperator<Expression> trial) {
    Expression text = text(index);
    Literals.fold(trial.apply(text), nodes.get(index));
    return text;
  }

  public Refusal refuse(int index, String wanted) {
    return Refusal.invalid(nodes.get(index), function + " needs " + wanted);
  }

  private Type type(int index) {
    return get(index).type();
  }

  private Expression accept(int index, boolean fits, Type typeOfNull, String wanted) {
    if (get(index).equals(Conversions.NULL)) {
      return as(index, typeOfNull);
    }
    if (!fits) {
      throw refuse(index, wanted + " here, and this is " + type(index));
    }
    return get(index);
  }
}
