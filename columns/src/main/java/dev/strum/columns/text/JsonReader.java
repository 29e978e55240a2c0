package dev.strum.columns.text;

import dev.strum.columns.Schema;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts JSON into chunks. */
final class JsonReader implements ChunkReader {
  private final JsonScanner scanner;
  private final Schema schema;
  private final TextOptions options;
  private final ColumnNames columns;

  JsonReader(JsonScanner scanner, Schema schema, TextOptions options) {
    this.scanner = scanner;
    this.schema = schema;
    this.options = options;
    columns = new ColumnNames(schema, options);
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    Records records = scanner.nextRecords();
    if (records == null) {
      return null;
    }
    Splitter splitter = new JsonSplitter(records, columns, options.failOnMissing);
    return new RecordChunk(records, splitter, schema, options, NumberStyle.POINT, 0);
  }
}
