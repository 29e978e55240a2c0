package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** A real process with the least heap allowed, and queries that each hold more than that. */
class SmallHeapTest {
  private static final int ROWS = 280_000;

  /** So wide that the channels alone would fill the heap, if they counted only rows. */
  private static final String PADDING = "x".repeat(250);

  private static final String SCRIPT =
      """
      CREATE TABLE numbers (n INT)
        WITH ('connector' = 'filesystem', 'path' = 'numbers.csv', 'format' = 'csv');
      CREATE VIEW named AS SELECT n, CAST(n AS STRING) || '%s' AS name FROM numbers;
      SELECT COUNT(*) AS pairs, SUM(CAST(a.n AS BIGINT)) AS total
        FROM named a JOIN named b ON a.name = b.name;
      SELECT COUNT(*) AS names FROM (SELECT name, COUNT(*) AS c FROM named GROUP BY name) WHERE c = 1;
      SELECT n FROM named ORDER BY n DESC, name;
      """
          .formatted(PADDING);

  @Test
  @Timeout(120)
  void joinsGroupsAndSortsExactlyAndLeavesNothing(@TempDir Path folder) throws Exception {
    Files.write(
        folder.resolve("numbers.csv"),
        IntStream.range(0, ROWS).mapToObj(n -> String.valueOf(n * 7919L % ROWS)).toList());
    Path temporary = Files.createDirectory(folder.resolve("temporary"));
    Path leftByAKilledRun = Files.createDirectory(temporary.resolve("strum-state-1"));
    Files.createFile(leftByAKilledRun.resolve("CURRENT"));
    Files.createFile(leftByAKilledRun.resolve("LOCK"));
    Path errors = folder.resolve("errors.txt");
    ProcessBuilder command = Program.command(folder, "run", "--format", "csv", "-e", SCRIPT);
    command.command().replaceAll(word -> word.startsWith("-Xmx") ? "-Xmx64m" : word);
    command.environment().put("TMPDIR", temporary.toString());

    Process process = command.redirectError(errors.toFile()).start();
    List<String> lines;
    try {
      lines = process.inputReader(UTF_8).lines().filter(line -> line.matches("[0-9,]+")).toList();
      assertThat(process.waitFor()).as(Files.readString(errors)).isZero();
    } finally {
      process.destroyForcibly();
    }

    assertThat(lines.subList(0, 2)).containsExactly(ROWS + "," + ROWS * (ROWS - 1L) / 2, "" + ROWS);
    assertThat(lines.subList(2, lines.size()))
        .isEqualTo(IntStream.range(0, ROWS).mapToObj(n -> "" + (ROWS - 1 - n)).toList());
    assertThat(temporary).isEmptyDirectory();
  }
}
