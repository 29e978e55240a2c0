package dev.strum.engine.connector.filesystem;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import com.google.common.collect.HashMultiset;
import com.google.common.collect.Multiset;
import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.Scans;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Sink;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Phaser;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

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

  @Test
  void rowsThatAreAppendedShowAtOnceAndStay() {
    Path file = folder.resolve("out");
    try (Sink sink = files.append(table(file, CSV), 1).get(0)) {
      sink.write(row(1));
      sink.flush();
      assertThat(file).content(UTF_8).isEqualTo("n,s\n1,é\n");
    }
    assertThat(file).content(UTF_8).isEqualTo("n,s\n1,é\n");
  }

  @Test
  void insertsThatEndTogetherKeepTheirRowsWhole() throws IOException {
    Path file = folder.resolve("out");
    int inserts = 4;
    int rowsEach = 300_000;
    Phaser written = new Phaser(inserts);
    List<CompletableFuture<Void>> ends = new ArrayList<>();
    for (int insert = 0; insert < inserts; insert++) {
      Sink sink = open(file, CSV, 1).get(0);
      sink.write(row(1000 + insert).gather(new int[rowsEach]));
      Runnable end =
          () -> {
            written.arriveAndAwaitAdvance();
            finish(List.of(sink));
          };
      ends.add(CompletableFuture.runAsync(end, work -> new Thread(work).start()));
    }
    ends.forEach(CompletableFuture::join);

    Multiset<String> lines = HashMultiset.create(Files.readAllLines(file));
    assertThat(lines.entrySet())
        .map(Object::toString)
        .containsExactlyInAnyOrder(
            "n,s", "1000,é x 300000", "1001,é x 300000", "1002,é x 300000", "1003,é x 300000");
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
    return files.write(table(path, options), parallelism);
  }

  private Table table(Object path, String options) {
    return Scans.table(files, "n BIGINT, s STRING", "'path' = '%s', %s".formatted(path, options));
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
