package dev.strum.benchmarks.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.primitives.Bytes;
import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Names;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.columns.text.Chunk;
import dev.strum.columns.text.ChunkReader;
import dev.strum.columns.text.TextFormat;
import dev.strum.columns.text.TextWriter;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.Arrays;
import java.util.Map;

/** How rows are spelled on their way in or out. */
public enum Format {
  COLUMNS,
  CSV,
  JSON,
  LINE_PROTOCOL,
  AVRO;

  /** As {@code --format} names it for results. */
  String ofResults() {
    return this == JSON ? "jsonl" : toString();
  }

  String mediaType() {
    return this == CSV ? "text/csv" : "application/x-ndjson";
  }

  /** Reads text back. */
  Checksum checksum(InputStream text, Schema schema) throws IOException {
    BatchTally tally = new BatchTally();
    TextFormat format = TextFormat.of(toString(), schema, Map.of());
    try (text) {
      ChunkReader reader = format.open(text, "the answer");
      for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
        tally.write(chunk.parse(format::reject).batch());
      }
    }
    return tally.checksum();
  }

  /** A line for each row, with no header. */
  byte[] spell(Batch rows, Schema schema) throws IOException {
    if (this == LINE_PROTOCOL) {
      return points(rows, schema);
    }
    var text = new ByteArrayOutputStream();
    TextWriter.open(toString(), schema, Map.of(), text).write(rows);
    byte[] lines = text.toByteArray();
    int first = this == CSV ? Bytes.indexOf(lines, (byte) '\n') + 1 : 0;
    return Arrays.copyOfRange(lines, first, lines.length);
  }

  /** Strum has no writer of line protocol. */
  private static byte[] points(Batch rows, Schema schema) {
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < rows.size(); row++) {
      text.append(Sample.NAME + ",device=").append(((BytesColumn) rows.column(0)).string(row));
      for (int i = 2; i < schema.size(); i++) {
        Object value = Values.get(rows.column(i), schema.field(i).type(), row);
        if (value != null) {
          text.append(i == 2 ? ' ' : ',').append(schema.field(i).name()).append('=');
          text.append(value instanceof String ? "\"" + value + "\"" : value);
        }
      }
      text.append(' ').append(1000 * rows.longs(1)[row]).append('\n');
    }
    return text.toString().getBytes(UTF_8);
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
