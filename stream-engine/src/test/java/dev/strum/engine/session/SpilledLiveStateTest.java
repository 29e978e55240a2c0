package dev.strum.engine.session;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import dev.strum.columns.Batch;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.harness.TestMemory;
import java.io.OutputStream;
import java.nio.channels.Channels;
import java.nio.channels.Pipe;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class SpilledLiveStateTest {
  private static final String SCRIPT =
      """
      CREATE TABLE t (k INT, ts TIMESTAMP(3), WATERMARK FOR ts AS ts)
        WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'csv');
      SELECT k, COUNT(*) FROM TABLE(TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '1' SECOND))
      GROUP BY k, window_start, window_end;
      """;

  @Test
  void aWindowOnDiskIsGivenThoughNoMoreRowsCome() throws Exception {
    TestMemory memory = new TestMemory(0, 1 << 20);
    Pipe input = Pipe.open();
    var connectors =
        Connectors.standard(
            Channels.newInputStream(input.source()), OutputStream.nullOutputStream());
    CompletableFuture<Batch> first = new CompletableFuture<>();
    CompletableFuture<?> ended =
        CompletableFuture.runAsync(
            () ->
                new Session(connectors, memory.memory(), 2)
                    .run(SCRIPT, "script", schema -> first::complete));

    try (Pipe.SinkChannel sink = input.sink()) {
      sink.write(UTF_8.encode("7,2026-01-01 00:00:00\n8,2026-01-01 00:00:05\n"));
      assertThat(first.get(1, TimeUnit.MINUTES).longs(0)).startsWith(7);
    }

    ended.get(1, TimeUnit.MINUTES);
    assertThat(memory.writes()).isPositive();
    assertThat(memory.isEmpty()).isTrue();
  }
}
