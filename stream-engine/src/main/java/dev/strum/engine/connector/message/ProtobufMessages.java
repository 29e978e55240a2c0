package dev.strum.engine.connector.message;

import com.google.common.primitives.Longs;
import com.google.common.primitives.UnsignedLong;
import com.google.protobuf.ByteString;
import com.google.protobuf.Descriptors.Descriptor;
import com.google.protobuf.Descriptors.EnumValueDescriptor;
import com.google.protobuf.Descriptors.FieldDescriptor;
import com.google.protobuf.DynamicMessage;
import com.google.protobuf.InvalidProtocolBufferException;
import com.google.protobuf.Message;
import dev.strum.columns.Blob;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.TableOptions;
import java.io.IOException;
import java.time.Instant;
import java.time.LocalDateTime;
import java.time.ZoneOffset;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** Payloads of Protobuf, whose type is in a descriptor set. No generated class is loaded. */
final class ProtobufMessages extends RecordMessages {
  private static final String FILE = "descriptor-set";
  private static final String MESSAGE = "message-class-name";
  private static final String READ_DEFAULTS = "read-default-values";
  static final List<String> OPTIONS = List.of(FILE, MESSAGE, READ_DEFAULTS);

  private static final String TIMESTAMP = "google.protobuf.Timestamp";
  private static final long MAX_SECONDS = 1L << 40;

  private final Descriptor descriptor;
  private final List<Schema.Field> columns;
  private final boolean readsDefaults;

  private ProtobufMessages(Payload payload, Descriptor descriptor) {
    super(payload.schema());
    this.descriptor = descriptor;
    columns = payload.schema().fields();
    readsDefaults = payload.options().flag(payload.key(READ_DEFAULTS)).orElse(false);
  }

  static MessageFormat of(Payload payload, Confinement confinement) {
    TableOptions options = payload.options();
    Descriptor descriptor =
        DescriptorSets.find(
            confinement.locate(options, payload.key(FILE)),
            options.required(payload.key(MESSAGE)),
            options);
    for (Schema.Field column : payload.schema().fields()) {
      if (!hasField(descriptor, column)) {
        throw options.error(
            "message %s has no field that fits %s %s"
                .formatted(descriptor.getFullName(), column.name(), column.type()));
      }
    }
    return new ProtobufMessages(payload, descriptor);
  }

  private static boolean hasField(Descriptor message, Schema.Field column) {
    return fieldFor(column, message).filter(field -> fits(field, column.type())).isPresent();
  }

  private static Optional<FieldDescriptor> fieldFor(Schema.Field column, Descriptor message) {
    return Fitting.match(column, message.getFields(), FieldDescriptor::getName);
  }

  private static boolean fits(FieldDescriptor field, Type type) {
    if (field.isMapField()) {
      List<FieldDescriptor> entry = field.getMessageType().getFields();
      return type.isMap() && fits(entry.get(0), type.part(0)) && fits(entry.get(1), type.part(1));
    }
    return field.isRepeated()
        ? type.kind() == Type.Kind.ARRAY && fitsOne(field, type.part(0))
        : fitsOne(field, type);
  }

  private static boolean fitsOne(FieldDescriptor field, Type type) {
    return switch (field.getJavaType()) {
      case BOOLEAN -> type.kind() == Type.Kind.BOOLEAN;
      case INT, LONG -> type.isInteger();
      case FLOAT, DOUBLE -> type.layout() == Type.Layout.DOUBLE;
      case STRING, ENUM -> type.kind() == Type.Kind.STRING;
      case BYTE_STRING -> type.kind() == Type.Kind.BYTES;
      case MESSAGE ->
          type.kind() == Type.Kind.TIMESTAMP
              ? field.getMessageType().getFullName().equals(TIMESTAMP)
              : type.kind() == Type.Kind.ROW
                  && type.parts().stream().allMatch(part -> hasField(field.getMessageType(), part));
    };
  }

  @Override
  List<@Nullable Object> read(byte[] payload) throws IOException {
    try {
      return Fitting.pick(
          fieldsOf(DynamicMessage.parseFrom(descriptor, payload), columns), columns);
    } catch (InvalidProtocolBufferException e) {
      throw new IOException("it is no Protobuf message " + descriptor.getFullName(), e);
    }
  }

  private Map<String, Object> fieldsOf(Message message, List<Schema.Field> wanted) {
    Map<String, Object> values = new HashMap<>();
    for (Schema.Field column : wanted) {
      FieldDescriptor field = fieldFor(column, message.getDescriptorForType()).orElseThrow();
      if (readsDefaults || !field.hasPresence() || message.hasField(field)) {
        values.put(column.name(), valueOf(message.getField(field), field, column.type()));
      }
    }
    return values;
  }

