package dev.strum.columns.expression;

import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Compiles the pattern in a row's second argument, unless the row before had the same one. */
final class Latest<T> {
  private final Function<Row, T> compiler;
  private @Nullable Row source;
  private @Nullable T compiled;

  Latest(Function<Row, T> compiler) {
    this.compiler = compiler;
  }

  T get(Row row) {
    if (compiled == null || source == null || !samePattern(row, source)) {
      compiled = compiler.apply(row);
      source = row;
    }
    return compiled;
  }

  private static boolean samePattern(Row row, Row other) {
    return row.operands()
            .column(1)
            .compare(row.position(), other.operands().column(1), other.position())
        == 0;
  }
}
