package dev.strum.pubsub.content;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.json.JsonReadFeature;
import com.google.protobuf.ByteString;
import java.io.IOException;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * What conditions see of one event. The payload is read when a condition first needs it, and only
 * once. Safe for any thread.
 *
 * <p>A JSON object gives its members, with those of inner objects under dotted names. Any other
 * payload is the one field {@code value}: a JSON value if it is one, and otherwise its text. The
 * topic is {@code _topic}. Names are in lower case, and of two alike the later counts.
 */
public final class Fields {
  static final String TOPIC = "_topic";
  static final int MAX_NAME_LENGTH = 256;

  private static final String BARE_VALUE = "value";
  private static final ByteString BYTE_ORDER_MARK = ByteString.fromHex("efbbbf");
  private static final Object OBJECT_OR_ARRAY = new Object();

  private static final JsonFactory JSON =
      JsonFactory.builder()
          .enable(StreamReadFeature.USE_FAST_DOUBLE_PARSER)
          .enable(JsonReadFeature.ALLOW_NON_NUMERIC_NUMBERS)
          .disable(JsonFactory.Feature.CHARSET_DETECTION)
          .build();

  private final String topic;
  private final ByteString payload;
  private volatile @Nullable Map<String, Object> values;

  private Fields(String topic, ByteString payload) {
    this.topic = topic;
    this.payload = payload;
  }

  public static Fields of(String topic, ByteString payload) {
    return new Fields(topic, payload);
  }

  /** A Double, a String, a Boolean, or another object for what has parts. */
  @Nullable Object get(String name) {
    return name.equals(TOPIC) ? topic : values().get(name);
  }

  Set<String> payloadNames() {
    return values().keySet();
  }

  boolean isPayloadRead() {
    return values != null;
  }

  private Map<String, Object> values() {
    Map<String, Object> known = values;
    return known != null ? known : readOnce();
  }

  private synchronized Map<String, Object> readOnce() {
    if (values == null) {
      values =
          read(
              payload.startsWith(BYTE_ORDER_MARK)
                  ? payload.substring(BYTE_ORDER_MARK.size())
                  : payload);
    }
    return values;
  }

  private static Map<String, Object> read(ByteString payload) {
    Map<String, Object> found = new HashMap<>();
    try (JsonParser json = JSON.createParser(payload.toByteArray())) {
      JsonToken first = json.nextToken();
      if (first == JsonToken.START_OBJECT) {
        readMembers(json, "", found);
      } else if (first != null) {
        readValue(json, BARE_VALUE, found);
      }
      return json.nextToken() == null ? found : asText(payload);
    } catch (IOException notJson) {
      return asText(payload);
    }
  }

  private static Map<String, Object> asText(ByteString payload) {
    return Map.of(BARE_VALUE, payload.toStringUtf8());
  }

  private static void readMembers(JsonParser json, String path, Map<String, Object> found)
      throws IOException {
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      json.nextToken();
      if (path.length() + name.length() > MAX_NAME_LENGTH) {
        json.skipChildren();
      } else {
        String lowerCase = name.toLowerCase(Locale.ROOT);
        readValue(json, path.isEmpty() ? lowerCase : path + lowerCase, found);
      }
    }
  }

  private static void readValue(JsonParser json, String name, Map<String, Object> found)
      throws IOException {
    switch (json.currentToken()) {
      case VALUE_STRING -> found.put(name, json.getText());
      case VALUE_TRUE, VALUE_FALSE -> found.put(name, json.getBooleanValue());
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> {
        if (Double.isNaN(json.getDoubleValue())) {
          found.remove(name);
        } else {
          found.put(name, json.getDoubleValue());
        }
      }
      case START_OBJECT -> {
        found.put(name, OBJECT_OR_ARRAY);
        readMembers(json, name + ".", found);
      }
      case START_ARRAY -> {
        found.put(name, OBJECT_OR_ARRAY);
        json.skipChildren();
      }
      default -> found.remove(name);
    }
  }
}
