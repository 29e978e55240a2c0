package dev.strum.engine.state;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.Type;
import java.util.List;

/** Rows that never change once added, numbered from 0 in the order they came. */
public final class Rows {
  private final List<ColumnBuilder> builders;
  private Batch view;

  public Rows(List<Type> types, int capacity) {
    builders = types.stream().map(type -> ColumnBuilder.of(type, capacity)).toList();
    view = build(0);
  }

  /** Adds a batch's rows. Any columns it has beyond those held here are ignored. */
  public void append(Batch batch) {
    for (int i = 0; i < builders.size(); i++) {
      builders.get(i).append(batch.column(i));
    }
    view = build(size() + batch.size());
  }

  /** Adds the rows at the first {@code count} positions of these columns. */
  public void append(List<Column> columns, int[] positions, int count) {
    if (count == 0) {
      return;
    }
    for (int i = 0; i < builders.size(); i++) {
      builders.get(i).append(columns.get(i), positions, count);
    }
    view = build(size() + count);
  }

  /** All rows so far, at no cost. Later additions leave it as it is. */
  public Batch view() {
    return view;
  }

  public int size() {
    return view.size();
  }

  public long bytes() {
    return view.retainedBytes();
  }

  private Batch build(int size) {
    Column[] columns = new Column[builders.size()];
    for (int i = 0; i < columns.length; i++) {
      columns[i] = builders.get(i).build();
    }
    return new Batch(List.of(columns), size);
  }
}
