package dev.strum.columns.expression;

import static dev.strum.columns.Type.BIGINT;
import static dev.strum.columns.Type.BOOLEAN;
import static dev.strum.columns.Type.DATE;
import static dev.strum.columns.Type.DOUBLE;
import static dev.strum.columns.Type.FLOAT;
import static dev.strum.columns.Type.INT;
import static dev.strum.columns.Type.STRING;
import static dev.strum.columns.Type.TINYINT;
import static dev.strum.columns.UserException.Category.BAD_VALUE;
import static dev.strum.columns.UserException.Category.LIMIT_EXCEEDED;
import static dev.strum.columns.UserException.Category.OVERFLOW;
import static dev.strum.columns.expression.ScalarFunction.*;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import dev.strum.columns.Blob;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.expression.Expression.Literal;
import java.math.BigDecimal;
import java.time.LocalDate;
import java.time.LocalDateTime;
import java.util.EnumSet;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Each example runs over literals and over columns. A type as an argument is a NULL of it. */
class FunctionExamplesTest {
  private static final Type MILLIS = Type.timestamp(3);
  private static final Type MICROS = Type.timestamp(6);
  private static final Type CENTS = Type.decimal(5, 2);
  private static final LocalDateTime THURSDAY = time("2024-02-29T13:45:56.789012");

  private record Row(Example example, Object expected) {
    @Override
    public String toString() {
      return example + " gives " + expected;
    }
  }

  private record Failure(Category category, String message) {}

  /** A DOUBLE whose last digits may differ. */
  private record About(double value) {}

  @ParameterizedTest
  @MethodSource("examples")
  void givesItsResult(Row row) {
    check(row.example()::overLiterals, row.expected());
    check(row.example()::overColumns, row.expected());
  }

  @Test
  void everyFunctionHasAnExample() {
    Set<ScalarFunction> missing = EnumSet.allOf(ScalarFunction.class);
    examples().forEach(row -> missing.remove(row.example().call().function()));
    // The engine's scenarios have those that need nested values, jars or a clock.
    missing.removeAll(EnumSet.range(NEST, JSON_UNQUOTE));
    assertThat(missing).containsOnly(NOW, PROCTIME, CURRENT_WATERMARK, JAVA);
  }

  private static Stream<Row> examples() {
    return Stream.of(
            encodings(),
            arithmetic(),
            mathematics(),
            logic(),
            casts(),
            text(),
            shifts(),
            conversions())
        .flatMap(rows -> rows);
  }

  private static Stream<Row> arithmetic() {
    return Stream.of(
        row(5L, ADD, INT, 2, 3),
        row(null, ADD, INT, Integer.MAX_VALUE, INT),
        row(overflow("2147483647 + 1 overflows INT"), ADD, INT, Integer.MAX_VALUE, 1),
        row((double) (0.1f + 0.2f), ADD, FLOAT, 0.1f, 0.2f),
        row(decimal("1.24"), ADD, CENTS, decimal("1.2"), decimal("0.035")),
        row(
            overflow("999.99 + 0.01 overflows DECIMAL(5, 2)"),
            ADD,
            CENTS,
            decimal("999.99"),
            decimal("0.01")),
        row(-1.5, SUBTRACT, DOUBLE, 1.0, 2.5),
        row(
            overflow("4294967296 * 2147483648 overflows BIGINT"),
            MULTIPLY,
            BIGINT,
            1L << 32,
            1L << 31),
        row(-3L, DIVIDE, INT, -7, 2),
        row(decimal("-0.67"), DIVIDE, CENTS, decimal("-2"), decimal("3.0")),
        row(bad("1 / 0 is a division by zero"), DIVIDE, INT, 1, 0),
        row(overflow("/ -1 overflows BIGINT"), DIVIDE, BIGINT, Long.MIN_VALUE, -1L),
        row(Double.POSITIVE_INFINITY, DIVIDE, DOUBLE, 1.0, 0.0),
        row(-1L, MODULO, INT, -7, 2),
        row(bad("1.5 % 0 is a division by zero"), MODULO, CENTS, decimal("1.5"), decimal("0")),
        row(overflow("-(-128) overflows TINYINT"), NEGATE, TINYINT, new Literal(-128L, TINYINT)),
        row(overflow("ABS(-2147483648) overflows INT"), ABS, INT, Integer.MIN_VALUE),
        row(-1L, SIGN, INT, -9),
        row(-2.0, FLOOR, DOUBLE, -1.5),
        row(decimal("2"), CEIL, Type.decimal(2, 0), decimal("1.01")),
        row(1.01, ROUND, DOUBLE, 1.005, 2),
        row(-3.0, ROUND, DOUBLE, -2.5, 0),
        row(0.0, ROUND, DOUBLE, 1e300, Long.MIN_VALUE),
        row(1300L, ROUND, INT, 1250, -2),
        row(4.35, TRUNCATE, DOUBLE, 4.35, 2),
        row(decimal("-1.90"), TRUNCATE, CENTS, decimal("-1.99"), 1));
  }

