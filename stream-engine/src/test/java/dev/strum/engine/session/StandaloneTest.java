package dev.strum.engine.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.session.execution.Script;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Streams in a script that has no node. */
@Timeout(60)
class StandaloneTest {
  private static final String FED_BY_INPUT =
      """
      CREATE TABLE input (v INT) WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'json');
      CREATE STREAM s (v INT);
      INSERT INTO s TABLE input;
      """;

  @Test
  void resultsComeWholeAndInTheScriptsOrder(@TempDir Path folder) {
    String script =
        """
        CREATE TABLE f (v STRING) WITH ('connector' = 'filesystem', 'format' = 'csv', 'path' = '%s');
        CREATE STREAM s (v INT);
        INSERT INTO f VALUES ('file');
        INSERT INTO s VALUES (1);
        TABLE s;
        TABLE f;
        SELECT -v FROM s;
        VALUES ('constant');
        INSERT INTO f VALUES ('written after it was read');
        INSERT INTO s VALUES (2)"""
            .formatted(folder.resolve("f.csv"));
    assertThat(start(script, InputStream.nullInputStream()).join().rows())
        .containsExactly("1", "2", "file", "-1", "-2", "constant");
  }

  @Test
  void standardInputIsLiveThroughAStream() throws IOException, InterruptedException {
    Pipe pipe = Pipe.open();
    Client client = start(FED_BY_INPUT + "TABLE s", Channels.newInputStream(pipe.source()));
    try (OutputStream input = Channels.newOutputStream(pipe.sink())) {
      input.write("{\"v\": 1}\n".getBytes(UTF_8));
      assertThat(client.awaitRows(1)).containsExactly("1");
      input.write("{\"v\": 2}\n".getBytes(UTF_8));
    }
    assertThat(client.join().rows()).containsExactly("1", "2");
  }

  @Test
  void aBadRowOnStandardInputEndsTheScript() {
    Client client = start(FED_BY_INPUT + "TABLE s", input("{\"v\": 1}\n{\"v\": \"two\"}\n"));
    assertThatThrownBy(client::join).isInstanceOf(UserException.class).hasMessageContaining("two");
  }

  @Test
  void aSelectThatFailsEndsAScriptThatWouldNotEnd() {
    String script =
        """
        CREATE TABLE plant (temp DOUBLE) WITH ('connector' = 'simulator');
        CREATE STREAM s AS TABLE plant;
        SELECT CAST(temp * 1e30 AS INT) FROM s""";
    assertThatThrownBy(start(script, InputStream.nullInputStream())::join)
        .isInstanceOf(UserException.class);
  }

  @Test
  void aLimitEndsAScriptThatWouldNotEnd() {
    String script =
        """
        CREATE TABLE plant (temp DOUBLE) WITH ('connector' = 'simulator');
        CREATE STREAM s AS TABLE plant;
        SELECT temp FROM s LIMIT 2""";
    assertThat(start(script, InputStream.nullInputStream()).join().rows()).hasSize(2);
  }

  @Test
  void reportsTheRowsThatAQueryRejects() {
    String script = FED_BY_INPUT + "CREATE STREAM q AS SELECT 6 / v AS v FROM s; TABLE q";
    Client client = start(script, input("{\"v\": 0}\n{\"v\": 2}\n{\"v\": 0}\n")).join();
    assertThat(client.rows()).containsExactly("3");
    assertThat(client.notices())
        .last()
        .asString()
        .startsWith("2 rows were put in q_rejects. The first:")
        .contains("zero");
  }

  private static InputStream input(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static Client start(String script, InputStream input) {
    Session session = new Session(Connectors.standard(input, OutputStream.nullOutputStream()), 2);
    return new Client().start(session, new Script(script, "test"));
  }
}
