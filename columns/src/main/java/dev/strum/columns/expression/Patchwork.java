package dev.strum.columns.expression;

import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import org.jspecify.annotations.Nullable;

/** A column put together from pieces that each cover some rows of a batch. Later pieces win. */
abstract class Patchwork {
  private final int size;
  private boolean @Nullable [] nulls;

  private Patchwork(int size) {
    this.size = size;
  }

  static Patchwork of(Type type, int size) {
    return switch (type.layout()) {
      case LONG -> new Longs(size);
      case DOUBLE -> new Doubles(size);
      case BYTES -> new Bytes(size);
    };
  }

  /** Sets {@code rows} to the values of {@code piece}, which has one for each. */
  final void put(Rows rows, Column piece) {
    int[] positions = rows.positions();
    putValues(positions, rows.count(), piece);
    if (nulls == null && piece.nulls() != null) {
      nulls = new boolean[size];
    }
    if (nulls != null) {
      for (int i = 0; i < rows.count(); i++) {
        nulls[positions[i]] = piece.isNull(i);
      }
    }
  }

  /** The values of these rows, all of which have been set. */
  abstract Column build(Rows rows);

  abstract void putValues(int[] positions, int count, Column piece);

  final boolean @Nullable [] nulls() {
    return nulls;
  }

  private static final class Longs extends Patchwork {
    private final long[] values;

    Longs(int size) {
      super(size);
      values = new long[size];
    }

    @Override
    void putValues(int[] positions, int count, Column piece) {
      long[] source = ((LongColumn) piece).values();
      for (int i = 0; i < count; i++) {
        values[positions[i]] = source[i];
      }
    }

    @Override
    Column build(Rows rows) {
      return rows.of(new LongColumn(values, values.length, nulls()));
    }
  }

  private static final class Doubles extends Patchwork {
    private final double[] values;

    Doubles(int size) {
      super(size);
      values = new double[size];
    }

    @Override
    void putValues(int[] positions, int count, Column piece) {
      double[] source = ((DoubleColumn) piece).values();
      for (int i = 0; i < count; i++) {
        values[positions[i]] = source[i];
      }
    }

    @Override
    Column build(Rows rows) {
      return rows.of(new DoubleColumn(values, values.length, nulls()));
    }
  }

  /** Values vary in length, so the pieces are laid end to end and put in order at the last. */
  private static final class Bytes extends Patchwork {
    private final BytesColumnBuilder pieces;
    private final int[] sources;

    Bytes(int size) {
      super(size);
      pieces = new BytesColumnBuilder(size);
      sources = new int[size];
    }

    @Override
    void putValues(int[] positions, int count, Column piece) {
      int start = pieces.size();
      for (int i = 0; i < count; i++) {
        sources[positions[i]] = start + i;
      }
      pieces.append(piece);
    }

    @Override
    Column build(Rows rows) {
      int[] order = new int[rows.count()];
      for (int i = 0; i < order.length; i++) {
        order[i] = sources[rows.positions()[i]];
      }
      return pieces.build().gather(order, order.length);
    }
  }
}
