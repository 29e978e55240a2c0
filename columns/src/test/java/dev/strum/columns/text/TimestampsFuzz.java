package dev.strum.columns.text;

import static dev.strum.columns.text.Timestamps.INVALID;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.code_intelligence.jazzer.api.FuzzedDataProvider;
import com.code_intelligence.jazzer.junit.FuzzTest;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import java.time.DateTimeException;
import java.time.LocalDateTime;
import java.time.OffsetDateTime;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.Locale;
import java.util.regex.Pattern;

class TimestampsFuzz {
  private static final List<ZoneId> ZONES =
      List.of(ZoneOffset.UTC, ZoneId.of("-09:30"), ZoneId.of("Europe/Rome"));

  /** Where Strum and the JDK claim the same spellings: no hour 24, and no more than nanoseconds. */
  private static final Pattern COMMON =
      Pattern.compile(
          "\\d{4}-\\d\\d-\\d\\dT(?!24)\\d\\d:\\d\\d(:\\d\\d(\\.\\d{1,9})?)?(Z|[+-]\\d\\d:\\d\\d)?");

  private static final List<String> PATTERNS =
      List.of(
          "dd/MM/yyyy HH:mm:ss.SSS",
          "M/d/yyyy H:mm",
          "d MMM yy hh:mm a XXX",
          "yyyy-DDD HH:mm VV",
          "EEE yyyyMMddHHmmss");

  @FuzzTest
  void iso(FuzzedDataProvider data) {
    ZoneId zone = data.pickValue(ZONES);
    String text = spoilt(DateTimeFormatter.ISO_OFFSET_DATE_TIME.format(timeOf(data)), data);
    long micros = parse(Timestamps.iso(zone), text);
    if (COMMON.matcher(text).matches()) {
      assertThat(micros).as(text).isEqualTo(byTheJdk(text, zone));
    }
    if (micros != INVALID) {
      String printed = Timestamps.format(micros, 6);
      assertThat(LocalDateTime.parse(printed.replace(' ', 'T')))
          .isEqualTo(Values.toDateTime(micros));
    }
  }

  /** Any pattern is refused or reads any text, and the quick reading is the JDK's. */
  @FuzzTest
  void patterns(FuzzedDataProvider data) {
    ZoneId zone = data.pickValue(ZONES);
    String pattern = spoilt(data.pickValue(PATTERNS), data);
    Timestamps.Parser parser;
    try {
      parser = Timestamps.pattern(pattern, zone);
    } catch (UserException refused) {
      return;
    }
    String text = spoilt(printed(timeOf(data), pattern), data);
    assertThat(parse(parser, text))
        .as("%s by %s", text, pattern)
        .isEqualTo(parse(new PatternTimestampParser(pattern, zone), text));
  }

  /** Also checks that the bytes around the text have no say. */
  private static long parse(Timestamps.Parser parser, String text) {
    byte[] alone = text.getBytes(UTF_8);
    byte[] amid = ("11" + text + "11111111").getBytes(UTF_8);
    long micros = parser.parse(alone, 0, alone.length);
    assertThat(parser.parse(amid, 2, 2 + alone.length)).as(text).isEqualTo(micros);
    return micros;
  }

  private static long byTheJdk(String text, ZoneId zone) {
    try {
      OffsetDateTime time =
          DateTimeFormatter.ISO_DATE_TIME.parseBest(text, OffsetDateTime::from, LocalDateTime::from)
                  instanceof OffsetDateTime given
              ? given
              : LocalDateTime.parse(text).atZone(zone).toOffsetDateTime();
      return time.toEpochSecond() * 1_000_000 + time.getNano() / 1000;
    } catch (DateTimeException invalid) {
      return INVALID;
    }
  }

  private static String printed(OffsetDateTime time, String pattern) {
    try {
      return DateTimeFormatter.ofPattern(pattern, Locale.ENGLISH).format(time.toZonedDateTime());
    } catch (DateTimeException unprintable) {
      return "";
    }
  }

  private static OffsetDateTime timeOf(FuzzedDataProvider data) {
    return Values.toDateTime(data.consumeLong(-62_167_219_200_000_000L, 253_402_300_799_999_999L))
        .atOffset(ZoneOffset.ofTotalSeconds(60 * data.consumeInt(-18 * 60, 18 * 60)));
  }

  private static String spoilt(String text, FuzzedDataProvider data) {
    StringBuilder spoilt = new StringBuilder(text);
    for (int edit = data.consumeInt(0, 4); edit > 0; edit--) {
      int at = data.consumeInt(0, spoilt.length());
      if (data.consumeBoolean()) {
        spoilt.replace(at, at + 1, Integer.toString(data.consumeInt(0, 9)));
      } else {
        spoilt.replace(at, at + data.consumeInt(0, 8), data.consumeAsciiString(8));
      }
    }
    return spoilt.toString();
  }
}
