package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.time.LocalDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.Random;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class TimestampsTest {
  private static final long YEAR_0_SECONDS = -62_167_219_200L;
  private static final long YEAR_10000_SECONDS = 253_402_300_800L;
  private static final Timestamps.Parser ISO = Timestamps.iso(ZoneOffset.UTC);

  private static long parse(Timestamps.Parser parser, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    return parser.parse(bytes, 0, bytes.length);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          2027-01-05                           | 2027-01-05T00:00
          ' 2027/1/5  7:08 '                   | 2027-01-05T07:08
          2027-01-05t07                        | 2027-01-05T07:00
          20270105T070809Z                     | 2027-01-05T07:08:09
          2027-01-05 07:08:09,123456789        | 2027-01-05T07:08:09.123456
          2027-01-05T07:08:09+0530             | 2027-01-05T01:38:09
          2027-01-05 07:08:09.5 -03            | 2027-01-05T10:08:09.5
          2027-01-05 07:08:09 UTC              | 2027-01-05T07:08:09
          2027-01-05T07:08+01:00[Europe/Rome]  | 2027-01-05T06:08
          2027-01-05 12:08:09 AM               | 2027-01-05T00:08:09
          2027-01-05 24:00:00                  | 2027-01-06T00:00
          """)
  void readsTheUsualSpellings(String text, LocalDateTime expected) {
    assertThat(parse(ISO, text)).isEqualTo(Values.toMicros(expected));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "2027",
        "2027-02-29",
        "2027-13-01",
        "2027-01-00",
        "01/02/2027",
        "27-01-05",
        "2027-01-05 24:00:01",
        "2027-01-05 10:60:00",
        "2027-01-05 10:00:00.",
        "2027-01-05 10:00.5",
        "2027-01-05 10:00:00 CET",
        "2027-01-05 10:00:00+25:00",
        "2027-01-05 10:00:00-18:01",
        "2027-01-05 13:00 PM",
        "2O27-01-05"
      })
  void refusesWhatIsNoTimeOrAmbiguous(String text) {
    assertThat(parse(ISO, text)).isEqualTo(Timestamps.INVALID);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          MM/dd/yy hh:mm:ss a       | 06/21/16 12:50:13 am      | 2016-06-20T23:50:13
          dd/MM/yyyy HH.mm.ss       | 1/3/2004 8.00.00          | 2004-03-01T07:00
          d MMM yyyy                | 5 JANUARY 2027            | 2027-01-04T23:00
          yyyyMMddHH                | 2027010507                | 2027-01-05T06:00
          yyyyMMddHHmmssSSS         | 20270105070809123         | 2027-01-05T06:08:09.123
          yyyy-MM-dd h a            | 2027-01-05 7 PM           | 2027-01-05T18:00
          yyyy-DDD HH:mm:ss.SSS     | 2027-032 01:00:00.5       | 2027-02-01T00:00:00.5
          dd/MMM/yyyy:HH:mm:ss Z    | 05/Jan/2027:07:08:09 -0200 | 2027-01-05T09:08:09
          HH:mm                     | 07:08                     | 1970-01-01T06:08
          """)
  void readsByPatternInAZone(String pattern, String text, LocalDateTime expected) {
    assertThat(parse(Timestamps.pattern(pattern, ZoneId.of("+01:00")), text))
        .isEqualTo(Values.toMicros(expected));
  }

  @ParameterizedTest
  @ValueSource(strings = {"30/02/2027", "01/13/2027", "01/02/27", "01/02/2027 10:00"})
  void aPatternBendsNoDateToFit(String text) {
    assertThat(parse(Timestamps.pattern("dd/MM/yyyy", ZoneOffset.UTC), text))
        .isEqualTo(Timestamps.INVALID);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "yyyy-MM-dd hh:mm",
        "YYYY-MM-dd",
        "yyyy-MM-DD",
        "yyyy-mm-dd HH:mm",
        "yyyy-mm",
        "yyyy-MM-ddTHH",
        "ppHmm",
        "yyyyyyyyyyyy"
      })
  void refusesAPatternThatWouldMisread(String pattern) {
    assertThatThrownBy(() -> Timestamps.pattern(pattern, ZoneOffset.UTC))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(pattern);
  }

  @Property(seed = "1")
  void agreesWithTheJdk(
      @ForAll @LongRange(min = YEAR_0_SECONDS, max = YEAR_10000_SECONDS - 1) long seconds,
      @ForAll @IntRange(max = 999_999) int fraction,
      @ForAll @IntRange(min = -18 * 60, max = 18 * 60) int offsetMinutes) {
    long micros = seconds * 1_000_000 + fraction;
    LocalDateTime time = Values.toDateTime(micros);
    ZoneOffset offset = ZoneOffset.ofTotalSeconds(offsetMinutes * 60);
    assertThat(parse(ISO, time.toString())).isEqualTo(micros);
    assertThat(parse(ISO, time.atOffset(offset).toString()))
        .isEqualTo(micros - offsetMinutes * 60_000_000L);
    assertThat(Timestamps.format(micros, 4))
        .isEqualTo(DateTimeFormatter.ofPattern("uuuu-MM-dd HH:mm:ss.SSSS").format(time));
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"dd/MM/yyyy HH.mm.ss", "M/d/yyyy H:mm", "yyyy-MM-dd'T'HH:mm:ss.SSS", "d.M.yyyy"})
  void theQuickReadingOfAPatternAgreesWithTheGeneralOne(String pattern) {
    ZoneId zone = ZoneId.of("Europe/Rome");
    Timestamps.Parser quick = NumericPatternParser.of(pattern, zone).orElseThrow();
    Timestamps.Parser general = new PatternTimestampParser(pattern, zone);
    Random random = new Random(1);
    for (int i = 0; i < 2_000; i++) {
      String text =
          DateTimeFormatter.ofPattern(pattern).format(Values.toDateTime(random.nextLong(1L << 52)));
      assertThat(parse(quick, text)).as(text).isEqualTo(parse(general, text));
      int at = random.nextInt(text.length());
      String spoilt =
          text.substring(0, at)
              + "01369 /x".charAt(random.nextInt(8))
              + text.substring(at + random.nextInt(2));
      assertThat(parse(quick, spoilt)).as(spoilt).isIn(parse(general, spoilt), Timestamps.INVALID);
    }
  }
}
