package dev.strum.columns.expression;

import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import org.jspecify.annotations.Nullable;

/** A function that is too rare, or too costly in itself, to earn a loop of its own. */
interface RowFunction extends Kernel {
  /** The result as {@link Values} represents it. */
  @Nullable Object compute(Row row);

  /** Whether the result is NULL without a look at the row's values. */
  default boolean skips(Operands operands, int row) {
    return operands.isNull(row);
  }

  @Override
  default Column apply(Operands operands) {
    Type type = operands.call().type();
    ColumnBuilder results = ColumnBuilder.of(type, operands.size());
    long characters = 0;
    for (int row = 0; row < operands.size(); row++) {
      Object result = skips(operands, row) ? null : compute(new Row(operands, row));
      if (result instanceof String text) {
        characters += text.length();
        TextLimits.checkBatch(characters);
      }
      Values.append(results, type, result);
    }
    return results.build();
  }
}
