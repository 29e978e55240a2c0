package dev.strum.engine.plan;

import com.fasterxml.jackson.annotation.JsonAutoDetect.Visibility;
import com.fasterxml.jackson.annotation.JsonTypeInfo;
import com.fasterxml.jackson.annotation.PropertyAccessor;
import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamWriteConstraints;
import com.fasterxml.jackson.databind.DeserializationContext;
import com.fasterxml.jackson.databind.DeserializationFeature;
import com.fasterxml.jackson.databind.JavaType;
import com.fasterxml.jackson.databind.ObjectMapper;
import com.fasterxml.jackson.databind.SerializationFeature;
import com.fasterxml.jackson.databind.cfg.MapperConfig;
import com.fasterxml.jackson.databind.deser.std.FromStringDeserializer;
import com.fasterxml.jackson.databind.introspect.Annotated;
import com.fasterxml.jackson.databind.introspect.AnnotatedClass;
import com.fasterxml.jackson.databind.introspect.NopAnnotationIntrospector;
import com.fasterxml.jackson.databind.json.JsonMapper;
import com.fasterxml.jackson.databind.jsontype.NamedType;
import com.fasterxml.jackson.databind.jsontype.TypeResolverBuilder;
import com.fasterxml.jackson.databind.jsontype.impl.StdTypeResolverBuilder;
import com.fasterxml.jackson.databind.module.SimpleModule;
import com.fasterxml.jackson.databind.ser.std.ToStringSerializerBase;
import com.fasterxml.jackson.datatype.jdk8.Jdk8Module;
import com.google.protobuf.ByteString;
import dev.strum.columns.Blob;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.math.BigDecimal;
import java.time.Duration;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.time.LocalTime;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The stored form of plans: of any record made of records, sealed interfaces, lists, maps,
 * optionals, enums, durations and constants. Equal values give equal bytes. Safe for any thread.
 *
 * <p>The form is a byte with the format's version, and then JSON. That holds the names of record
 * components, of enum constants and of sealed interfaces' variants, so to change one of those is to
 * change the format.
 */
public final class PlanCodec {
  private static final int FORMAT = 1;

  /** What a component declared as {@link Object} may hold, besides null. */
  private static final List<Class<?>> CONSTANTS =
      List.of(
          Boolean.class,
          Long.class,
          Double.class,
          BigDecimal.class,
          String.class,
          byte[].class,
          Blob.class,
          LocalTime.class,
          ArrayList.class,
          LocalDate.class,
          LocalDateTime.class);

  private static final ObjectMapper MAPPER =
      JsonMapper.builder(unlimitedJson())
          .annotationIntrospector(new Variants())
          .addModules(new Jdk8Module(), textForms())
          .visibility(PropertyAccessor.GETTER, Visibility.NONE)
          .visibility(PropertyAccessor.IS_GETTER, Visibility.NONE)
          .visibility(PropertyAccessor.FIELD, Visibility.ANY)
          .disable(SerializationFeature.FAIL_ON_EMPTY_BEANS)
          .enable(SerializationFeature.ORDER_MAP_ENTRIES_BY_KEYS)
          .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
          .build();

  private PlanCodec() {}

  public static ByteString encode(Object value) {
    ByteString.Output bytes = ByteString.newOutput();
    bytes.write(FORMAT);
    try {
      MAPPER.writeValue(bytes, value);
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot store a " + value.getClass().getName(), failure);
    }
    return bytes.toByteString();
  }

  /**
   * The value that was encoded.
   *
   * @throws UserException if a newer Strum stored it
   * @throws UncheckedIOException if it is damaged
   */
  public static <T> T decode(ByteString bytes, Class<T> type) {
    int format = bytes.isEmpty() ? 0 : Byte.toUnsignedInt(bytes.byteAt(0));
    if (format > FORMAT) {
      throw new UserException(
          Category.UNSUPPORTED,
          "a newer Strum stored this definition in format %d, and this one reads up to format %d: upgrade it"
              .formatted(format, FORMAT));
    }
    try {
      T value = format == FORMAT ? MAPPER.readValue(bytes.substring(1).newInput(), type) : null;
      if (value == null) {
        throw new IOException("it has no format or no value");
      }
      return value;
    } catch (IOException failure) {
      throw new UncheckedIOException("a stored " + type.getName() + " is damaged", failure);
    }
  }

  /** The SQL compiler bounds a plan's size, and whatever it lets through must be stored. */
  private static JsonFactory unlimitedJson() {
    return JsonFactory.builder()
        .streamReadConstraints(
            StreamReadConstraints.builder()
                .maxNestingDepth(Integer.MAX_VALUE)
                .maxNameLength(Integer.MAX_VALUE)
                .maxStringLength(Integer.MAX_VALUE)
                .build())
        .streamWriteConstraints(
            StreamWriteConstraints.builder().maxNestingDepth(Integer.MAX_VALUE).build())
        .build();
  }

  private static SimpleModule textForms() {
    SimpleModule module = new SimpleModule();
    addText(module, Duration.class, Duration::toString, Duration::parse);
    addText(module, Blob.class, Blob::toString, Blob::ofHex);
    addText(module, LocalTime.class, LocalTime::toString, LocalTime::parse);
    addText(module, LocalDate.class, LocalDate::toString, LocalDate::parse);
    addText(module, LocalDateTime.class, LocalDateTime::toString, LocalDateTime::parse);
    // A JSON number holds neither NaN nor an infinity.
    addText(
        module,
        Double.class,
        value -> HexFormat.of().toHexDigits(Double.doubleToRawLongBits(value)),
        bits -> Double.longBitsToDouble(HexFormat.fromHexDigitsToLong(bits)));
    return module;
  }

  private static <T> void addText(
      SimpleModule module, Class<T> type, Function<T, String> print, Function<String, T> parse) {
    module.addSerializer(
        type,
        new ToStringSerializerBase(type) {
          @Override
          public String valueToString(Object value) {
            return print.apply(type.cast(value));
          }
        });
    module.addDeserializer(
        type,
        new FromStringDeserializer<>(type) {
          @Override
          protected T _deserialize(String text, DeserializationContext context) {
            return parse.apply(text);
          }
        });
  }

  /** Wraps each variant of a sealed interface, and each constant, in an object that names it. */
  private static final class Variants extends NopAnnotationIntrospector {
    @Override
    public @Nullable TypeResolverBuilder<?> findTypeResolver(
        MapperConfig<?> config, AnnotatedClass declared, JavaType baseType) {
      Class<?> type = declared.getRawType();
      boolean named =
          !variantsOf(type).isEmpty()
              || (type.isRecord() && Arrays.stream(type.getInterfaces()).anyMatch(Class::isSealed));
      return named
          ? new StdTypeResolverBuilder()
              .init(JsonTypeInfo.Id.SIMPLE_NAME, null)
              .inclusion(JsonTypeInfo.As.WRAPPER_OBJECT)
          : null;
    }

    @Override
    public List<NamedType> findSubtypes(Annotated declared) {
      return variantsOf(declared.getRawType()).stream().map(NamedType::new).toList();
    }

    private static List<Class<?>> variantsOf(Class<?> type) {
      if (type == Object.class) {
        return CONSTANTS;
      }
      return type.isInterface() && type.isSealed()
          ? List.of(type.getPermittedSubclasses())
          : List.of();
    }
  }
}
