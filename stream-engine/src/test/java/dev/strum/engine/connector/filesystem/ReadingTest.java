package dev.strum.engine.connector.filesystem;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import dev.strum.columns.Watermarks;
import dev.strum.engine.connector.Scans;
import dev.strum.engine.connector.SourceReader;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.time.InstantSource;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Semaphore;
import java.util.stream.Collectors;
import java.util.stream.LongStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.DisabledOnOs;
import org.junit.jupiter.api.condition.OS;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ReadingTest {
  private static final String COLUMNS =
      "n BIGINT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts - INTERVAL '5' SECOND";
  private static final long NOW_SECONDS = 1_800_000_000;

  @TempDir Path folder;
  private final Progress progress = new Progress();
  private Pipe standardInput;
  private FilesystemConnector connector;

  @BeforeEach
  void connect() throws IOException {
    standardInput = Pipe.open();
    connector =
        new FilesystemConnector(
            Channels.newInputStream(standardInput.source()),
            OutputStream.nullOutputStream(),
            InstantSource.fixed(Instant.ofEpochSecond(NOW_SECONDS)),
            new ReplayBudget(new Semaphore(20_000), folder, 400_000, 400_000, 2));
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 4})
  void shuffledFilesHaveNoLateRowsAndKeepTheirOrderWhenUntimed(int parallelism) throws IOException {
    List<Long> numbers = new ArrayList<>(LongStream.range(0, 30_000).boxed().toList());
    Collections.shuffle(numbers, new Random(1));
    write("a.csv", lines(numbers.subList(0, 20_000)));
    write("b.csv", "");
    write("c.csv", "n,ts\n" + lines(numbers.subList(20_000, 30_000)));
    Plan.Scan scan = Scans.all(table(COLUMNS, folder + "/*.csv", ""));

    List<Batch> timed = SourceReader.drain(connector.read(scan, true, parallelism, progress));
    SourceReader.assertNoneLate(timed, 1);
    assertThat(numbers(timed).stream().sorted().toList())
        .isEqualTo(numbers.stream().sorted().toList());
    assertThat(progress.rowsRead.sum()).isEqualTo(30_000);
    assertThat(progress.workDone.sum())
        .isBetween(progress.workExpected.sum() - 20, progress.workExpected.sum() + 20);
    assertThat(numbers(SourceReader.drain(connector.read(scan, false, parallelism, progress))))
        .isEqualTo(numbers);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          @/a.csv           | [1]
          @                 | [1, 2, 4, 3]
          @/*.csv           | [1, 4]
          @/**/*.csv        | [1, 4, 3]
          @/*/?.csv         | [3]
          @/{a.csv,b.txt}   | [1, 2]
          @/c [1].csv       | [4]
          @/sub/../*.txt    | [2]
          file://@/a.csv    | [1]
          file:@/c%20*.csv  | [4]
          """)
  void aPathNamesAFileAFolderOrAGlob(String path, String expected) throws IOException {
    write("a.csv", lines(List.of(1L)));
    write("b.txt", lines(List.of(2L)));
    write("sub/d.csv", lines(List.of(3L)));
    write("c [1].csv", lines(List.of(4L)));
    for (String skipped : List.of(".hidden.csv", ".git/e.csv", "_SUCCESS", "_temporary/f")) {
      write(skipped, lines(List.of(9L)));
    }
    assertThat(read(table(COLUMNS, path.replace("@", folder.toString()), ""), false))
        .hasToString(expected);
  }

  @ParameterizedTest
  @CsvSource({
    "/none.csv, no such file",
    "/*.csv, no file matches",
    "/none/*.csv, no such file or folder",
    "/, there is no file to read",
    "/[a.csv, is not a glob"
  })
  void aPathWithNoFileIsAnError(String path, String message) {
    assertThatThrownBy(() -> read(table(COLUMNS, folder + path, ""), true))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll(message, folder.toString());
  }

  @Test
  void aBrokenLinkAmongTheFilesIsAnError() throws IOException {
    write("a.csv", lines(List.of(1L)));
    Files.createSymbolicLink(folder.resolve("b.csv"), folder.resolve("gone"));
    assertThatThrownBy(() -> read(table(COLUMNS, folder + "/*.csv", ""), true))
        .isInstanceOf(UserException.class)
        .hasMessageContaining("cannot read " + folder.resolve("b.csv"));
  }

  @Test
  void faultyOptionsAreNamed() {
    assertThatThrownBy(() -> table(COLUMNS, "a", ", 'csv.nul-literal' = 'x'"))
        .hasMessageContaining("did you mean 'csv.null-literal'?");
    assertThatThrownBy(() -> Scans.table(connector, COLUMNS, "'path' = 'a', 'fromat' = 'csv'"))
        .hasMessageContaining("did you mean 'format'?");
    assertThatThrownBy(() -> Scans.table(connector, COLUMNS, "'format' = 'csv'"))
        .hasMessageContaining("option 'path' is missing");
    assertThatThrownBy(() -> table(COLUMNS, "s3://bucket/a.csv", ""))
        .hasMessageContaining("must be a local file");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void theFirstBadRowIsReportedThoughTheQueryDoesNotUseItsColumn(boolean timed) throws IOException {
    String good = "1,1800000000\n";
    String columns = "share AS 10 / n, " + COLUMNS;
    write("a.csv", good.repeat(9000) + "0,1800000000\n2,\nwarm,1800000000\n" + good.repeat(9000));
    write("b.csv", good + "3,\n" + good + "x,1800000000\n");

    assertThatThrownBy(() -> read(table(columns, folder.toString(), ""), timed))
        .hasMessageContainingAll("a.csv, line 9001: column share: ", "zero");
    assertThatThrownBy(() -> read(table(columns, folder + "/b.csv", ""), timed))
        .hasMessageContaining("b.csv, line 2: column ts: the event time is NULL");

    Table lenient = table(columns, folder.toString(), ", 'csv.ignore-parse-errors' = 'true'");
    Progress counts = new Progress();
    List<Batch> batches =
        SourceReader.drain(connector.read(new Plan.Scan(lenient, List.of(0)), timed, 4, counts));
    assertThat(numbers(batches)).hasSize(18_002).containsOnly(10L);
    assertThat(counts.rowsPassedOver.sum()).isEqualTo(5);
  }

  @Test
  void aLiveWatermarkMovesBetweenBatchesAndStaysBehindTheClock() throws IOException {
    Plan.Scan scan = Scans.all(table(COLUMNS, "-", ""));
    try (SourceReader reader = new SourceReader(connector.read(scan, true, 4, progress).get(0))) {
      send(-100, -300);
      assertThat(reader.next().watermark()).isEqualTo(Watermarks.NONE);
      assertThat(reader.watermark()).isEqualTo(micros(-105));
      send(61, -200);
      assertThat(reader.next().watermark()).isEqualTo(micros(-105));
      assertThat(reader.watermark()).isEqualTo(micros(-105));
      send(60);
      assertThat(numbers(List.of(reader.next()))).containsExactly(60L);
      assertThat(reader.watermark()).isEqualTo(micros(-5));
      standardInput.sink().close();
      assertThat(reader.next()).isNull();
    }
    assertThatThrownBy(() -> connector.read(scan, true, 1, progress))
        .hasMessageContaining("standard input can be read only once");
  }

  @Test
  @DisabledOnOs(OS.WINDOWS)
  void aNamedPipeGivesRowsBeforeItEnds() throws Exception {
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    Plan.Scan scan = Scans.all(table(COLUMNS, pipe.toString(), ""));
    try (SourceReader reader = new SourceReader(connector.read(scan, true, 2, progress).get(0))) {
      try (OutputStream writer = Files.newOutputStream(pipe)) {
        writer.write(lines(List.of(-50L)).getBytes(UTF_8));
        assertThat(numbers(List.of(reader.next()))).containsExactly(-50L);
      }
      assertThat(reader.next()).isNull();
    }
  }

  private Table table(String columns, String path, String moreOptions) {
    return Scans.table(
        connector, columns, "'path' = '%s', 'format' = 'csv'%s".formatted(path, moreOptions));
  }

  private List<Long> read(Table table, boolean timed) {
    Plan.Scan scan = new Plan.Scan(table, List.of(table.schema().names().indexOf("n")));
    return numbers(SourceReader.drain(connector.read(scan, timed, 4, progress)));
  }

  private void write(String name, String text) throws IOException {
    Files.createDirectories(folder.resolve(name).getParent());
    Files.writeString(folder.resolve(name), text);
  }

  private void send(long... seconds) throws IOException {
    String text = lines(LongStream.of(seconds).boxed().toList());
    standardInput.sink().write(ByteBuffer.wrap(text.getBytes(UTF_8)));
  }

  /** Each row is dated its number of seconds from now. */
  private static String lines(List<Long> numbers) {
    return numbers.stream()
        .map(n -> n + "," + (NOW_SECONDS + n) + "\n")
        .collect(Collectors.joining());
  }

  private static long micros(long secondsFromNow) {
    return (NOW_SECONDS + secondsFromNow) * 1_000_000;
  }

  private static List<Long> numbers(List<Batch> batches) {
    return batches.stream().flatMap(batch -> SourceReader.longs(batch, 0).boxed()).toList();
  }
}
