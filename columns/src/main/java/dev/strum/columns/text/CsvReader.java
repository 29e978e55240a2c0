package dev.strum.columns.text;

import dev.strum.columns.Schema;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/** Cuts CSV into chunks, once the layout at its start is settled. */
final class CsvReader implements ChunkReader {
  private final CsvScanner scanner;
  private final Schema schema;
  private final TextOptions options;
  private final ColumnNames columns;
  private final boolean isMessage;
  private boolean started;
  private @Nullable CsvLayout layout;

  CsvReader(CsvScanner scanner, Schema schema, TextOptions options, boolean isMessage) {
    this.isMessage = isMessage;
    this.scanner = scanner;
    this.schema = schema;
    this.options = options;
    columns = new ColumnNames(schema, options);
  }

  @Override
  public @Nullable Chunk next() throws IOException {
    long passedOver = 0;
    if (!started) {
      started = true;
      CsvLayoutFinder finder = new CsvLayoutFinder(scanner, schema, options, isMessage);
      layout = finder.find().orElse(null);
      passedOver = finder.passedOver();
    }
    Records records = layout == null ? null : scanner.nextRecords();
    if (layout == null || records == null) {
      return passedOver == 0 ? null : countOnly(passedOver);
    }
    Splitter splitter = new CsvSplitter(records, layout, schema, columns, options);
    return new RecordChunk(records, splitter, schema, options, layout.numbers(), passedOver);
  }

  private Chunk countOnly(long passedOver) {
    Records none = Records.none(scanner.name);
    return new RecordChunk(none, cells -> {}, schema, options, NumberStyle.POINT, passedOver);
  }
}
