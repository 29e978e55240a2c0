package dev.strum.engine.session;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.session.execution.OutsideTables;
import dev.strum.engine.session.lasting.Exports;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.function.BooleanSupplier;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Files as SQL on a node reaches them. */
@Timeout(60)
class NodeFilesTest {
  private final Path root;
  private final Path inside;
  private final TestNode node;

  NodeFilesTest(@TempDir Path root) throws IOException {
    this.root = root;
    inside = Files.createDirectory(root.resolve("data"));
    Path outside = Files.createDirectory(root.resolve("data-other"));
    Files.writeString(inside.resolve("a.csv"), "v\n1\n");
    Files.writeString(outside.resolve("b.csv"), "v\n2\n");
    Path links = Files.createDirectory(inside.resolve("links"));
    Files.createSymbolicLink(links.resolve("near.csv"), inside.resolve("a.csv"));
    Files.createSymbolicLink(links.resolve("far.csv"), outside.resolve("b.csv"));
    Files.createSymbolicLink(links.resolve("folder"), outside);
    Files.createSymbolicLink(links.resolve("broken"), outside.resolve("new.csv"));
    node = new TestNode(inside);
  }

  @AfterEach
  void stop() {
    node.close();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"a.csv", "./*.csv", "$/data/a.csv", "file:$/data/a.csv", "links/near.csv"})
  void readsInsideItsFolder(String path) {
    assertThat(node.run(table(path) + "TABLE f")).containsExactly("1");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "-",
        "$/data-other/b.csv",
        "$/data-other/new.csv",
        "$/data*/b.csv",
        "../data-other/b.csv",
        "new/../../data-other/b.csv",
        "file:$/data/%2E%2E/data-other/b.csv",
        "links/far.csv",
        "links/folder/",
        "links/folder/new/c.csv",
        "links/broken",
        "links/f*.csv",
        "**/b.csv"
      })
  void neitherReadsNorWritesOutside(String path) {
    for (String statement : List.of("TABLE f", "INSERT INTO f VALUES (3)")) {
      assertThatThrownBy(() -> node.run(table(path) + statement))
          .isInstanceOf(UserException.class)
          .hasMessageContaining("path");
    }
    assertThat(root.resolve("data-other").toFile().list()).containsExactly("b.csv");
    assertThat(root.resolve("data-other/b.csv")).hasContent("v\n2\n");
  }

  @Test
  void hasNoFolderUnlessOneIsNamed() {
    try (TestNode plain = new TestNode()) {
      assertThatThrownBy(() -> plain.run(table("$/data/a.csv"))).hasMessageContaining("no folder");
    }
  }

  @Test
  void aSnapshotInsertRunsOnce() {
    node.run("CREATE STREAM s (v INT); INSERT INTO s VALUES (5)");
    assertThat(node.snapshot(table("copy.csv") + "INSERT INTO f TABLE s; SHOW QUERIES; TABLE f"))
        .containsExactly("5");
  }

  @Test
  void onlyAnInsertsOwnSourcesMakeItsRowsShowAtOnce() {
    Path live = inside.resolve("live.csv");
    Client other =
        node.start(
            table("live.csv")
                + "CREATE TABLE plant (v INT) WITH ('connector' = 'simulator'); INSERT INTO f TABLE plant");
    TestNode.await(() -> live.toFile().length() > "v\n".length());

    String failing =
        "CREATE TABLE a (v INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = 'a.csv');"
            + " INSERT INTO f SELECT v / (v - 1) FROM a";
    assertThatThrownBy(() -> node.run(table("failed.csv") + failing)).hasMessageContaining("zero");
    assertThat(other.cancel()).isTrue();
    assertThat(inside.resolve("failed.csv")).doesNotExist();
    assertThat(live).content().matches("v\n(\\d+\n)+");
  }

  @Test
  void aLastingInsertNeedsAFolder() {
    assertThatThrownBy(
            () -> node.run(table("out.csv") + "CREATE STREAM s (v INT); INSERT INTO f TABLE s"))
        .hasMessageContaining("must be a folder");
  }

  @Test
  void aLastingInsertWritesEachRowOnceThroughARestart() {
    Path out = inside.resolve("out");
    node.run(
        table("out/") + "CREATE STREAM s (v INT); INSERT INTO f TABLE s; INSERT INTO s VALUES (1)");
    TestNode.await(() -> parts(out) == 1);
    node.engine.close();
    node.run("INSERT INTO s VALUES (2), (3)");
    Engine engine = node.engine;
    OutsideTables tables = new OutsideTables(Connectors.confinedTo(List.of(inside)));
    try (Exports restarted = new Exports(engine.site(), engine.streams(), tables)) {
      restarted.resume(engine.queries());
      TestNode.await(() -> parts(out) == 2);
      assertThat(node.run("DROP QUERY insert_f_1; SHOW TABLES")).containsExactly("s|stream");
      TestNode.await(() -> Objects.requireNonNull(out.toFile().list()).length == 2);
    }
    assertThat(node.run(table("out/") + "TABLE f")).containsExactlyInAnyOrder("1", "2", "3");
  }

  @Test
  void showQueriesSaysWhatHoldsUpTheFiles() throws IOException {
    Path parent = Files.createDirectory(inside.resolve("exports"));
    node.run("CREATE STREAM s (v INT)");
    Path obstacle = Files.createFile(parent.resolve("blocked"));
    node.run(table("exports/blocked/out/") + "INSERT INTO f TABLE s; INSERT INTO s VALUES (1)");
    BooleanSupplier isHeldUp =
        () -> node.run("SHOW QUERIES").get(0).matches(".*node local to write the files.*blocked.*");
    TestNode.await(isHeldUp);
    Files.delete(obstacle);
    TestNode.await(() -> !isHeldUp.getAsBoolean());
    assertThat(node.run(table("exports/blocked/out/") + "TABLE f")).containsExactly("1");
  }

  private static int parts(Path folder) {
    String[] names = folder.toFile().list((parent, name) -> name.startsWith("part-"));
    return names == null ? 0 : names.length;
  }

  private String table(String path) {
    return "CREATE TABLE f (v INT) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');"
        .formatted(path.replace("$", root.toString()));
  }
}
