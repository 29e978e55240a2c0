package dev.strum.engine.sql.function;

import static dev.strum.columns.expression.Expression.call;
import static dev.strum.columns.expression.ScalarFunction.BIN;
import static dev.strum.columns.expression.ScalarFunction.DECODE;
import static dev.strum.columns.expression.ScalarFunction.DIGEST;
import static dev.strum.columns.expression.ScalarFunction.ENCODE;
import static dev.strum.columns.expression.ScalarFunction.FROM_BASE64;
import static dev.strum.columns.expression.ScalarFunction.HEX;
import static dev.strum.columns.expression.ScalarFunction.OCTET_LENGTH;
import static dev.strum.columns.expression.ScalarFunction.PARSE_URL;
import static dev.strum.columns.expression.ScalarFunction.TO_BASE64;
import static dev.strum.columns.expression.ScalarFunction.UNHEX;
import static dev.strum.columns.expression.ScalarFunction.URL_DECODE;
import static dev.strum.columns.expression.ScalarFunction.URL_ENCODE;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.util.List;

/** Digests, Base64, digits in other bases, and URLs. */
final class EncodingFunctions {
  private static final List<Long> SHA2_BITS = List.of(224L, 256L, 384L, 512L);

  private EncodingFunctions() {}

  static void define(Functions functions) {
    functions.add("MD5", 1, 1, given -> digest("MD5", given));
    functions.add("SHA1", 1, 1, given -> digest("SHA-1", given));
    for (long bits : SHA2_BITS) {
      functions.add("SHA" + bits, 1, 1, given -> digest("SHA-" + bits, given));
    }
    functions.add("SHA2", 2, 2, EncodingFunctions::sha2);
    for (ScalarFunction function : List.of(FROM_BASE64, URL_ENCODE, URL_DECODE)) {
      functions.add(function.name(), 1, 1, given -> call(function, Type.STRING, given.text(0)));
    }
    functions.add("TO_BASE64", 1, 1, given -> call(TO_BASE64, Type.STRING, given.textOrBytes(0)));
    functions.add(
        "OCTET_LENGTH", 1, 1, given -> call(OCTET_LENGTH, Type.INT, given.textOrBytes(0)));
    functions.add("UNHEX", 1, 1, given -> call(UNHEX, Type.BYTES, given.text(0)));
    functions.add("ENCODE", 2, 2, given -> call(ENCODE, Type.BYTES, given.text(0), charset(given)));
    functions.add(
        "DECODE", 2, 2, given -> call(DECODE, Type.STRING, given.bytes(0), charset(given)));
    functions.add("HASH_CODE", 1, 1, EncodingFunctions::hash);
    functions.add("BIN", 1, 1, given -> call(BIN, Type.STRING, given.integer(0)));
    functions.add(
        "HEX",
        1,
        1,
        given ->
            call(
                HEX,
                Type.STRING,
                given.get(0).type().isInteger() ? given.get(0) : given.textOrBytes(0)));
    functions.add(
        "PARSE_URL",
        2,
        3,
        given -> new Expression.Call(PARSE_URL, given.all(given::text), Type.STRING));
  }

  private static Expression charset(Arguments given) {
    return given.tried(1, name -> call(ENCODE, Type.BYTES, Literals.text(""), name));
  }

  private static Expression sha2(Arguments given) {
    if (given.get(1) instanceof Expression.Literal literal
        && literal.value() instanceof Long bits
        && SHA2_BITS.contains(bits)) {
      return digest("SHA-" + bits, given);
    }
    throw given.refuse(1, "224, 256, 384 or 512 here");
  }

  private static Expression digest(String algorithm, Arguments given) {
    return call(DIGEST, Type.STRING, given.textOrBytes(0), Literals.text(algorithm));
  }

  private static Expression hash(Arguments given) {
    Type type = given.get(0).type();
    if (!type.isInteger() && !type.equals(Type.STRING)) {
      throw given.refuse(0, "a STRING or an integer here, and this is " + type);
    }
    return call(ScalarFunction.HASH_CODE, Type.INT, given.get(0));
  }
}
