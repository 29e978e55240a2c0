package dev.strum.engine.connector.filesystem;

import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.SqlCompiler;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What the next run makes of each state that a crash can leave. */
class PartFolderTest {
  private final Path folder;

  PartFolderTest(@TempDir Path folder) {
    this.folder = folder;
  }

  @Test
  void rowsThatWereNotCommittedAreWrittenAgain() throws IOException {
    try (PartFolder crashed = open()) {
      crashed.write(row(1_000_000));
    }
    try (PartFolder next = open()) {
      assertThat(next.offset()).isEqualTo(5);
      next.write(row(1));
      next.publish(9);
    }
    assertThat(firstPart()).hasContent("v\n1");
  }

  @Test
  void aPartThatWasCommittedIsShownOnce() throws IOException {
    try (PartFolder crashed = open()) {
      crashed.write(row(1));
      crashed.publish(9);
    }
    Files.move(firstPart(), folder.resolve(".w-5.partial"));
    try (PartFolder next = open()) {
      assertThat(next.offset()).isEqualTo(9);
    }
    assertThat(firstPart()).hasContent("v\n1");

    Files.delete(firstPart());
    try (PartFolder next = open()) {
      assertThat(next.offset()).isEqualTo(9);
      next.tidy();
    }
    assertThat(folder).isEmptyDirectory();
  }

  private Path firstPart() {
    return folder.resolve("part-w-0000000000000000005.csv");
  }

  private PartFolder open() throws IOException {
    List<Table> tables = new ArrayList<>();
    new SqlCompiler(tables::add)
        .compile("CREATE TABLE f (v INT) WITH ('path' = '.', 'format' = 'csv')", "test");
    var files = (ConfinedFiles) Connectors.confinedTo(List.of(folder)).get("filesystem");
    return new PartFolder(Objects.requireNonNull(files), tables.get(0), "w", 5);
  }

  private static Batch row(int value) {
    return Values.toBatch(List.of(Type.INT), List.of(List.of(value)));
  }
}
