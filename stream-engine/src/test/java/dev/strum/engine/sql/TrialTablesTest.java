package dev.strum.engine.sql;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.session.Session;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** The connectors 'print' and 'blackhole', fed from standard input. */
class TrialTablesTest {
  private static final String TABLES =
      """
      CREATE TABLE live (k STRING, n INT) WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'csv');
      CREATE TABLE shown (k STRING, n INT) WITH ('connector' = 'print', 'print-identifier' = 'out');
      CREATE TABLE gone (k STRING, n INT) WITH ('connector' = 'blackhole');
      """;

  @Test
  void printsRows() {
    assertThat(printed("INSERT INTO shown SELECT * FROM live"))
        .containsExactly("out> +I[a, 1]", "out> +I[b, null]");
  }

  @Test
  void printsAnUpdatingResult() {
    assertThat(printed("INSERT INTO shown SELECT k, MAX(n) FROM live GROUP BY k"))
        .containsExactlyInAnyOrder("out> +I[a, 1]", "out> +I[b, null]");
  }

  @Test
  void dropsAnUpdatingResult() {
    assertThat(printed("INSERT INTO gone SELECT k, MAX(n) FROM live GROUP BY k")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          SELECT * FROM gone  | table gone: connector 'blackhole' keeps no rows to read
          SELECT * FROM shown | table shown: connector 'print' keeps no rows to read
          INSERT INTO gone SELECT * FROM shown | table shown: connector 'print' keeps no rows to read
          CREATE TABLE t (n INT) WITH ('connector' = 'print', 'print-identifer' = 'x') | 'print-identifier'
          CREATE TABLE t (n INT) WITH ('connector' = 'blackhole', 'path' = 'x') | 'path'
          """)
  void refusesToReadAndUnknownOptions(String statement, String message) {
    assertThatThrownBy(() -> printed(statement))
        .isInstanceOf(UserException.class)
        .hasMessageContaining(message);
  }

  private static List<String> printed(String statement) {
    var input = new ByteArrayInputStream("k,n\na,1\nb,\n".getBytes(UTF_8));
    var output = new ByteArrayOutputStream();
    new Session(Connectors.standard(input, output), 3)
        .run(TABLES + statement, "test.sql", schema -> batch -> {});
    return output.toString(UTF_8).lines().toList();
  }
}
