package dev.strum.engine.session.show;

import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.engine.plan.Plan;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Builds an answer with a row for each item, a column at a time. */
final class Rows<T> {
  private final List<T> items;
  private final List<Schema.Field> fields = new ArrayList<>();
  private final List<List<@Nullable Object>> rows = new ArrayList<>();

  Rows(List<T> items) {
    this.items = items;
    items.forEach(item -> rows.add(new ArrayList<>()));
  }

  /** Adds a column of values as {@link dev.strum.columns.Values} represents them. */
  Rows<T> with(String name, Type type, Function<T, @Nullable Object> value) {
    fields.add(new Schema.Field(name, type));
    for (int row = 0; row < items.size(); row++) {
      rows.get(row).add(value.apply(items.get(row)));
    }
    return this;
  }

  Plan.Constant build() {
    return new Plan.Constant(new Schema(fields), rows);
  }
}