  private static Stream<Row> mathematics() {
    return Stream.of(
        row(8.0, POWER, DOUBLE, 2.0, 3.0),
        row(3.0, SQRT, DOUBLE, 9.0),
        row(Double.NaN, SQRT, DOUBLE, -1.0),
        row(-3.0, CBRT, DOUBLE, -27.0),
        row(new About(Math.E), EXP, DOUBLE, 1.0),
        row(new About(1), LN, DOUBLE, Math.E),
        row(new About(10), LOG2, DOUBLE, 1024.0),
        row(3.0, LOG10, DOUBLE, 1000.0),
        row(new About(0.5), SIN, DOUBLE, Math.PI / 6),
        row(new About(0.5), COS, DOUBLE, Math.PI / 3),
        row(new About(Math.sqrt(3)), TAN, DOUBLE, Math.PI / 3),
        row(new About(Math.sqrt(3)), COT, DOUBLE, Math.PI / 6),
        row(new About(Math.PI / 6), ASIN, DOUBLE, 0.5),
        row(new About(Math.PI / 3), ACOS, DOUBLE, 0.5),
        row(new About(Math.PI / 4), ATAN, DOUBLE, 1.0),
        row(new About(Math.PI * 3 / 4), ATAN2, DOUBLE, 1.0, -1.0),
        row(new About(0.75), SINH, DOUBLE, Math.log(2)),
        row(new About(1.25), COSH, DOUBLE, Math.log(2)),
        row(new About(0.6), TANH, DOUBLE, Math.log(2)),
        row(new About(180), DEGREES, DOUBLE, Math.PI),
        row(new About(Math.PI), RADIANS, DOUBLE, 180.0));
  }

  private static Stream<Row> logic() {
    return Stream.of(
        row(true, EQUAL, BOOLEAN, Double.NaN, Double.NaN),
        row(false, NOT_EQUAL, BOOLEAN, -0.0, 0.0),
        row(true, LESS, BOOLEAN, "z", "é"),
        row(true, LESS_OR_EQUAL, BOOLEAN, Long.MIN_VALUE, Long.MAX_VALUE),
        row(true, GREATER, BOOLEAN, Double.NaN, Double.POSITIVE_INFINITY),
        row(null, GREATER_OR_EQUAL, BOOLEAN, 1, INT),
        row(false, IS_DISTINCT_FROM, BOOLEAN, INT, INT),
        row(true, IN, BOOLEAN, "b", "c", STRING, "b"),
        row(null, IN, BOOLEAN, 1, 2, INT),
        row(false, IN, BOOLEAN, "Aa", "BB"),
        row(true, IN, BOOLEAN, -0.0, 1.0, 0.0),
        row("b", GREATEST, STRING, "a", "b", "ab"),
        row(null, LEAST, INT, 1, INT),
        row(false, AND, BOOLEAN, BOOLEAN, false),
        row(null, OR, BOOLEAN, BOOLEAN, false),
        row(true, NOT, BOOLEAN, false),
        row(true, IS_NULL, BOOLEAN, STRING),
        row(false, IS_TRUE, BOOLEAN, BOOLEAN),
        row("b", CASE, STRING, BOOLEAN, "a", true, "b", "c"),
        row(2L, COALESCE, INT, INT, 2, 3));
  }

