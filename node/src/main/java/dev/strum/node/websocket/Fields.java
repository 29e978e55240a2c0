package dev.strum.node.websocket;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonParser;
import com.google.common.base.CharMatcher;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.columns.UserException;
import io.vertx.core.json.DecodeException;
import io.vertx.core.json.JsonObject;
import java.io.IOException;
import java.util.Base64;
import java.util.Optional;

/** A JSON object that a client sent. A field that is missing or malformed is the user's fault. */
public record Fields(JsonObject json) {
  private static final int MAX_TOKENS = 10_000;
  private static final int MAX_DEPTH = 500;
  private static final JsonFactory JSON = new JsonFactory();

  /** JSON would take six bytes for each. */
  private static final CharMatcher CONTROLS =
      CharMatcher.inRange('\0', '\37').and(CharMatcher.noneOf("\t\n\r")).precomputed();

  private static final String PAYLOAD = "payload";
  private static final String BINARY_PAYLOAD = "payload_base64";

  public static Fields parse(String text) {
    checkShape(text);
    try {
      return new Fields(new JsonObject(text));
    } catch (DecodeException malformed) {
      throw notAnObject();
    }
  }

  /** Adds {@code payload} if it is text in UTF-8, and {@code payload_base64} otherwise. */
  public static JsonObject withPayload(JsonObject json, ByteString payload) {
    String text = payload.isValidUtf8() ? payload.toStringUtf8() : null;
    return text != null && CONTROLS.matchesNoneOf(text)
        ? json.put(PAYLOAD, text)
        : json.put(BINARY_PAYLOAD, Base64.getEncoder().encodeToString(payload.toByteArray()));
  }

  public String text(String name) {
    return optionalText(name).orElseThrow(() -> fault("the field '%s' is missing".formatted(name)));
  }

  public Optional<String> optionalText(String name) {
    return optional(name, String.class, "a string");
  }

  public Optional<Boolean> flag(String name) {
    return optional(name, Boolean.class, "true or false");
  }

  public Optional<Long> integer(String name) {
    return json.getValue(name) instanceof Integer small
        ? Optional.of(small.longValue())
        : optional(name, Long.class, "a whole number");
  }

  public Optional<Long> integer(String name, long least, long most) {
    Optional<Long> number = integer(name);
    if (number.isPresent() && (number.get() < least || number.get() > most)) {
      throw fault("the field '%s' must be from %d to %d".formatted(name, least, most));
    }
    return number;
  }

  public boolean hasPayload() {
    return json.getValue(PAYLOAD) != null || json.getValue(BINARY_PAYLOAD) != null;
  }

  /** The reverse of {@link #withPayload}. */
  public ByteString payload() {
    Optional<String> encoded = optionalText(BINARY_PAYLOAD);
    if (encoded.isEmpty()) {
      return ByteString.copyFromUtf8(text(PAYLOAD));
    }
    if (json.containsKey(PAYLOAD)) {
      throw fault("give '%s' or '%s', not both".formatted(PAYLOAD, BINARY_PAYLOAD));
    }
    try {
      return UnsafeByteOperations.unsafeWrap(Base64.getDecoder().decode(encoded.get()));
    } catch (IllegalArgumentException malformed) {
      throw fault("the field '%s' is not Base64".formatted(BINARY_PAYLOAD));
    }
  }

  private <T> Optional<T> optional(String name, Class<T> type, String expected) {
    Object value = json.getValue(name);
    if (value != null && !type.isInstance(value)) {
      throw fault("the field '%s' must be %s".formatted(name, expected));
    }
    return Optional.ofNullable(type.cast(value));
  }

  /** A few bytes can make an object, so they are counted first. */
  private static void checkShape(String text) {
    if (text.length() <= MAX_DEPTH) {
      return;
    }
    try (JsonParser parser = JSON.createParser(text)) {
      for (int tokens = 1; parser.nextToken() != null; tokens++) {
        if (tokens > MAX_TOKENS || parser.getParsingContext().getNestingDepth() > MAX_DEPTH) {
          throw new UserException(
              UserException.Category.LIMIT_EXCEEDED,
              "a request may have %d names, values and brackets, nested %d deep"
                  .formatted(MAX_TOKENS, MAX_DEPTH));
        }
      }
    } catch (IOException malformed) {
      throw notAnObject();
    }
  }

  private static UserException notAnObject() {
    return new UserException(UserException.Category.SYNTAX, "a request must be one JSON object");
  }

  private static UserException fault(String message) {
    return new UserException(UserException.Category.BAD_VALUE, message);
  }
}
