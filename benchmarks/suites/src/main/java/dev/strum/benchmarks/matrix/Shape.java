package dev.strum.benchmarks.matrix;

import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.Names;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.DoubleColumnBuilder;
import dev.strum.columns.LongColumn;
import dev.strum.columns.LongColumnBuilder;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.LongStream;

/** What rows look like. Each begins with a device, a time and a temperature. */
@SuppressWarnings("ImmutableEnumChecker") // A schema is immutable.
public enum Shape {
  NARROW("d", 1, 0, 1),
  LONG_KEYS(
      "urn:plant:north-works:hall-7:line-12:cell-3:spindle-bearing:outer-race:probe:", 1, 0, 2),
  WIDE("d", 97, 0, 20),
  SPARSE("d", 97, 0.95, 10);

  private static final List<String> STATES = List.of("running", "idle", "warming-up", "stopped");

  /** How many narrow rows one of these is worth. */
  final int weight;

  final Schema schema;
  private final String keyPrefix;
  private final double nullShare;

  Shape(String keyPrefix, int furtherColumns, double nullShare, int weight) {
    this.keyPrefix = keyPrefix;
    this.nullShare = nullShare;
    this.weight = weight;
    List<Schema.Field> fields = new ArrayList<>();
    fields.add(new Schema.Field("device", Type.STRING));
    fields.add(new Schema.Field("ts", Type.timestamp(3)));
    fields.add(new Schema.Field("temp", Type.DOUBLE));
    for (int i = 0; i < furtherColumns; i++) {
      fields.add(new Schema.Field("field" + i, typeOf(i)));
    }
    schema = new Schema(fields);
  }

  /** As CREATE declares them, without an event time. */
  static String columns(Schema schema) {
    return schema.fields().stream()
        .map(field -> field.name() + " " + field.type())
        .collect(Collectors.joining(", "));
  }

  String timedColumns() {
    return columns(schema) + ", WATERMARK FOR ts AS ts";
  }

  /** Rows a millisecond apart, so that no answer depends on how ties break. */
  Batch batch(int first, int size, int devices) {
    SplittableRandom random = new SplittableRandom(first);
    long startMicros = 1000 * (Input.START_MILLIS + first);
    BytesColumnBuilder keys = new BytesColumnBuilder(size);
    random.ints(size, 0, devices).forEach(device -> keys.append(keyPrefix + device));
    List<Column> columns = new ArrayList<>();
    columns.add(keys.build());
    columns.add(
        LongColumn.of(LongStream.range(0, size).map(i -> startMicros + 1000 * i).toArray()));
    columns.add(column(Type.DOUBLE, size, 0, random));
    for (Type type : schema.types().subList(columns.size(), schema.size())) {
      columns.add(column(type, size, nullShare, random));
    }
    return new Batch(columns, size, startMicros - 1000);
  }

  private static Type typeOf(int furtherColumn) {
    return switch (furtherColumn % 4) {
      case 1 -> Type.INT;
      case 3 -> Type.STRING;
      default -> Type.DOUBLE;
    };
  }

  private static Column column(Type type, int size, double nullShare, SplittableRandom random) {
    ColumnBuilder column = ColumnBuilder.of(type, size);
    for (int row = 0; row < size; row++) {
      int number = random.nextInt(10_000);
      if (random.nextDouble() < nullShare) {
        column.appendNull();
      } else if (column instanceof DoubleColumnBuilder doubles) {
        doubles.append(number / 100.0);
      } else if (column instanceof LongColumnBuilder longs) {
        longs.append(number);
      } else {
        ((BytesColumnBuilder) column).append(STATES.get(number % STATES.size()));
      }
    }
    return column.build();
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
