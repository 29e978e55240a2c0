package dev.strum.engine.stream;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer.Delivery;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.TreeMap;
import java.util.stream.IntStream;

/** A stream of (sensor, ts, id) whose watermark lags by five seconds, and rows for it. */
final class Readings {
  static final long SECOND = 1_000_000;
  static final long DELAY = 5 * SECOND;
  static final Schema STORED =
      Schema.of(
          new Field("sensor", Type.STRING),
          new Field("ts", Type.timestamp(6)),
          new Field("id", Type.BIGINT));

  record Row(String sensor, Long micros, long id) {}

  private Readings() {}

  static Row row(long seconds, long id) {
    return new Row("a", seconds * SECOND, id);
  }

  /** Takes options as keys and values in turn. */
  static Table declare(String name, String... options) {
    return declare(name, STORED, "ts", DELAY, options(options));
  }

  static Table declare(
      String name, Schema stored, String time, long delayMicros, Map<String, String> options) {
    List<Field> fields = new ArrayList<>(stored.fields());
    fields.addAll(Table.HIDDEN.fields());
    Schema schema = new Schema(fields);
    return new Table(
        name,
        stored,
        List.of(),
        schema,
        IntStream.range(0, fields.size())
            .<Expression>mapToObj(i -> new Expression.Reference(i, fields.get(i).type()))
            .toList(),
        Optional.ofNullable(time)
            .map(column -> new Table.EventTime(schema.names().indexOf(column), delayMicros)),
        options,
        OptionalLong.of(0));
  }

  /** The same stream with other stored columns, or more options. */
  static Table change(Table stream, Schema stored, String... options) {
    Map<String, String> all = new TreeMap<>(stream.options());
    all.putAll(options(options));
    Table changed = declare(stream.name(), stored, "ts", DELAY, all);
    return new Table(
        changed.name(),
        stored,
        List.of(),
        changed.schema(),
        changed.definitions(),
        changed.eventTime(),
        all,
        stream.streamId());
  }

  static Plan.Scan scan(Table stream, String... columns) {
    return new Plan.Scan(
        stream, Arrays.stream(columns).map(stream.schema().names()::indexOf).toList());
  }

  static Batch batch(List<Row> rows) {
    return Values.toBatch(
        STORED.types(),
        rows.stream()
            .map(
                row ->
                    Arrays.<Object>asList(
                        row.sensor,
                        row.micros == null ? null : Values.toDateTime(row.micros),
                        row.id))
            .toList());
  }

  static Batch batch(Row... rows) {
    return batch(List.of(rows));
  }

  static Delivery delivery(long number, List<Row> rows) {
    return new Delivery(number, batch(rows), List.of());
  }

  static Delivery delivery(long number, Row... rows) {
    return delivery(number, List.of(rows));
  }

  private static Map<String, String> options(String... pairs) {
    Map<String, String> options = new TreeMap<>();
    for (int i = 0; i < pairs.length; i += 2) {
      options.put(pairs[i], pairs[i + 1]);
    }
    return options;
  }
}
