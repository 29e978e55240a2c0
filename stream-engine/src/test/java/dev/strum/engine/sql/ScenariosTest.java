package dev.strum.engine.sql;

import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.DynamicTest.dynamicTest;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.session.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.io.TempDir;

/**
 * Runs the {@code .scenarios} files from SQL text to rows. A scenario is {@code == title}, a script
 * over the tables of {@code tables.sql}, {@code ----}, and then either the result's columns and its
 * sorted rows, or the error.
 */
class ScenariosTest {
  private static final Path FOLDER = Path.of("src/test/resources/sql");

  @TestFactory
  List<DynamicTest> scenarios(@TempDir Path temp) throws IOException {
    List<DynamicTest> tests = new ArrayList<>();
    try (Stream<Path> files = Files.list(FOLDER)) {
      for (Path file :
          files.filter(path -> path.toString().endsWith(".scenarios")).sorted().toList()) {
        for (String scenario : Files.readString(file).substring(3).split("(?m)^== ", -1)) {
          String[] parts = scenario.split("\n----\n", -1);
          String[] titleAndScript = parts[0].split("\n", 2);
          tests.add(
              dynamicTest(
                  file.getFileName() + ": " + titleAndScript[0],
                  () -> {
                    for (int parallelism : List.of(1, 3)) {
                      assertThat(
                              run(
                                  titleAndScript[1],
                                  parallelism,
                                  Files.createTempDirectory(temp, null)))
                          .as(titleAndScript[0])
                          .isEqualTo(parts[1].strip());
                    }
                  }));
        }
      }
    }
    return tests;
  }

  static String run(String script, int parallelism, Path temp) throws IOException {
    Session session =
        new Session(
            Connectors.standard(InputStream.nullInputStream(), OutputStream.nullOutputStream()),
            parallelism);
    List<String> headers = new ArrayList<>();
    List<String> rows = new ArrayList<>();
    Session.Listener listener =
        (Schema schema) -> {
          headers.add(schema.toString());
          return batch ->
              Values.toRows(schema.types(), batch)
                  .forEach(
                      row -> rows.add(row.stream().map(String::valueOf).collect(joining(" | "))));
        };
    session.run(
        withFolders(Files.readString(FOLDER.resolve("tables.sql")), temp), "tables.sql", listener);
    try {
      session.run(withFolders(script, temp), "test.sql", listener);
    } catch (UserException error) {
      return error.category() + " " + error.getMessage();
    }
    return Stream.concat(headers.stream(), rows.stream().sorted()).collect(joining("\n"));
  }

  private static String withFolders(String script, Path temp) {
    return script.replace("$data", FOLDER.toString()).replace("$temp", temp.toString());
  }
}