  private static Stream<Row> casts() {
    LocalDateTime before1970 = time("1969-12-31T23:59:59.999999");
    return Stream.of(
        row(-1L, CAST, INT, -1.9),
        row(-1L, CAST, INT, decimal("-1.9")),
        row(decimal("1.01"), CAST, CENTS, 1.005),
        row(true, CAST, BOOLEAN, -2),
        row(false, CAST, BOOLEAN, 0.0),
        row(1L, CAST, INT, true),
        row(overflow("CAST(128 AS TINYINT) overflows TINYINT"), CAST, TINYINT, 128),
        row(bad("CAST(NaN AS INT) fails"), CAST, INT, Double.NaN),
        row(12L, CAST, INT, " +12.9 "),
        row(decimal("-0.13"), CAST, CENTS, "-1.25e-1"),
        row(decimal("0.00"), CAST, CENTS, "1e-999999999"),
        row(overflow("CAST('1e999999999' AS INT) overflows"), CAST, INT, "1e999999999"),
        row(1500.0, CAST, DOUBLE, "1.5E3"),
        row((double) 0.1f, CAST, FLOAT, ".1"),
        row(Double.NEGATIVE_INFINITY, CAST, DOUBLE, "-Infinity"),
        row(
            bad("CAST('72F' AS DOUBLE) fails: the value is not a valid DOUBLE"),
            CAST,
            DOUBLE,
            "72F"),
        row(bad("'" + "x".repeat(80) + "...' AS INT"), CAST, INT, "x".repeat(5_000)),
        row(true, CAST, BOOLEAN, "Yes"),
        row(bad("CAST('on' AS BOOLEAN)"), CAST, BOOLEAN, "on"),
        row(LocalDate.of(2024, 2, 29), CAST, DATE, "2024-02-29"),
        row(bad("CAST('2023-02-29' AS DATE)"), CAST, DATE, "2023-02-29"),
        row(time("2024-02-29T13:45:56.789"), CAST, MILLIS, "2024-02-29 13:45:56.7899"),
        row(time("1969-12-31T23:59:59.999"), CAST, MILLIS, before1970),
        row(LocalDate.of(1969, 12, 31), CAST, DATE, before1970),
        row(time("2024-02-29T00:00"), CAST, MILLIS, LocalDate.of(2024, 2, 29)),
        row("TRUE", CAST, STRING, true),
        row("0.1", CAST, STRING, 0.1f),
        row("1.0E10", CAST, STRING, 1e10),
        row("0.000000010", CAST, STRING, decimal("0.000000010")),
        row("0001-02-03", CAST, STRING, LocalDate.of(1, 2, 3)),
        row("2024-02-29 13:45:00.000", CAST, STRING, new Literal(time("2024-02-29T13:45"), MILLIS)),
        row(null, TRY_CAST, INT, ""),
        row(null, TRY_CAST, MILLIS, "soon"),
        row(null, TRY_CAST, TINYINT, 128));
  }

  private static Stream<Row> encodings() {
    String url = "mqtt://ann:x@[::1]:1883/a b/c?k=1&key=2#top";
    return Stream.of(
        row(Blob.ofHex("0aff"), UNHEX, Type.BYTES, "aFF"),
        row(null, UNHEX, Type.BYTES, "0x"),
        row(Blob.ofHex("00e9"), ENCODE, Type.BYTES, "é", "UTF-16BE"),
        row(bad("no character set"), ENCODE, Type.BYTES, "é", "Morse"),
        row(null, DECODE, STRING, Type.BYTES, "UTF-8"),
        row(2L, OCTET_LENGTH, INT, "é"),
        row(4L, BITAND, INT, 6, 12),
        row(14L, BITOR, INT, 6, 12),
        row(-7L, BITXOR, INT, 6, -1),
        row(3L, REGEXP_COUNT, INT, "a1b22c333", "[0-9]+"),
        row(3L, REGEXP_INSTR, INT, "😀ab", "b"),
        row(true, SIMILAR, BOOLEAN, "ab.\n7", "(a|b)+._[[:DIGIT:]]%"),
        row(false, SIMILAR, BOOLEAN, "abc", "a.c"),
        row(false, SIMILAR, BOOLEAN, "ab", "a|b"),
        row(true, SIMILAR, BOOLEAN, "5%(^_", "[^a]!%!(^[_]", "!"),
        row(bad("ends in its escape"), SIMILAR, BOOLEAN, "a", "a!", "!"),
        row("😀c😀", TRANSLATE, STRING, "abca", "ab", "😀"),
        row("[::1]", PARSE_URL, STRING, url, "HOST"),
        row("ann:x", PARSE_URL, STRING, url, "USERINFO"),
        row("/a b/c?k=1&key=2", PARSE_URL, STRING, url, "FILE"),
        row("2", PARSE_URL, STRING, url, "QUERY", "key"),
        row(null, PARSE_URL, STRING, url, "QUERY", "ey"),
        row(null, PARSE_URL, STRING, "http://host:port/", "PATH"),
        row("900150983cd24fb0d6963f7d28e17f72", DIGEST, STRING, "abc", "MD5"),
        row("w6k=", TO_BASE64, STRING, "é"),
        row("é", FROM_BASE64, STRING, "w6k="),
        row(bad("is not Base64"), FROM_BASE64, STRING, "w!"),
        row("é at 1.5", PRINTF, STRING, "%s at %s", "é", "1.5"),
        row(null, PRINTF, STRING, "%s and %s", "one"),
        row(96354L, HASH_CODE, INT, "abc"),
        row("a+%C3%A9%2F", URL_ENCODE, STRING, "a é/"),
        row(null, URL_DECODE, STRING, "%x"),
        row("C3A9", HEX, STRING, "é"),
        row("FF", HEX, STRING, 255),
        row("101", BIN, STRING, 5));
  }

