package dev.strum.columns;

import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Nested values taken apart into plain columns, one for each of their type's {@link Type#parts}.
 * Those have an <i>entry</i> for each element of an ARRAY, each key of a MAP, or each ROW.
 *
 * @param starts value {@code i} has the entries from {@code starts[i]} up to {@code starts[i + 1]}
 * @param nulls which values are NULL, as in a {@link Column}
 */
@SuppressWarnings("ArrayRecordComponent") // Never compared.
public record Parts(List<Column> columns, int[] starts, boolean @Nullable [] nulls) {
  public static Parts of(BytesColumn values, Type type) {
    ColumnBuilder[] builders = new ColumnBuilder[type.parts().size()];
    Arrays.setAll(builders, part -> ColumnBuilder.of(type.part(part), values.size()));
    int[] starts = new int[values.size() + 1];
    Items items = new Items();
    for (int row = 0; row < values.size(); row++) {
      items.of(values, row);
      for (int index = 0; index < items.count(); ) {
        for (ColumnBuilder builder : builders) {
          items.appendTo(builder, index++);
        }
      }
      starts[row + 1] = builders[0].size();
    }
    return new Parts(
        Arrays.stream(builders).map(ColumnBuilder::build).toList(), starts, values.nulls());
  }

  /** How many values there are. */
  public int size() {
    return starts.length - 1;
  }

  public int entryCount() {
    return starts[size()];
  }

  /** The values put together. */
  public BytesColumn join(Type type) {
    Column[] sources = columns.toArray(Column[]::new);
    Type[] types = type.partTypes().toArray(Type[]::new);
    NestedBuilder values = new NestedBuilder(size());
    for (int row = 0; row < size(); row++) {
      for (int entry = starts[row]; entry < starts[row + 1]; entry++) {
        for (int part = 0; part < sources.length; part++) {
          values.add(sources[part], types[part], entry);
        }
      }
      if (nulls != null && nulls[row]) {
        values.endNull();
      } else if (type.isMap()) {
        values.endMap();
      } else {
        values.end();
      }
    }
    return values.build();
  }
}
