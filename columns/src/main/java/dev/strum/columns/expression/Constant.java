package dev.strum.columns.expression;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Values;

/** A literal, as views of one column that is as long as the longest batch so far. */
final class Constant implements Node {
  private final Expression.Literal literal;
  private Column repeated;

  Constant(Expression.Literal literal) {
    this.literal = literal;
    repeated = column(literal);
  }

  /** A column of one row. */
  static Column column(Expression.Literal literal) {
    ColumnBuilder builder = ColumnBuilder.of(literal.type(), 1);
    Values.append(builder, literal.type(), literal.value());
    return builder.build();
  }

  @Override
  public Column evaluate(Batch batch, Rows rows) {
    int size = rows.count();
    if (size > repeated.size()) {
      if (literal.value() instanceof String text) {
        TextLimits.checkBatch((long) text.length() * size);
      }
      repeated = repeated.gather(new int[size], size);
    }
    if (size == repeated.size()) {
      return repeated;
    }
    if (repeated instanceof BytesColumn bytes) {
      return new BytesColumn(bytes.data(), bytes.offsets(), size, bytes.nulls());
    }
    return repeated instanceof LongColumn longs
        ? new LongColumn(longs.values(), size, longs.nulls())
        : new DoubleColumn(((DoubleColumn) repeated).values(), size, repeated.nulls());
  }
}