  private static Stream<Row> text() {
    return Stream.of(
        row(true, LIKE, BOOLEAN, "a😀\nc", "a_%c"),
        row(false, LIKE, BOOLEAN, "abc", "a.c"),
        row(true, LIKE, BOOLEAN, "5%!", "_!%!!", "!"),
        row(false, LIKE, BOOLEAN, "55", "_!%", "!"),
        row(false, LIKE, BOOLEAN, "a".repeat(500), "%a".repeat(50) + "b"),
        row(bad("'a' LIKE 'a!' ESCAPE '!' escapes something"), LIKE, BOOLEAN, "a", "a!", "!"),
        row(bad("needs an escape of one character"), LIKE, BOOLEAN, "a", "a", ""),
        row("aé", CONCAT, STRING, "a", "", "é", ""),
        row(null, CONCAT, STRING, "a", STRING),
        row("a--b", CONCAT_WS, STRING, "-", "a", STRING, "", "b"),
        row(null, CONCAT_WS, STRING, STRING, "a"),
        row("ÉI", UPPER, STRING, "éi"),
        row("éi", LOWER, STRING, "ÉI"),
        row("Room 2b-West", INITCAP, STRING, "rOOM 2B-west"),
        row(2L, CHAR_LENGTH, INT, "é😀"),
        row("😀c", SUBSTRING, STRING, "a😀cd", 2, 2),
        row("cd", SUBSTRING, STRING, "abcd", -2),
        row("a", SUBSTRING, STRING, "abcd", 0, 1),
        row("", SUBSTRING, STRING, "abcd", -5),
        row("", SUBSTRING, STRING, "abcd", Long.MAX_VALUE, Long.MAX_VALUE),
        row(null, SUBSTRING, STRING, "abcd", 1, -1),
        row("😀", LEFT, STRING, "😀b", 1),
        row("", LEFT, STRING, "ab", -1),
        row("😀", RIGHT, STRING, "a😀", 1),
        row("ab", RIGHT, STRING, "ab", 9),
        row("a b", TRIM, STRING, "😀 a b 😀", " 😀"),
        row("10", LTRIM, STRING, "0010", "0"),
        row("", RTRIM, STRING, "00", "0"),
        row("😀-😀ab", LPAD, STRING, "ab", 5, "😀-"),
        row("a", LPAD, STRING, "ab", 1, "-"),
        row("ab--", RPAD, STRING, "ab", 4, "-"),
        row(null, RPAD, STRING, "ab", 4, ""),
        row(tooLong("RPAD('a', 1000001, '-')"), RPAD, STRING, "a", 1_000_001, "-"),
        row("1.5", REPLACE, STRING, "1,5", ",", "."),
        row("-😀-", REPLACE, STRING, "😀", "", "-"),
        row(tooLong("...')"), REPLACE, STRING, "a".repeat(2_000), "a", "b".repeat(2_000)),
        row(2L, POSITION, INT, "b", "😀bab"),
        row(4L, POSITION, INT, "b", "😀bab", 3),
        row(0L, POSITION, INT, "c", "ab"),
        row("abab", REPEAT, STRING, "ab", 2),
        row("", REPEAT, STRING, "ab", -1),
        row(tooLong("9223372036854775807)"), REPEAT, STRING, "ab", Long.MAX_VALUE),
        row("b😀a", REVERSE, STRING, "a😀b"),
        row("", SPLIT_INDEX, STRING, "a||||c", "||", 1),
        row("c", SPLIT_INDEX, STRING, "a||||c", "||", 2),
        row(null, SPLIT_INDEX, STRING, "a/b", "/", 2),
        row(97L, ASCII, INT, "ab"),
        row(0L, ASCII, INT, ""),
        row(true, REGEXP, BOOLEAN, "abc", "b+"),
        row(false, REGEXP, BOOLEAN, "a".repeat(10_000), "(a+)+b"),
        row(bad("cannot be used"), REGEXP, BOOLEAN, "a", "(a"),
        row(
            new Failure(Category.LIMIT_EXCEEDED, "repeats too much"),
            REGEXP,
            BOOLEAN,
            "a",
            "((a{99}){99}){9,99}"),
        row("12", REGEXP_EXTRACT, STRING, "s-12", "-(\\d+)", 1),
        row(null, REGEXP_EXTRACT, STRING, "s-12", "-(\\d+)", 2),
        row("a$1b$1", REGEXP_REPLACE, STRING, "a1b2", "(\\d)", "$1"),
        row("a", NOT_NULL, STRING, "a", "k"),
        row("-U", ScalarFunction.ROW_KIND_TEXT, STRING, 3),
        row(3L, ScalarFunction.ROW_KIND_CODE, Type.TINYINT, "-U"),
        row(bad("column k is declared NOT NULL"), NOT_NULL, STRING, STRING, "k"),
        row("a", SINGLE_VALUE, STRING, "a", 1L),
        row(bad("gives 2 rows"), SINGLE_VALUE, STRING, "a", 2L),
        row("a", CHR, STRING, 353));
  }

