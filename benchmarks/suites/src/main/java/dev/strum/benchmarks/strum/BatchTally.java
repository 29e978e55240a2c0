package dev.strum.benchmarks.strum;

import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Tally;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.RowKind;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.WideDecimals;
import dev.strum.engine.task.Sink;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntPredicate;

/** Reads every column of every row into a checksum, on one thread. */
public final class BatchTally implements Sink {
  private final IntPredicate isDecimal;
  private final boolean endsWithKinds;
  private long[] exact = new long[0];
  private double[] approximate = new double[0];
  private Checksum checksum = Checksum.EMPTY;

  public BatchTally() {
    this(new Schema(List.of()));
  }

  /** Folds an updating result. The unscaled value of a DECIMAL must fit in a long. */
  public BatchTally(Schema schema) {
    isDecimal = i -> i < schema.size() && schema.field(i).type().kind() == Type.Kind.DECIMAL;
    endsWithKinds = RowKind.endsWithKinds(schema);
  }

  @Override
  public void write(Batch batch) {
    int size = batch.size();
    if (exact.length < size) {
      exact = new long[2 * size];
      approximate = new double[2 * size];
    }
    Arrays.fill(exact, 0, size, 0);
    Arrays.fill(approximate, 0, size, 0);
    int width = batch.columns().size() - (endsWithKinds ? 1 : 0);
    for (int i = 0; i < width; i++) {
      Column column = batch.column(i);
      if (column instanceof DoubleColumn doubles) {
        fold(doubles);
      } else if (column instanceof LongColumn longs) {
        fold(longs);
      } else if (isDecimal.test(i)) {
        foldDecimals((BytesColumn) column);
      } else {
        fold((BytesColumn) column);
      }
    }
    // A tally that outlived the batch could share a cache line with another sink's.
    Tally tally = new Tally();
    if (endsWithKinds) {
      BytesColumn kinds = (BytesColumn) batch.column(width);
      for (int row = 0; row < size; row++) {
        tally.add(exact[row], approximate[row], kinds.data()[kinds.offsets()[row]] == '-' ? -1 : 1);
      }
    } else {
      for (int row = 0; row < size; row++) {
        tally.add(exact[row], approximate[row]);
      }
    }
    checksum = checksum.plus(tally.checksum());
  }

  public Checksum checksum() {
    return checksum;
  }

  private void fold(DoubleColumn column) {
    double[] values = column.values();
    for (int row = 0; row < column.size(); row++) {
      approximate[row] =
          Tally.foldApproximate(approximate[row], column.isNull(row) ? Tally.NULL : values[row]);
    }
  }

  private void fold(LongColumn column) {
    long[] values = column.values();
    for (int row = 0; row < column.size(); row++) {
      exact[row] = Tally.foldExact(exact[row], column.isNull(row) ? -1 : values[row]);
    }
  }

  private void foldDecimals(BytesColumn column) {
    for (int row = 0; row < column.size(); row++) {
      exact[row] =
          Tally.foldExact(exact[row], column.isNull(row) ? -1 : WideDecimals.lowWord(column, row));
    }
  }

  private void fold(BytesColumn column) {
    int[] offsets = column.offsets();
    for (int row = 0; row < column.size(); row++) {
      exact[row] =
          column.isNull(row)
              ? Tally.foldExact(exact[row], -1)
              : Tally.foldText(exact[row], column.data(), offsets[row], offsets[row + 1]);
    }
  }
}
