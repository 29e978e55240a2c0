package dev.strum.columns.text;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.List;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.Combinators;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import net.jqwik.api.constraints.IntRange;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class CellParserTest {
  /** Reads one cell below a row of NULLs, which settles nothing about it. */
  private static Reading cell(String type, String text, String... options) {
    Reading reading = Reading.of("csv", "k STRING, v " + type, "k;v\na;\nb;" + text, options);
    List<List<Object>> values =
        reading.values().stream().skip(1).map(row -> row.subList(1, 2)).toList();
    return new Reading(values, reading.lines(), reading.faults(), reading.passedOver());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT           | 1.0                  | 1
          INT           | 1.000                | 1
          INT           | +1e3                 | 1000
          TINYINT       | -128                 | -128
          BIGINT        | -9223372036854775808 | -9223372036854775808
          DOUBLE        | 1,234                | 1.234
          DOUBLE        | -1,5E-3              | -0.0015
          DOUBLE        | −.5                  | -0.5
          DOUBLE        | -0                   | -0.0
          DOUBLE        | -Inf                 | -Infinity
          DOUBLE        | NaN                  | null
          DOUBLE        | n/a                  | null
          INT           | ?                    | null
          DATE          | NULL                 | null
          STRING        | NA                   | NA
          STRING        | ""                   | null
          DECIMAL(3,2)  | -1.005               | -1.01
          DECIMAL(2,2)  | 0                    | 0.00
          DECIMAL(30,1) | 1e25                 | 10000000000000000000000000.0
          BOOLEAN       | Yes                  | true
          BOOLEAN       | 0                    | false
          DATE          | 1969-12-31 00:00:00  | 1969-12-31
          TIMESTAMP(1)  | 1969-12-31 23:59:59.99 | 1969-12-31T23:59:59.900
          TIMESTAMP(6)  | 1800000000           | 2027-01-15T08:00
          TIMESTAMP(6)  | 1800000000.25        | 2027-01-15T08:00:00.250
          TIMESTAMP(6)  | 1800000000123        | 2027-01-15T08:00:00.123
          TIMESTAMP(6)  | 1800000000123456     | 2027-01-15T08:00:00.123456
          TIMESTAMP(6)  | 1800000000123456789  | 2027-01-15T08:00:00.123456
          """)
  void reads(String type, String text, String expected) {
    assertThat(cell(type, text).rows()).containsExactly(expected);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          INT          | 1.5                 | DOUBLE or DECIMAL
          INT          | 1,000               | csv.decimal-separator
          INT          | 2147483648          | range
          BIGINT       | 9223372036854775808 | range
          DOUBLE       | 1e999               | range
          FLOAT        | 1e39                | range
          DECIMAL(3,2) | 9.995               | range
          DECIMAL(3,2) | 10                  | range
          DOUBLE       | 1,234.5             | csv.decimal-separator
          DOUBLE       | 1 234               | csv.decimal-separator
          DOUBLE       | 1d                  | csv.null-literal
          DOUBLE       | 0x1p3               | csv.null-literal
          DOUBLE       | -                   | csv.null-literal
          BOOLEAN      | 2                   | true or false
          DATE         | 2027-01-01 10:00    | TIMESTAMP
          TIMESTAMP(3) | 03/04/2027 10:00    | timestamp-format
          TIMESTAMP(3) | 180000000012        | timestamp-format
          """)
  void rejectsWithThePlaceAndTheFix(String type, String text, String advice) {
    assertThat(cell(type, text).rows())
        .singleElement()
        .asString()
        .contains("in, line 3: column v", '"' + text + '"', type.replace(",", ", "), advice);
  }

  @Test
  void theNullLiteralIsComparedAsANumberOutsideText() {
    assertThat(cell("DOUBLE", "-200,0", "csv.null-literal", "-200").rows()).containsExactly("null");
    assertThat(cell("INT", "-999.90", "csv.null-literal", "-999.9").rows()).containsExactly("null");
    assertThat(cell("STRING", "-200", "csv.null-literal", "-200").rows()).containsExactly("null");
    assertThat(cell("STRING", "-200.0", "csv.null-literal", "-200").rows())
        .containsExactly("-200.0");
    assertThat(
            cell("BIGINT", "9223372036854775806", "csv.null-literal", "9223372036854775807").rows())
        .containsExactly("9223372036854775806");
  }

  @Test
  void aMarkThatTheFirstRowDoesNotUseMayBeOneOfThousands() {
    assertThat(Reading.of("csv", "k STRING, v DOUBLE", "k\tv\na\t987.5\nb\t1,234\n").faults())
        .hasSize(1);
    assertThat(Reading.of("csv", "k STRING, v DOUBLE", "k;v\na;987,5\nb;1.234\n").faults())
        .hasSize(1);
    assertThat(Reading.of("csv", "k STRING, v DOUBLE", "k,v\na,\"1,5\"\n").faults()).hasSize(1);
  }

  @Test
  void aDeclaredDecimalSeparatorAllowsThousands() {
    assertThat(cell("DOUBLE", "1,234.5", "csv.decimal-separator", ".").rows())
        .containsExactly("1234.5");
    assertThat(cell("INT", "1.234", "csv.decimal-separator", ",").rows()).containsExactly("1234");
    assertThat(cell("DOUBLE", "1 234,5", "csv.decimal-separator", ",").rows())
        .containsExactly("1234.5");
    assertThat(cell("DOUBLE", "1,5", "csv.decimal-separator", ".").faults()).hasSize(1);
  }

  @Test
  void timesFollowTheirOptions() {
    assertThat(cell("TIMESTAMP(0)", "2027-07-01 12:00", "timezone", "Europe/Rome").rows())
        .containsExactly("2027-07-01T10:00");
    assertThat(cell("TIMESTAMP(0)", "2027-07-01 12:00Z", "timezone", "Europe/Rome").rows())
        .containsExactly("2027-07-01T12:00");
    assertThat(
            cell("DATE", "3/4/2027", "timezone", "+09:00", "timestamp-format", "dd/MM/yyyy").rows())
        .containsExactly("2027-04-03");
    assertThat(cell("TIMESTAMP(3)", "1500", "timestamp-format", "epoch-millis").rows())
        .containsExactly("1970-01-01T00:00:01.500");
  }

  @ParameterizedTest
  @CsvSource({
    "encoding, ebcdic-9",
    "timezone, Mars",
    "csv.field-delimiter, ::",
    "csv.allow-comments, 1",
    "csv.field-delimiter, \""
  })
  void refusesAMalformedOption(String key, String value) {
    assertThatThrownBy(() -> cell("INT", "1", key, value))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(key, value);
  }

  @Test
  void messagesCannotDriveATerminal() {
    assertThat(cell("INT", "\u001b[2J").faults()).singleElement().asString().contains("\\u001b[2J");
  }

  @Provide
  Arbitrary<String> numerals() {
    return Combinators.combine(
            Arbitraries.of("", "-", "+"),
            Arbitraries.strings().numeric().ofMinLength(1).ofMaxLength(20),
            Arbitraries.strings()
                .numeric()
                .ofMaxLength(20)
                .map(digits -> digits.isEmpty() ? "" : "." + digits),
            Arbitraries.oneOf(
                Arbitraries.just(""),
                Arbitraries.integers().between(-60, 15).map(power -> "e" + power)))
        .as((sign, whole, fraction, exponent) -> sign + whole + fraction + exponent);
  }

  @Property(seed = "1")
  void floatingNumbersAgreeWithTheJdk(@ForAll("numerals") String text) {
    assertThat(cell("DOUBLE", text).values()).containsExactly(List.of(Double.parseDouble(text)));
    assertThat(cell("FLOAT", text).values())
        .containsExactly(List.of((double) Float.parseFloat(text)));
  }

  @Property(seed = "1")
  void decimalsAgreeWithTheJdk(
      @ForAll("numerals") String text,
      @ForAll @IntRange(min = 1, max = 38) int precision,
      @ForAll @IntRange(max = 38) int digits) {
    int scale = digits % (precision + 1);
    BigDecimal expected = new BigDecimal(text).setScale(scale, RoundingMode.HALF_UP);
    assertThat(cell("DECIMAL(" + precision + "," + scale + ")", text).values())
        .isEqualTo(expected.precision() > precision ? List.of() : List.of(List.of(expected)));
  }

  @Property(seed = "1")
  void integersAgreeWithTheJdk(@ForAll("numerals") String text) {
    BigDecimal number = new BigDecimal(text);
    boolean fits = number.compareTo(BigDecimal.valueOf(number.longValue())) == 0;
    assertThat(cell("BIGINT", text).values())
        .isEqualTo(fits ? List.of(List.of(number.longValue())) : List.of());
  }
}