  private static Stream<Row> shifts() {
    Failure outOfRange = overflow("is outside the years 0000 to 9999");
    LocalDateTime lastDay = time("9999-12-31T12:00");
    return Stream.of(
        row(time("2024-02-29T13:45:56"), ADD_MICROS, MICROS, THURSDAY, -789_012L),
        row(outOfRange, ADD_MICROS, MICROS, THURSDAY, Long.MAX_VALUE),
        row(time("2025-02-28T13:45:56.789012"), ADD_MONTHS, MICROS, THURSDAY, 12L),
        row(LocalDate.of(2024, 2, 29), ADD_MONTHS, DATE, LocalDate.of(2024, 3, 31), -1L),
        row(outOfRange, ADD_MONTHS, MICROS, THURSDAY, Long.MIN_VALUE),
        row(-13L, TIMESTAMP_DIFF, BIGINT, "HOUR", THURSDAY, time("2024-02-29T00:00")),
        row(1L, TIMESTAMP_DIFF, BIGINT, "MONTH", time("2024-01-31T00:00"), THURSDAY),
        row(0L, TIMESTAMP_DIFF, BIGINT, "YEAR", THURSDAY, time("2025-02-28T13:00")),
        row(-1L, TIMESTAMP_DIFF, BIGINT, "QUARTER", THURSDAY, time("2023-11-01T00:00")),
        row(789L, EXTRACT, BIGINT, "MILLISECOND", THURSDAY),
        row(5L, EXTRACT, BIGINT, "DOW", THURSDAY),
        row(4L, EXTRACT, BIGINT, "ISODOW", THURSDAY),
        row(60L, EXTRACT, BIGINT, "DOY", THURSDAY),
        row(2025L, EXTRACT, BIGINT, "ISOYEAR", time("2024-12-31T00:00")),
        row(-1L, EXTRACT, BIGINT, "EPOCH", time("1969-12-31T23:59:59.5")),
        row(time("2024-02-25T00:00"), FLOOR_TIME, MICROS, "WEEK", THURSDAY),
        row(time("2024-04-01T00:00"), CEIL_TIME, MICROS, "QUARTER", THURSDAY),
        row(lastDay, CEIL_TIME, MICROS, "HOUR", lastDay),
        row(outOfRange, CEIL_TIME, MICROS, "DAY", lastDay));
  }

