package dev.strum.columns.expression;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.Blob;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Type;
import dev.strum.columns.UserException.Category;
import java.net.URLDecoder;
import java.net.URLEncoder;
import java.nio.charset.Charset;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Arrays;
import java.util.Base64;
import java.util.HexFormat;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** Digests, and the ways to spell bytes and numbers in plain text. */
final class Encodings {
  private Encodings() {}

  static RowFunction kernel(Expression.Call call) {
    return switch (call.function()) {
      case DIGEST -> digest();
      case HASH_CODE -> hashing(call.arguments().get(0).type());
      case TO_BASE64 -> row -> Base64.getEncoder().encodeToString(bytes(row));
      case FROM_BASE64 -> Encodings::fromBase64;
      case URL_ENCODE -> row -> URLEncoder.encode(row.string(0), UTF_8);
      case URL_DECODE -> Encodings::decodeUrl;
      case UNHEX -> Encodings::fromHex;
      case ENCODE -> row -> new Blob(row.string(0).getBytes(charset(row)));
      case DECODE -> row -> new String(bytes(row), charset(row));
      case OCTET_LENGTH -> row -> bytes(row).length;
      case BIN -> row -> Long.toBinaryString(row.integer(0));
      default ->
          call.arguments().get(0).type().isInteger()
              ? row -> Long.toHexString(row.integer(0)).toUpperCase(Locale.ROOT)
              : row -> HexFormat.of().withUpperCase().formatHex(bytes(row));
    };
  }

  private static byte[] bytes(Row row) {
    BytesColumn text = row.operands().bytes(0);
    int[] offsets = text.offsets();
    return Arrays.copyOfRange(text.data(), offsets[row.position()], offsets[row.position() + 1]);
  }

  private static RowFunction hashing(Type type) {
    if (type.equals(Type.STRING)) {
      return row -> (int) Math.abs((long) row.string(0).hashCode());
    }
    return type.equals(Type.BIGINT) ? row -> Long.hashCode(row.integer(0)) : row -> row.integer(0);
  }

  private static RowFunction digest() {
    Latest<MessageDigest> digests = new Latest<>(Encodings::algorithm);
    return row -> HexFormat.of().formatHex(digests.get(row).digest(bytes(row)));
  }

  private static MessageDigest algorithm(Row row) {
    try {
      return MessageDigest.getInstance(row.string(1));
    } catch (NoSuchAlgorithmException unknown) {
      throw row.error(Category.BAD_VALUE, "names no algorithm that Java has");
    }
  }

  private static Charset charset(Row row) {
    try {
      return Charset.forName(row.string(1));
    } catch (IllegalArgumentException unknown) {
      throw row.error(Category.BAD_VALUE, "names no character set that Java has");
    }
  }

  private static @Nullable Blob fromHex(Row row) {
    String digits = row.string(0);
    return digits.chars().allMatch(HexFormat::isHexDigit)
        ? Blob.ofHex(digits.length() % 2 == 0 ? digits : "0" + digits)
        : null;
  }

  private static String fromBase64(Row row) {
    try {
      return new String(Base64.getDecoder().decode(bytes(row)), UTF_8);
    } catch (IllegalArgumentException malformed) {
      throw row.error(Category.BAD_VALUE, "fails: the text is not Base64");
    }
  }

  private static @Nullable String decodeUrl(Row row) {
    try {
      return URLDecoder.decode(row.string(0), UTF_8);
    } catch (IllegalArgumentException malformed) {
      return null;
    }
  }
}
