package dev.strum.engine.connector;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Evaluator;
import dev.strum.columns.expression.Expressions;
import dev.strum.engine.plan.Table;
import it.unimi.dsi.fastutil.ints.IntArrayList;
import java.util.ArrayList;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;

/**
 * Computes a table's columns from its stored ones, on one thread. A row is bad if that fails, or if
 * it has NULL for its event time or for a column that is NOT NULL.
 */
public final class ComputedColumns {
  private final Table table;
  private final List<Evaluator> definitions;

  public ComputedColumns(Table table) {
    this.table = table;
    definitions = table.definitions().stream().map(Expressions::evaluator).toList();
  }

  /**
   * The whole schema of the good rows.
   *
   * @param stored what the table's definitions are over
   * @param reject is given each bad row's position, in order, and what is wrong with it
   */
  public Batch computeGoodRows(Batch stored, BiConsumer<Integer, String> reject) {
    try {
      return compute(stored);
    } catch (UserException e) {
      IntArrayList good = new IntArrayList();
      sift(stored, 0, stored.size(), good, reject);
      return good.isEmpty()
          ? Values.toBatch(table.schema().types(), List.of())
          : compute(stored.gather(good.elements(), good.size()));
    }
  }

  /** An evaluator fails for a batch as a whole, so the rows at fault are found by halving. */
  private void sift(
      Batch stored, int from, int to, IntArrayList good, BiConsumer<Integer, String> reject) {
    int[] rows = IntStream.range(from, to).toArray();
    try {
      compute(stored.gather(rows, rows.length));
      good.addElements(good.size(), rows);
    } catch (UserException e) {
      if (rows.length == 1) {
        reject.accept(from, String.valueOf(e.getMessage()));
      } else if (rows.length > 1) {
        int middle = (from + to) >>> 1;
        sift(stored, from, middle, good, reject);
        sift(stored, middle, to, good, reject);
      }
    }
  }

  private Batch compute(Batch stored) {
    for (int column : table.notNull()) {
      if (stored.column(column).hasNull()) {
        throw fault(table.stored(), column, "it is declared NOT NULL, and has no value");
      }
    }
    List<Column> columns = new ArrayList<>();
    for (Evaluator definition : definitions) {
      try {
        columns.add(definition.evaluate(stored));
      } catch (UserException e) {
        throw fault(table.schema(), columns.size(), String.valueOf(e.getMessage()));
      }
    }
    table.eventTime().ifPresent(time -> requireTimes(columns.get(time.column()), time.column()));
    return new Batch(columns, stored.size());
  }

  private void requireTimes(Column times, int column) {
    if (times.hasNull()) {
      throw fault(table.schema(), column, "the event time is NULL");
    }
  }

  private static UserException fault(Schema schema, int column, String cause) {
    return new UserException(
        UserException.Category.BAD_ROW, "column " + schema.field(column).name() + ": " + cause);
  }
}