  private static Stream<Row> conversions() {
    Failure outOfRange = overflow("is outside the years 0000 to 9999");
    LocalDateTime newYear = time("2025-01-01T00:00");
    return Stream.of(
        row(THURSDAY, MAKE_TIMESTAMP, MICROS, 2024, 2, 29, 13, 45, 56.789012),
        row(newYear, MAKE_TIMESTAMP, MICROS, 2024, 12, 31, 24, 0, 0.0),
        row(newYear, MAKE_TIMESTAMP, MICROS, 2024, 12, 31, 23, 59, 60.0),
        row(null, MAKE_TIMESTAMP, MICROS, 2024, 13, 1, 25, 0, DOUBLE),
        row(
            bad("(2024, 1, 1, 24, 1, 0.0) names a time that"),
            MAKE_TIMESTAMP,
            MICROS,
            2024,
            1,
            1,
            24,
            1,
            0.0),
        row(outOfRange, MAKE_TIMESTAMP, MICROS, 9999, 12, 31, 24, 0, 0.0),
        row(LocalDate.of(1969, 7, 20), MAKE_DATE, DATE, 1969, 7, 20),
        row(
            bad("MAKE_DATE(2023, 2, 29) names a day that does not exist"),
            MAKE_DATE,
            DATE,
            2023,
            2,
            29),
        row(bad("names a day"), MAKE_DATE, DATE, 2023, (1L << 32) + 1, 1),
        row(outOfRange, MAKE_DATE, DATE, 10_000, 1, 1),
        row(THURSDAY, TO_TIMESTAMP, MICROS, "2024-02-29 13:45:56.789012"),
        row(time("2004-03-10T18:00"), TO_TIMESTAMP, MILLIS, "10/03/2004 18.00", "dd/MM/yyyy HH.mm"),
        row(null, TO_TIMESTAMP, MILLIS, "10 March", "dd/MM/yyyy"),
        row(LocalDate.of(1960, 1, 2), TO_DATE, DATE, "2.1.1960", "d.M.yyyy"),
        row(null, TO_DATE, DATE, "2024-13-01"),
        row(newYear, FROM_EPOCH, MILLIS, 1_735_689_600_000L, 3),
        row(time("2025-01-01T00:00:00.001"), FROM_EPOCH, MILLIS, 1_735_689_600.001, 0),
        row(time("1969-12-31T23:59:58.5"), FROM_EPOCH, MILLIS, -1.5, 0),
        row(outOfRange, FROM_EPOCH, MILLIS, 1_735_689_600_000L, 0),
        row(outOfRange, FROM_EPOCH, MILLIS, Double.NaN, 0),
        row("Thu 29 February 13:45", DATE_FORMAT, STRING, THURSDAY, "EEE d MMMM HH:mm"),
        row(THURSDAY.plusHours(1), CHANGE_ZONE, MICROS, THURSDAY, "UTC", "Europe/Rome"),
        row(bad("is not a time zone"), CHANGE_ZONE, MICROS, THURSDAY, "UTC", "Rome"),
        row(bad("cannot be used"), DATE_FORMAT, STRING, THURSDAY, "{"));
  }

  private static void check(Supplier<Object> result, Object expected) {
    if (expected instanceof Failure failure) {
      assertThatThrownBy(result::get)
          .hasMessageContaining(failure.message())
          .isInstanceOfSatisfying(
              UserException.class, e -> assertThat(e.category()).isEqualTo(failure.category()));
    } else if (expected instanceof About about) {
      assertThat((Double) result.get()).isCloseTo(about.value(), within(1e-12));
    } else {
      assertThat(result.get()).isEqualTo(expected);
    }
  }

  private static Row row(Object expected, ScalarFunction function, Type type, Object... arguments) {
    return new Row(Example.of(function, type, arguments), expected);
  }

  private static Failure overflow(String message) {
    return new Failure(OVERFLOW, message);
  }

  private static Failure bad(String message) {
    return new Failure(BAD_VALUE, message);
  }

  private static Failure tooLong(String call) {
    return new Failure(LIMIT_EXCEEDED, call + " is longer than the limit of 1000000 characters");
  }

  private static BigDecimal decimal(String text) {
    return new BigDecimal(text);
  }

  private static LocalDateTime time(String text) {
    return LocalDateTime.parse(text);
  }
}
