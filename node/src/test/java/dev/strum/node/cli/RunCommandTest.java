package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.node.cli.Program.Ending;
import java.io.BufferedReader;
import java.io.Writer;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

@Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class RunCommandTest {
  private static final String SUMS =
      """
      CREATE TABLE log (sensor STRING, ts TIMESTAMP(0), pulses INT, WATERMARK FOR ts AS ts - INTERVAL '1' SECOND)
        WITH ('connector' = 'filesystem', 'path' = '%s', 'format' = 'csv');
      SELECT sensor, window_end, SUM(pulses) AS pulses
      FROM TABLE(TUMBLE(TABLE log, DESCRIPTOR(ts), INTERVAL '10' SECOND))
      GROUP BY sensor, window_start, window_end
      """;

  @TempDir Path folder;

  @Test
  void rowsGoToOutputInWindowOrderAndCountsToErrors() throws Exception {
    Files.writeString(folder.resolve("sums.sql"), SUMS.formatted("log.csv"));
    Files.writeString(
        folder.resolve("log.csv"),
        """
        Plant 7
        sensor,ts,pulses
        b,2020-01-01 00:00:31,8
        b,2020-01-01 00:00:02,1
        a,2020-01-01 00:00:03,2
        b,2020-01-01 00:00:04,4
        """);

    Ending ending = Program.run(folder, "run", "sums.sql", "--format", "csv", "--parallelism", "4");

    assertThat(ending.exitCode()).isZero();
    assertThat(ending.output().lines())
        .containsExactly(
            "sensor,window_end,pulses",
            "a,2020-01-01 00:00:10.000,2",
            "b,2020-01-01 00:00:10.000,5",
            "b,2020-01-01 00:00:40.000,8");
    assertThat(ending.errors()).startsWith("4 rows read, 1 passed over, 3 written");
  }

  @Test
  void streamsLastForTheScriptAndTheirRejectsGoToErrors() throws Exception {
    String script =
        """
        CREATE STREAM s (text STRING);
        CREATE STREAM numbers AS SELECT CAST(text AS INT) AS n FROM s;
        TABLE numbers;
        INSERT INTO s VALUES ('1'), ('two')""";

    Ending ending = Program.run(folder, "run", "-e", script, "--format", "csv");

    assertThat(ending.exitCode()).isZero();
    assertThat(ending.output().lines()).containsExactly("n", "1");
    assertThat(ending.errors()).contains("1 row was put in numbers_rejects", "two");
  }

  @Test
  void aWindowPrintsAsItClosesAndALaterRowForItIsCountedAsLate() throws Exception {
    Process process =
        Program.command(folder, "run", "-e", SUMS.formatted("-"), "--format", "jsonl").start();
    try (BufferedReader output = process.inputReader(UTF_8)) {
      try (Writer input = process.outputWriter(UTF_8)) {
        input.write("sensor,ts,pulses\na,2020-01-01 00:00:03,2\na,2020-01-01 00:00:11,5\n");
        input.flush();
        assertThat(output.readLine()).contains("00:00:10", "\"pulses\":2");
        input.write("a,2020-01-01 00:00:04,100\n");
      }
      assertThat(output.lines()).singleElement().asString().contains("00:00:20", "\"pulses\":5");
      assertThat(process.errorReader(UTF_8).readLine()).contains("1 left out as late");
      assertThat(process.waitFor()).isZero();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void anEndlessQueryEndsQuietlyWhenItsReaderGoes() throws Exception {
    String script =
        "CREATE TABLE s (temp DOUBLE) WITH ('connector' = 'simulator', 'speed' = 'max'); SELECT * FROM s";
    Process process = Program.command(folder, "run", "-e", script, "--format", "csv").start();
    try {
      assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("temp");
      process.getInputStream().close();

      assertThat(process.waitFor()).isZero();
      assertThat(process.getErrorStream()).isEmpty();
    } finally {
      process.destroyForcibly();
    }
  }

  @Test
  void theExampleRaisesAlerts() throws Exception {
    String example = Path.of("../examples/bearing-alerts.sql").toAbsolutePath().toString();

    Ending ending = Program.run(folder, "run", example, "--format", "jsonl");

    assertThat(ending.exitCode()).isZero();
    assertThat(ending.output().lines())
        .hasSizeBetween(3, 60)
        .allMatch(row -> row.contains("alert"));
  }

  @Test
  void aUsersFaultExitsWithTwoAndNamesItsCause() throws Exception {
    checkRefused("'xml'", "run", "-e", "SELECT 1", "--format", "xml");
    checkRefused("FILE.sql or -e", "run");
    checkRefused("missing.sql", "run", "missing.sql");
    checkRefused("from 1 to 128", "run", "-e", "SELECT 1", "--parallelism", "0");
    checkRefused("'colour'", "run", "-e", "SELECT 1; SET 'colour' = 'red'");
    checkRefused("\\u001b", "run", "-e", "SELECT CAST('\033[2J' AS INT)");
  }

  private void checkRefused(String cause, String... arguments) throws Exception {
    Ending ending = Program.run(folder, arguments);
    assertThat(ending.exitCode()).as(ending.errors()).isEqualTo(2);
    assertThat(ending.errors())
        .startsWith("error: ")
        .contains(cause)
        .doesNotContain("\tat ", "\033");
    assertThat(ending.output()).isEmpty();
  }
}
