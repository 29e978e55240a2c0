package dev.strum.client;

import dev.strum.columns.UserException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.Base64;
import java.util.regex.Pattern;

/**
 * What a client shows to a secured ring. It also tells that ring from any other server, so its
 * holder needs no certificate.
 */
public final class Token {
  public static final int PROOF_BYTES = 16;

  private static final String PREFIX = "strum_";
  private static final int BYTES = RingTrust.FINGERPRINT_BYTES + Long.BYTES + PROOF_BYTES;
  private static final Pattern FORM = Pattern.compile(PREFIX + "[A-Za-z0-9_-]{54}");

  private final byte[] bytes;

  private Token(byte[] bytes) {
    this.bytes = bytes;
  }

  /** For the ring that issues it. */
  public static Token of(byte[] fingerprint, long id, byte[] proof) {
    return new Token(ByteBuffer.allocate(BYTES).put(fingerprint).putLong(id).put(proof).array());
  }

  /** Throws a {@link UserException}, which does not repeat the text, if that is no token. */
  public static Token parse(String text) {
    if (!FORM.matcher(text).matches()) {
      throw new UserException(
          UserException.Category.UNAUTHENTICATED,
          "that is not a token, which is " + PREFIX + " and 54 more characters");
    }
    return new Token(Base64.getUrlDecoder().decode(text.substring(PREFIX.length())));
  }

  /** Takes a token itself, or the path of a file that holds one. */
  public static Token from(String textOrPath) {
    if (textOrPath.startsWith(PREFIX) && !Files.exists(Path.of(textOrPath))) {
      return parse(textOrPath);
    }
    try {
      return parse(Files.readString(Path.of(textOrPath)).replace("\uFEFF", "").strip());
    } catch (IOException unreadable) {
      throw new UserException(
          UserException.Category.BAD_FILE,
          "a token begins with %s, or is in a file that can be read; that is neither (%s)"
              .formatted(PREFIX, unreadable.getClass().getSimpleName()));
    }
  }

  /** Names it in lists, and is no secret. */
  public long id() {
    return ByteBuffer.wrap(bytes).getLong(RingTrust.FINGERPRINT_BYTES);
  }

  /** Accepts the nodes of this token's ring, and no one else. */
  public RingTrust trust() {
    return new RingTrust(Arrays.copyOf(bytes, RingTrust.FINGERPRINT_BYTES));
  }

  /** The secret, as it is typed. */
  public String text() {
    return PREFIX + Base64.getUrlEncoder().withoutPadding().encodeToString(bytes);
  }

  /** The value of an Authorization header. */
  public String authorization() {
    return "Bearer " + text();
  }
}
