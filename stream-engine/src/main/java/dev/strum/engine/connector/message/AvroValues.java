package dev.strum.engine.connector.message;

import dev.strum.columns.Blob;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import java.math.BigDecimal;
import java.nio.ByteBuffer;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import org.apache.avro.Conversions;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.generic.GenericData;
import org.apache.avro.generic.GenericRecord;
import org.apache.avro.generic.GenericRecordBuilder;
import org.jspecify.annotations.Nullable;

/** Makes what Avro's writer takes of what {@link Values} gives. */
final class AvroValues {
  private AvroValues() {}

  /** Whether a schema holds the values of a type, and has a field for each of a ROW's. */
  static boolean holds(Schema schema, Type type) {
    boolean isDecimal = schema.getLogicalType() instanceof LogicalTypes.Decimal;
    if (AvroSchemas.unitOf(schema).isPresent()) {
      return type.kind() == AvroSchemas.kindOfTime(schema);
    }
    return switch (schema.getType()) {
      case NULL -> false;
      case UNION -> schema.getTypes().stream().anyMatch(branch -> holds(branch, type));
      case BOOLEAN -> type.kind() == Type.Kind.BOOLEAN;
      case INT -> type.isInteger() && !type.equals(Type.BIGINT);
      case LONG -> type.isInteger();
      case FLOAT -> type.equals(Type.FLOAT);
      case DOUBLE -> type.layout() == Type.Layout.DOUBLE;
      case STRING, ENUM -> type.kind() == Type.Kind.STRING;
      case BYTES, FIXED -> type.kind() == (isDecimal ? Type.Kind.DECIMAL : Type.Kind.BYTES);
      case ARRAY -> type.kind() == Type.Kind.ARRAY && holds(schema.getElementType(), type.part(0));
      case MAP ->
          type.isMap()
              && type.part(0).equals(Type.STRING)
              && holds(schema.getValueType(), type.part(1));
      case RECORD ->
          type.kind() == Type.Kind.ROW
              && type.parts().stream().allMatch(column -> hasField(schema, column));
    };
  }

  static boolean hasField(Schema record, Field column) {
    return fieldOf(record, column)
        .filter(field -> holds(field.schema(), column.type()))
        .isPresent();
  }

  static GenericRecord record(List<?> values, List<Field> columns, Schema schema) {
    GenericRecordBuilder record = new GenericRecordBuilder(schema);
    for (int column = 0; column < columns.size(); column++) {
      Schema.Field field = fieldOf(schema, columns.get(column)).orElseThrow();
      record.set(field, of(values.get(column), columns.get(column).type(), field.schema()));
    }
    return record.build();
  }

  private static Optional<Schema.Field> fieldOf(Schema record, Field column) {
    return Fitting.match(column, record.getFields(), Schema.Field::name);
  }

  private static @Nullable Object of(@Nullable Object value, Type type, Schema schema) {
    if (value == null) {
      if (!schema.isNullable()) {
        throw Fitting.Misfit.of("NULL", schema);
      }
      return null;
    }
    return switch (schema.getType()) {
      case UNION ->
          of(
              value,
              type,
              schema.getTypes().stream()
                  .filter(branch -> holds(branch, type))
                  .findFirst()
                  .orElseThrow());
      case INT -> (int) count(value, schema);
      case LONG -> count(value, schema);
      case FLOAT -> ((Double) value).floatValue();
      case ENUM -> new GenericData.EnumSymbol(schema, value);
      case BYTES ->
          value instanceof Blob blob
              ? ByteBuffer.wrap(blob.bytes())
              : new Conversions.DecimalConversion()
                  .toBytes((BigDecimal) value, schema, schema.getLogicalType());
      case FIXED ->
          value instanceof Blob blob
              ? fixed(blob.bytes(), schema)
              : new Conversions.DecimalConversion()
                  .toFixed((BigDecimal) value, schema, schema.getLogicalType());
      case ARRAY -> array((List<?>) value, type.part(0), schema.getElementType());
      case MAP -> map((List<?>) value, type.part(1), schema.getValueType());
      case RECORD -> record((List<?>) value, type.parts(), schema);
      case NULL, BOOLEAN, DOUBLE, STRING -> value;
    };
  }

  private static Object fixed(byte[] bytes, Schema schema) {
    if (bytes.length != schema.getFixedSize()) {
      throw Fitting.Misfit.of(new Blob(bytes), schema.getName());
    }
    return new GenericData.Fixed(schema, bytes);
  }

  private static long count(Object value, Schema schema) {
    if (value instanceof Long number) {
      return number;
    }
    if (value instanceof LocalDate date) {
      return date.toEpochDay();
    }
    TimeUnit unit = TimeUnit.of(AvroSchemas.unitOf(schema).orElseThrow());
    long micros =
        value instanceof LocalTime time
            ? Values.toMicros(time)
            : Values.toMicros((LocalDateTime) value);
    return unit == TimeUnit.MILLISECONDS
        ? Math.floorDiv(micros, 1000)
        : unit.convert(micros, TimeUnit.MICROSECONDS);
  }

  private static List<@Nullable Object> array(List<?> items, Type type, Schema schema) {
    List<@Nullable Object> array = new ArrayList<>();
    items.forEach(item -> array.add(of(item, type, schema)));
    return array;
  }

  private static Map<String, @Nullable Object> map(List<?> entries, Type type, Schema schema) {
    Map<String, @Nullable Object> map = new LinkedHashMap<>();
    for (Object each : entries) {
      List<?> entry = (List<?>) each;
      map.put(String.valueOf(entry.get(0)), of(entry.get(1), type, schema));
    }
    return map;
  }
}
