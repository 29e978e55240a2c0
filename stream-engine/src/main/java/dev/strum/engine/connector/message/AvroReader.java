package dev.strum.engine.connector.message;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.LocalDate;
import java.time.LocalTime;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.apache.avro.AvroRuntimeException;
import org.apache.avro.LogicalTypes;
import org.apache.avro.Schema;
import org.apache.avro.io.BinaryDecoder;
import org.apache.avro.io.DecoderFactory;
import org.jspecify.annotations.Nullable;

/**
 * Reads one payload of Avro, as {@link Fitting} takes it. Unlike Avro's own reader, it believes no
 * length that the payload has no room for, so a stray message cannot fill the heap.
 */
final class AvroReader {
  private static final int MAX_DEPTH = 100;

  private final BinaryDecoder decoder;

  /** No value is worth reading that takes no byte, so there are never more than this. */
  private long roomForItems;

  private long roomForBytes;

  private AvroReader(byte[] payload, int from) {
    decoder = DecoderFactory.get().binaryDecoder(payload, from, payload.length - from, null);
    roomForItems = payload.length;
    roomForBytes = payload.length;
  }

  static @Nullable Object read(Schema schema, byte[] payload, int from) throws IOException {
    AvroReader reader = new AvroReader(payload, from);
    try {
      Object value = reader.read(schema, 0);
      if (reader.decoder.isEnd()) {
        return value;
      }
    } catch (IOException
        | AvroRuntimeException
        | IndexOutOfBoundsException
        | UnsupportedOperationException
        | ArithmeticException
        | NumberFormatException
        | DateTimeException e) {
      // Bytes that mean nothing fail in many ways, none of which says more than this.
    }
    throw new IOException("it is not Avro of the schema " + schema.getName());
  }

  private @Nullable Object read(Schema schema, int depth) throws IOException {
    if (depth > MAX_DEPTH) {
      throw new IOException();
    }
    return switch (schema.getType()) {
      case NULL -> null;
      case BOOLEAN -> decoder.readBoolean();
      case INT -> count(decoder.readInt(), schema);
      case LONG -> count(decoder.readLong(), schema);
      case FLOAT -> decoder.readFloat();
      case DOUBLE -> decoder.readDouble();
      case STRING, BYTES -> bytes(decoder.readLong(), schema);
      case FIXED -> bytes(schema.getFixedSize(), schema);
      case ENUM -> schema.getEnumSymbols().get(decoder.readEnum());
      case UNION -> read(schema.getTypes().get(decoder.readIndex()), depth + 1);
      case ARRAY -> array(schema.getElementType(), depth + 1);
      case MAP -> map(schema.getValueType(), depth + 1);
      case RECORD -> record(schema, depth + 1);
    };
  }

  private static Object count(long count, Schema schema) {
    ChronoUnit unit = AvroSchemas.unitOf(schema).orElse(null);
    if (unit == null) {
      return count;
    }
    return switch (AvroSchemas.kindOfTime(schema)) {
      case DATE -> LocalDate.ofEpochDay(count);
      case TIME -> LocalTime.ofNanoOfDay(Duration.of(count, unit).toNanos());
      default -> Instant.EPOCH.plus(count, unit);
    };
  }

  private Object bytes(long length, Schema schema) throws IOException {
    byte[] bytes = take(length);
    return schema.getLogicalType() instanceof LogicalTypes.Decimal decimal
        ? new BigDecimal(new BigInteger(bytes), decimal.getScale())
        : ByteBuffer.wrap(bytes);
  }

  private List<@Nullable Object> array(Schema element, int depth) throws IOException {
    List<@Nullable Object> items = new ArrayList<>();
    for (long block = decoder.readArrayStart(); block > 0; block = decoder.arrayNext()) {
      roomForItems = without(block, roomForItems);
      for (long left = block; left > 0; left--) {
        items.add(read(element, depth));
      }
    }
    return items;
  }

  private Map<String, @Nullable Object> map(Schema value, int depth) throws IOException {
    Map<String, @Nullable Object> entries = new HashMap<>();
    for (long block = decoder.readMapStart(); block > 0; block = decoder.mapNext()) {
      for (long left = block; left > 0; left--) {
        entries.put(new String(take(decoder.readLong()), UTF_8), read(value, depth));
      }
    }
    return entries;
  }

  private Map<String, @Nullable Object> record(Schema schema, int depth) throws IOException {
    Map<String, @Nullable Object> fields = new LinkedHashMap<>();
    for (Schema.Field field : schema.getFields()) {
      fields.put(field.name(), read(field.schema(), depth));
    }
    return fields;
  }

  private byte[] take(long length) throws IOException {
    roomForBytes = without(length, roomForBytes);
    byte[] bytes = new byte[(int) length];
    decoder.readFixed(bytes);
    return bytes;
  }

  private static long without(long size, long room) throws IOException {
    if (size < 0 || size > room) {
      throw new IOException();
    }
    return room - size;
  }
}