  private Object valueOf(Object value, FieldDescriptor field, Type type) {
    if (!(value instanceof List<?> items)) {
      return oneValueOf(value, field, type);
    }
    if (!field.isMapField()) {
      return items.stream().map(item -> oneValueOf(item, field, type.part(0))).toList();
    }
    List<FieldDescriptor> parts = field.getMessageType().getFields();
    Map<Object, Object> map = new HashMap<>();
    for (Object item : items) {
      Message entry = (Message) item;
      map.put(
          oneValueOf(entry.getField(parts.get(0)), parts.get(0), type.part(0)),
          oneValueOf(entry.getField(parts.get(1)), parts.get(1), type.part(1)));
    }
    return map;
  }

  private Object oneValueOf(Object value, FieldDescriptor field, Type type) {
    return switch (field.getType()) {
      case UINT32, FIXED32 -> Integer.toUnsignedLong((Integer) value);
      case UINT64, FIXED64 -> (Long) value < 0 ? UnsignedLong.fromLongBits((Long) value) : value;
      case BYTES -> ((ByteString) value).asReadOnlyByteBuffer();
      case ENUM -> ((EnumValueDescriptor) value).getName();
      case MESSAGE, GROUP ->
          type.kind() == Type.Kind.TIMESTAMP
              ? instantOf((Message) value)
              : fieldsOf((Message) value, type.parts());
      default -> value;
    };
  }

  private static Instant instantOf(Message time) {
    List<FieldDescriptor> parts = time.getDescriptorForType().getFields();
    long seconds =
        Longs.constrainToRange((Long) time.getField(parts.get(0)), -MAX_SECONDS, MAX_SECONDS);
    return Instant.ofEpochSecond(seconds, (Integer) time.getField(parts.get(1)));
  }

  @Override
  byte[] write(List<@Nullable Object> row) {
    return messageOf(row, columns, descriptor).toByteArray();
  }

  /** Protobuf has no NULL, so a field or an item that is NULL is left out. */
  private static Message messageOf(List<?> values, List<Schema.Field> given, Descriptor type) {
    DynamicMessage.Builder message = DynamicMessage.newBuilder(type);
    for (int column = 0; column < given.size(); column++) {
      FieldDescriptor field = fieldFor(given.get(column), type).orElseThrow();
      Object value = values.get(column);
      if (value != null && field.isRepeated()) {
        Type items = itemsOf(field, given.get(column).type());
        ((List<?>) value)
            .stream()
                .filter(Objects::nonNull)
                .forEach(item -> message.addRepeatedField(field, fieldOf(item, items, field)));
      } else if (value != null) {
        message.setField(field, fieldOf(value, given.get(column).type(), field));
      }
    }
    if (!message.isInitialized()) {
      throw new Fitting.Misfit(
          "the required fields %s are NULL".formatted(message.findInitializationErrors()));
    }
    return message.build();
  }

  private static Type itemsOf(FieldDescriptor field, Type type) {
    return field.isMapField()
        ? Type.row(
            List.of(new Schema.Field("key", type.part(0)), new Schema.Field("value", type.part(1))))
        : type.part(0);
  }

  private static Object fieldOf(Object value, Type type, FieldDescriptor field) {
    Object converted =
        switch (field.getType()) {
          case INT32, SINT32, SFIXED32 ->
              Type.INT.holds((Long) value) ? (Object) ((Long) value).intValue() : null;
          case UINT32, FIXED32 ->
              (Long) value >>> Integer.SIZE == 0 ? (Object) ((Long) value).intValue() : null;
          case UINT64, FIXED64 -> (Long) value < 0 ? null : value;
          case FLOAT -> ((Double) value).floatValue();
          case BYTES -> ByteString.copyFrom(((Blob) value).bytes());
          case ENUM -> field.getEnumType().findValueByName((String) value);
          case MESSAGE, GROUP ->
              value instanceof LocalDateTime time
                  ? timestampOf(time, field.getMessageType())
                  : messageOf((List<?>) value, type.parts(), field.getMessageType());
          default -> value;
        };
    if (converted == null) {
      throw Fitting.Misfit.of(value, "value for the field " + field.getName());
    }
    return converted;
  }

  private static Message timestampOf(LocalDateTime time, Descriptor type) {
    Instant instant = time.toInstant(ZoneOffset.UTC);
    return DynamicMessage.newBuilder(type)
        .setField(type.getFields().get(0), instant.getEpochSecond())
        .setField(type.getFields().get(1), instant.getNano())
        .build();
  }
}
