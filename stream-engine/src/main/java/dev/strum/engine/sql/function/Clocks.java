package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Instants;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlNode;

/** The functions that ask what time it is. */
public final class Clocks {
  public static final Expression PROCTIME = call(ScalarFunction.PROCTIME, Instants.CLOCK);

  private static final Expression NOW = call(ScalarFunction.NOW, Instants.CLOCK);

  private Clocks() {}

  static void define(Functions functions) {
    functions.add("PROCTIME", 0, 0, given -> PROCTIME);
    functions.add("NOW", 0, 0, given -> NOW);
    functions.add("CURRENT_ROW_TIMESTAMP", 0, 0, given -> NOW);
    for (String word : List.of("CURRENT_TIMESTAMP", "LOCALTIMESTAMP")) {
      functions.add(
          word, 0, 1, given -> withPrecision(named(word, given.call()).orElseThrow(), given));
    }
    for (String word : List.of("CURRENT_DATE", "CURRENT_TIME", "LOCALTIME")) {
      functions.add(word, 0, 0, given -> named(word, given.call()).orElseThrow());
    }
    functions.add("CURRENT_WATERMARK", 1, 1, Clocks::watermark);
  }

  /** What one of the words that need no parentheses stands for. */
  public static Optional<Expression> named(SqlIdentifier name) {
    return name.isSimple() && !name.isComponentQuoted(0)
        ? named(name.getSimple().toUpperCase(Locale.ROOT), name)
        : Optional.empty();
  }

  static Expression now() {
    return NOW;
  }

  private static Optional<Expression> named(String word, SqlNode node) {
    return switch (word) {
      case "CURRENT_TIMESTAMP" -> Optional.of(NOW);
      case "LOCALTIMESTAMP" -> Optional.of(Conversions.convert(NOW, NOW.type().shownIn(""), node));
      case "CURRENT_DATE" -> Optional.of(Conversions.convert(NOW, Type.DATE, node));
      case "CURRENT_TIME", "LOCALTIME" ->
          Optional.of(Conversions.convert(NOW, Type.timeOfDay(0), node));
      default -> Optional.empty();
    };
  }

  private static Expression withPrecision(Expression now, Arguments given) {
    if (given.count() == 0) {
      return now;
    }
    if (given.get(0) instanceof Expression.Literal literal
        && literal.value() instanceof Long digits
        && digits >= 0) {
      int precision = (int) Math.min(digits, Type.MAX_TIMESTAMP_PRECISION);
      return Instants.relabel(now, Type.timestamp(precision).shownIn(now.type().zone()));
    }
    throw given.refuse(0, "a count of digits here");
  }

  private static Expression watermark(Arguments given) {
    if (!(given.get(0) instanceof Expression.Reference time)
        || time.type().kind() != Type.Kind.TIMESTAMP) {
      throw given.refuse(0, "the column of an event time here");
    }
    return call(ScalarFunction.CURRENT_WATERMARK, time.type(), time);
  }
}
