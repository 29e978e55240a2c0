package dev.strum.engine.connector.filesystem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.Scans;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class WritingTest {
  private static final String CSV = "'format' = 'csv'";

  @TempDir Path folder;
  private final ByteArrayOutputStream standardOutput = new ByteArrayOutputStream();
  private final Map<String, Connector> connectors =
      Connectors.standard(InputStream.nullInputStream(), standardOutput);
  private final Connector files = connectors.get("filesystem");

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'format' = 'csv'                         | n,s~1,é~2,é~3,é~
          'format' = 'csv', 'csv.header' = 'false' | 1,é~2,é~3,é~
          'format' = 'json'                        | {"n":1,"s":"é"}~{"n":2,"s":"é"}~{"n":3,"s":"é"}~
          """)
  void aSecondInsertAddsRows(String options, String expected) {
    Path file = folder.resolve("new/folder/out");
    insert(file, options, 1, 2);
    insert(file, options, 3);
    assertThat(file).content(UTF_8).isEqualTo(expected.replace('~', '\n'));
    assertThat(file.getParent().toFile().list()).containsExactly("out");
  }

  @Test
  void aFileFromASpreadsheetTakesRowsOnALineOfTheirOwn() throws IOException {
    Path file = Files.writeString(folder.resolve("out"), "\uFEFF\"N\",\"S\"\r\n7,x");
    insert(file, CSV, 1);
    assertThat(file).content(UTF_8).endsWith("\r\n7,x\n1,é\n");
  }

  @Test
  void aHeaderIsComparedInTheTablesEncoding() {
    Path file = folder.resolve("out");
    String options = "'path' = '%s', 'encoding' = 'ISO-8859-1', %s".formatted(file, CSV);
    Table table = Scans.table(files, "n BIGINT, `°C` STRING", options);
    finish(files.write(table, 1), 1);
    finish(files.write(table, 1), 2);
    assertThat(file).content(ISO_8859_1).isEqualTo("n,°C\n1,é\n2,é\n");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          'format' = 'csv'                         | s,n
          'format' = 'csv'                         | n;s
          'format' = 'csv'                         | {"n":1}
          'format' = 'csv', 'csv.header' = 'false' | 1;x
          'format' = 'csv', 'encoding' = 'UTF-16'  | n,s
          'format' = 'json'                        | n,s
          'format' = 'json'                        | [{"n":1}]
          'format' = 'json'                        | {"n":"one"}
          """)
  void aFileThatDoesNotFitIsRefusedUntouched(String options, String text) throws IOException {
    Path file = Files.writeString(folder.resolve("out"), text);
    assertThatThrownBy(() -> open(file, options, 1))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("cannot add rows of table t to " + file);
    assertThat(file).hasContent(text);
  }

  @Test
  void aFailedQueryLeavesNoTrace() throws IOException {
    Path old = Files.writeString(folder.resolve("old"), "n,s\n7,x\n");
    for (Path file : List.of(old, folder.resolve("new"))) {
      try (Sink sink = open(file, CSV, 1).get(0)) {
        sink.write(row(1));
        sink.flush();
      }
    }
    assertThat(old).hasContent("n,s\n7,x\n");
    assertThat(folder.toFile().list()).containsExactly("old");
  }

  @ParameterizedTest
  @ValueSource(strings = {"filesystem", "simulator"})
  void rowsFromALiveSourceShowAtOnceAndStay(String name) {
    Connector connector = connectors.get(name);
    String options = name.equals("simulator") ? "'speed' = '1'" : "'path' = '-', " + CSV;
    Table live = Scans.table(connector, "n BIGINT", options);
    Path file = folder.resolve("out");
    try (Source unused = connector.read(Scans.all(live), false, 1, new Progress()).get(0);
        Sink sink = open(file, CSV, 1).get(0)) {
      sink.write(row(1));
      sink.flush();
      assertThat(file).content(UTF_8).isEqualTo("n,s\n1,é\n");
    }
    try (Sink ofNextQuery = open(file, CSV, 1).get(0)) {
      ofNextQuery.write(row(2));
    }
    assertThat(file).content(UTF_8).isEqualTo("n,s\n1,é\n");
  }

  @Test
  void aFolderGetsANewFileEachTime() {
    insert(folder + "/parts/", CSV, 1);
    insert(folder + "/parts", CSV, 2);
    assertThat(folder.resolve("parts").toFile().list())
        .hasSize(2)
        .allMatch(name -> name.matches("part-.*\\.csv"));
  }

  @Test
  void aDashIsStandardOutput() {
    insert("-", CSV, 1, 2);
    assertThat(standardOutput.toString(UTF_8)).isEqualTo("n,s\n1,é\n2,é\n");
  }

  @Test
  void impossibleTargetsAreNamed() throws IOException {
    assertThatThrownBy(() -> open(folder + "/*.csv", CSV, 1)).hasMessageContaining("not a glob");
    Path file = Files.createFile(folder.resolve("file"));
    assertThatThrownBy(() -> open(file.resolve("out"), CSV, 1))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("cannot write " + file.resolve("out"));
  }

  private List<Sink> open(Object path, String options, int parallelism) {
    return files.write(
        Scans.table(files, "n BIGINT, s STRING", "'path' = '%s', %s".formatted(path, options)),
        parallelism);
  }

  private void insert(Object path, String options, long... numbers) {
    finish(open(path, options, numbers.length), numbers);
  }

  /** Gives each sink one row, as a query that succeeds. */
  private static void finish(List<Sink> sinks, long... numbers) {
    for (int i = 0; i < numbers.length; i++) {
      sinks.get(i).write(row(numbers[i]));
    }
    sinks.forEach(Sink::commit);
    sinks.forEach(Sink::close);
  }

  private static Batch row(long number) {
    return Values.toBatch(List.of(Type.BIGINT, Type.STRING), List.of(List.of(number, "é")));
  }
}
