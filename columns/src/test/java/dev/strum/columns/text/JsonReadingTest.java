package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.ByteArrayInputStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class JsonReadingTest {
  private static final String COLUMNS = "k STRING, v DOUBLE";

  /** Reads JSON written with apostrophes for quotes. */
  private static Reading read(String text, String... options) {
    return Reading.of("json", COLUMNS, text.replace('\'', '"'), options);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "{'k':'a','v':1.5}\n{'k':'b','v':null}\n",
        "\uFEFF{'k':'a','v':15e-1}\r\n\r\n\uFEFF{'k':'b'}",
        "{'k':'a','v':1.5}{'k':'b','v':NaN}",
        "[{'k':'a','v':'1.5'},{'k':'b','v':''}]",
        "[\n  {\n    'k': 'a',\n    'v': 1.5\n  },\n  {\n    'k': 'b'\n  }\n]\n",
        "{'V':1.5,' K ':'\\u0061'}\n{'K':'x','k':'b','v':'N/A'}",
        "{'x':{'k':['}\\'\\\\',{}]},'k':'a','v':1.5}\n{'x':[\n{},\n{}],'k':'b'}"
      })
  void readsTheSameRowsFromEveryLayout(String text) {
    assertThat(read(text).rows()).containsExactly("a|1.5", "b|null");
  }

  @Test
  void aTextColumnTakesAnyValueAsItWasWritten() {
    assertThat(
            read("{'k':1.50} {'k':true} {'k':''} {'k':'null'} {'k':{'a': [1]}} {'k':null}").rows())
        .containsExactly(
            "1.50|null", "true|null", "|null", "null|null", "{\"a\": [1]}|null", "null|null");
  }

  @Test
  void aBareValueFillsAnOnlyColumn() {
    assertThat(Reading.of("json", "v INT", "1\n[2, \"3\" ]\n4").rows())
        .containsExactly("1", "2", "3", "4");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          {'k':'x','v':'warm'}       | column v has "warm"
          {'k':'x','v':true}         | column v has "true"
          {'k':'x','v':[1]}          | column v has "[1]"
          {'k':'x','v':01}           | not valid JSON
          {'k':'x','v':1.}           | not valid JSON
          {'k':'x','v':1,}           | not valid JSON
          {'k':'x','v':1             | breaks off
          {'k':'x','v':              | not valid JSON
          {'k':'x                    | breaks off
          {'k':'x','y':{'z':1        | breaks off
          {'k':'x','k':'y'}          | twice
          {'k':'\\ud800'}            | surrogate
          {'data':[{'k':'x','v':1}]} | inside another field
          12                         | not a JSON object
          booting, please wait       | not valid JSON
          """)
  void aBadLineCostsOneRow(String line, String reason) {
    Reading reading = read("{'k':'a','v':1}\n" + line + "\n{'k':'b','v':2}\n");
    assertThat(reading.lines()).containsExactly(1L, 3L);
    assertThat(reading.faults()).singleElement().asString().contains("line 2", reason);
  }

  @Test
  void noticesAnInputThatBreaksOff() {
    assertThat(read("[{'k':'a'},\n").faults()).singleElement().asString().contains("array");
    assertThat(read("{'k':'a'}\n{'k':'b','v':1").faults())
        .singleElement()
        .asString()
        .contains("line 2");
    assertThatThrownBy(() -> read("{'k':[\n{'k':'a'}\n"))
        .hasMessageContainingAll("line 1", "never closed");
  }

  @Test
  void aMissingFieldCanBeMadeAFault() {
    assertThat(read("{'k':'a'}", "json.fail-on-missing-field", "true").faults())
        .singleElement()
        .asString()
        .contains("no field \"v\"");
  }

  @Test
  void rejectsTextThatIsNotUtf8() {
    byte[] text = "{\"k\":\"a\"}\n{\"k\":\"é\"}".getBytes(ISO_8859_1);
    assertThat(Reading.of("json", Reading.schema(COLUMNS), new ByteArrayInputStream(text)).faults())
        .singleElement()
        .asString()
        .contains("line 2", "'encoding'");
  }

  @Test
  void refusesRecordsPastTheLimits() {
    assertThatThrownBy(() -> read("{'k':" + "[".repeat(JsonScanner.MAX_DEPTH)))
        .hasMessageContaining("nested");
    assertThatThrownBy(
            () -> read("{'k':'" + "x".repeat(RecordScanner.MAX_RECORD_BYTES + 99) + "'}"))
        .hasMessageContaining("limit of 6 MiB");
  }

  @Test
  void anArrayMayBeLongerThanAnyRecord() {
    String record = "{'v':1,'x':'" + "x".repeat(1 << 16) + "'}";
    assertThat(read("[" + (record + ",").repeat(299) + record + "]").values()).hasSize(300);
  }
}
