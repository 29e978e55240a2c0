package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.io.ByteArrayInputStream;
import java.nio.charset.Charset;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class CsvLayoutTest {
  private static final String COLUMNS = "k STRING, t DATE, v DOUBLE";
  private static final String[] ROWS = {"a|2027-01-01|1.5", "b|2027-01-02|2.0"};

  private static Reading read(String text, String... options) {
    return Reading.of("csv", COLUMNS, text, options);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "k,t,v\na,2027-01-01,1.5\nb,2027-01-02,2\n",
        "k,t,v\r\na,2027-01-01,1.5\r\nb,2027-01-02,2",
        "k,t,v\r\na,2027-01-01,1.5\r\nb,2027-01-02,2\r\n\032",
        "k,t,v\na,2027-01-01,1.5\nb,2027-01-02,2\n\0\0\0\0",
        "k,t,v\ra,2027-01-01,1.5\rb,2027-01-02,2\r",
        "V,other,other, T ,K\n1.5,x,y,2027-01-01,a\n2,,,2027-01-02,b\n",
        "k;t;v;;\na;2027-01-01;1,5;;\nb;2027-01-02;2;;\n;;;;\n",
        "k\tt\tv\na\t2027-01-01\t1,5\nb\t2027-01-02\t2\n",
        "k|t|v\na|2027-01-01|1.5\nb|2027-01-02|2\n",
        "  k   t  v\n  a   2027-01-01 \t1.5 \n  \n  b   2027-01-02  2\n",
        "k, t, v\na, 2027-01-01, 1.5\n b , \"2027-01-02\", 2\n",
        "\"k\",\"t\",\"v\"\n\"a\",\"2027-01-01\",\"1.5\"\n\"\",\"\",\"\"\n\"b\",\"2027-01-02\",\"2\"\n",
        "k,t,v\na,2027-01-01,1.5,\nb,2027-01-02,2,\n",
        "sep=:\nk:t:v\na:2027-01-01:1.5\nb:2027-01-02:2\n",
        "Hall 5\nk,the key\nSaved,2027-02-01,3,x\n\nk,t,v\n,day,1/min\n,,Avg\na,2027-01-01,1.5\nb,2027-01-02,2",
        "\"k\",\"t\",\"v\"\n\"1\",\"a\",2027-01-01,1.5\n\"2\",\"b\",2027-01-02,2\n",
        "# k t v\na 2027-01-01 1.5\nb 2027-01-02 2\n",
        "\uFEFFLog\nk,t,v\n,day,C\na,2027-01-01,1.5\n\uFEFFLog\nK,T,V\n,day,C\nb,2027-01-02,2\n",
        "a,2027-01-01,1.5,more\nb,2027-01-02,2\n",
        "a;2027-01-01;1,5\nb;2027-01-02;2\n",
        "a   2027-01-01 1.5\nb   2027-01-02   2\n",
        "Log of hall five\nname,day,level\na,2027-01-01,1.5\nb,2027-01-02,2\n"
      })
  void readsTheSameRowsFromEveryLayout(String text) {
    assertThat(read(text).rows()).containsExactly(ROWS);
  }

  @Test
  void countsWhatItPassesOverAndKnowsEachRowsLine() {
    Reading reading =
        read(
            "Title\n\nk,t,v\n,day,C\n\"a\r\nz\",2027-01-01,1\n# say,\"hi\n,,\nb,2027-01-02,2\n",
            "csv.allow-comments",
            "true");
    assertThat(reading.rows()).containsExactly("a\r\nz|2027-01-01|1.0", ROWS[1]);
    assertThat(reading.lines()).containsExactly(5L, 9L);
    assertThat(reading.passedOver()).isEqualTo(5);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\n\n", "\uFEFF", "k,t,v", "k,t,v\n,day,C\n"})
  void anInputMayHaveNoRows(String text) {
    assertThat(read(text).rows()).isEmpty();
  }

  @Test
  void takesNamesFromACommentOnlyIfItHasThemAll() {
    String text = "#yr gust wind\n#y m/s m/s\n2027 9 4\n";
    assertThat(Reading.of("csv", "yr INT, wind INT", text, "csv.allow-comments", "true").rows())
        .containsExactly("2027|4");
    assertThat(Reading.of("csv", "yr INT, peak INT", text, "csv.allow-comments", "true").rows())
        .containsExactly("2027|9");
  }

  @Test
  void aUnitRowMayBeBlankInTheDeclaredColumns() {
    assertThat(Reading.of("csv", "n INT", "n,v\nRN,C\n,Avg\n7,1\n").rows()).containsExactly("7");
  }

  @Test
  void aFirstRowOfNullsIsARow() {
    assertThat(read("k,t,v\na,,NA\n").rows()).containsExactly("a|null|null");
    assertThat(read("a,,NA\n").rows()).containsExactly("a|null|null");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "a,2027-01-01,warm\n",
        "a,01/02/2027,warm\n",
        "a,2027-01-01\n",
        "k,t,v\na,someday,1.5\n",
        "k,t,v\na,someday,21 C\n",
        "k,t,v\na,Jan 5 2027 10:00:00,warm\n",
        "k,t,v\nHall, north,2027-01-01,1\n",
        "k,t,v\na,2027-01-01,1,234\n"
      })
  void aBadFirstRowIsNoTitleOrUnitRow(String start) {
    Reading reading = read(start + "b,2027-01-02,2\n");
    assertThat(reading.faults()).hasSize(1);
    assertThat(reading.values()).hasSize(1);
  }

  @Test
  void aScrapOfALineDoesNotSettleTheSeparator() {
    Reading reading = Reading.of("csv", "n INT, v DOUBLE", "5\n2 2.5\n");
    assertThat(reading.rows()).hasSize(2).startsWith("2|2.5");
  }

  @Test
  void findsTheHeaderBelowALongPreamble() {
    String preamble = "Calibrated,2026-12-01,0.5\nby the maker\n".repeat(200);
    assertThat(read(preamble + "v,t,k\n1.5,2027-01-01,a\n").rows()).containsExactly(ROWS[0]);
  }

  @Test
  void aCommentAmongRowsNamesItsOption() {
    assertThat(read("a,2027-01-01,1\n# restart\n").faults())
        .singleElement()
        .asString()
        .contains("csv.allow-comments");
  }

  @Test
  void aColumnOfTheWrongTypeDoesNotTurnRowsIntoUnits() {
    assertThat(Reading.of("csv", "k STRING, v INT", "k,v\na,x\nb,y\n").faults()).hasSize(2);
    assertThat(read("k,t,v\n" + "a,x,y\n".repeat(9)).faults()).hasSize(9);
  }

  @Test
  void tablesOfTextAloneKeepEveryRow() {
    String columns = "name STRING, place STRING";
    assertThat(Reading.of("csv", columns, "a b,c d\ne,NA\n").rows())
        .containsExactly("a b|c d", "e|NA");
    assertThat(Reading.of("csv", columns, "name,place\na, b\nname,place\nc,d\n").rows())
        .containsExactly("a| b", "c|d");
    assertThat(Reading.of("csv", "note STRING", "all is well\n").rows())
        .containsExactly("all is well");
    assertThat(Reading.of("csv", columns, "name,x\n", "csv.header", "false").rows())
        .containsExactly("name|x");
  }

  @Test
  void refusesAHeaderThatLacksAColumn() {
    assertThatThrownBy(() -> read("Title\nk;t;value\na;2027-01-01;1\n"))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(
            "line 2", "lacks \"v\"", "\"k\", \"t\", \"v\"", "\"k\", \"t\", \"value\"");
    assertThatThrownBy(() -> Reading.of("csv", "a STRING, b STRING", "a,c\nx,y\n"))
        .hasMessageContaining("lacks \"b\"");
    assertThatThrownBy(() -> read("a,2027-01-01,1\n", "csv.header", "true"))
        .hasMessageContaining("found no header");
    assertThatThrownBy(() -> read("some\nprose\n")).hasMessageContaining("no row that fits");
  }

  @Test
  void refusesANameThatStandsTwiceUnlessCaseTellsThemApart() {
    assertThatThrownBy(() -> read("k,t,v,v\na,2027-01-01,1,2\n"))
        .hasMessageContaining("\"v\" more than once");
    assertThat(Reading.of("csv", "mm INT", "MM,mm\n1,2\n").rows()).containsExactly("2");
  }

  @Test
  void refusesAHeaderBelowRows() {
    String sorted = "a,2027-01-01,1\nk,t,v\n";
    assertThatThrownBy(() -> read(sorted)).hasMessageContaining("rows above the header");
    assertThat(read(sorted, "csv.header", "true").rows()).isEmpty();
    assertThatThrownBy(() -> read("k,t,v\na,2027-01-01,1\nv,t,k\n"))
        .hasMessageContainingAll("line 3", "other places");
  }

  @Test
  void rejectsRowsOfTheWrongWidth() {
    String text = "k,t,v,w\na,2027-01-01,1.5,0\nb,2027-01-02,2,0,0\nc,2027-01-03,3\nd,2027-01-04";
    assertThat(read(text).faults())
        .satisfiesExactly(
            fault -> assertThat(fault).contains("line 3", "has 5 fields"),
            fault -> assertThat(fault).contains("line 4", "3 of 4 fields"),
            fault -> assertThat(fault).contains("line 5", "none for column v"));
    assertThat(read(text, "csv.fail-on-missing-columns", "false").rows())
        .startsWith(ROWS[0], "c|2027-01-03|3.0", "d|2027-01-04|null");
  }

  @Test
  void readsQuotes() {
    assertThat(Reading.of("csv", "a STRING, b STRING", "a,b\n5\" pipe,\"x,\"\"\ny\"\"\"\n").rows())
        .containsExactly("5\" pipe|x,\"\ny\"");
    assertThat(Reading.of("csv", "a STRING", "a\n'x,y'\n", "csv.quote-character", "'").rows())
        .containsExactly("x,y");
    assertThat(
            Reading.of("csv", "a STRING", "a\n\"x\n", "csv.disable-quote-character", "true").rows())
        .containsExactly("\"x");
  }

  @Test
  void aQuoteThatIsNeverClosedCostsOneRow() {
    Reading reading =
        read("k,t,v\na,2027-01-01,1.5\n\"x\"y,2027-01-01,1\n\"z,2027-01-01,1\nb,2027-01-02,2\n");
    assertThat(reading.rows()).startsWith(ROWS);
    assertThat(reading.lines()).containsExactly(2L, 5L);
    assertThat(reading.faults())
        .satisfiesExactly(
            fault -> assertThat(fault).contains("line 3", "after its closing quote"),
            fault -> assertThat(fault).contains("line 4", "never closed"));
  }

  @Test
  void refusesARecordPastTheLimit() {
    String text =
        "k,t,v\na,2027-01-01,1\n\"" + "x\n".repeat(RecordScanner.MAX_RECORD_BYTES / 2 + 9);
    assertThatThrownBy(() -> read(text))
        .hasMessageContainingAll("line 3", "limit of 6 MiB", "quote");
    assertThat(read("a,2027-01-01,1\nb,2027-01-02,2" + ",".repeat(CsvFields.MAX_FIELDS)).faults())
        .singleElement()
        .asString()
        .contains("limit");
  }

  @ParameterizedTest
  @ValueSource(strings = {"UTF-8", "UTF-16LE", "UTF-16BE"})
  void aByteOrderMarkNamesTheEncoding(String encoding) {
    byte[] text = "\uFEFFk\né😀\n".getBytes(Charset.forName(encoding));
    Reading reading =
        Reading.of(
            "csv", Reading.schema("k STRING"), Reading.trickle(text, 1), "encoding", "latin1");
    assertThat(reading.rows()).containsExactly("é😀");
  }

  @Test
  void textThatIsNotUtf8NeedsItsEncodingNamed() {
    assertThat(readLatin1("k STRING", "k\né\n").faults())
        .singleElement()
        .asString()
        .contains("'encoding'");
    assertThat(readLatin1("k STRING", "k\né\n", "encoding", "windows-1252").rows())
        .containsExactly("é");
    assertThatThrownBy(() -> readLatin1("k STRING, °C INT", "k,°C\na,1\n"))
        .hasMessageContaining("'encoding'");
    assertThatThrownBy(() -> readLatin1("k STRING", "k\né\n", "encoding", "US-ASCII"))
        .hasMessageContaining("'encoding'");
  }

  @Test
  void textThatWasSavedInTheWrongFormIsCalledThat() {
    Map<String, String> causes =
        Map.of(
            "\"b,2027-01-02,2\"", "whole line is in quotes",
            "PK\3\4\24", "workbook",
            "b\0,\0002\0000\0,\0002\0", "'encoding'");
    causes.forEach(
        (line, cause) -> {
          assertThat(read("k,t,v\na,2027-01-01,1.5\n" + line).faults())
              .singleElement()
              .asString()
              .contains(cause);
          assertThatThrownBy(() -> read(line, "csv.header", "true")).hasMessageContaining(cause);
        });
    assertThat(Reading.of("json", COLUMNS, "{\"t\": [\"2027-01-01\", \"2027-01-02\"]}").faults())
        .singleElement()
        .asString()
        .contains("many values");
  }

  @Test
  void aHeaderMatchesWhicheverWayItsAccentsAreComposed() {
    byte[] text = "x,Tempe\u0301rature\n1,2\n".getBytes(UTF_8);
    assertThat(
            Reading.of("csv", Reading.schema("température INT"), new ByteArrayInputStream(text))
                .rows())
        .containsExactly("2");
  }

  private static Reading readLatin1(String columns, String text, String... options) {
    return Reading.of(
        "csv",
        Reading.schema(columns),
        new ByteArrayInputStream(text.getBytes(ISO_8859_1)),
        options);
  }
}
