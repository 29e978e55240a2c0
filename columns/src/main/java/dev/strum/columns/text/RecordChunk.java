package dev.strum.columns.text;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Schema;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Consumer;

/**
 * Parses records in two passes: their format's splitter finds the cells row by row, and then their
 * values are read column by column.
 *
 * @param passedOverBefore the lines above these records that no earlier chunk has counted
 */
record RecordChunk(
    Records records,
    Splitter splitter,
    Schema schema,
    TextOptions options,
    NumberStyle numbers,
    long passedOverBefore)
    implements Chunk {

  @Override
  public Rows parse(Consumer<BadRow> badRows) {
    Cells cells = new Cells(records, schema.size());
    splitter.split(cells);
    List<Column> columns = new ArrayList<>();
    for (Schema.Field field : schema.fields()) {
      CellParser parser = CellParser.of(field, options, numbers, records.count);
      columns.add(parser.parse(cells, columns.size()));
    }
    Batch batch = new Batch(columns, records.count);
    return cells.keepsEveryRow()
        ? new Rows(batch, records.lines, records::string, passedOverBefore, splitter.ignoredNames())
        : keepGoodRows(batch, cells, badRows);
  }

  private Rows keepGoodRows(Batch batch, Cells cells, Consumer<BadRow> badRows) {
    long[] lines = records.lines;
    int[] kept = new int[records.count];
    int count = 0;
    long passedOver = passedOverBefore;
    for (int record = 0; record < records.count; record++) {
      if (!cells.isLeftOut(record)) {
        lines[count] = lines[record];
        kept[count++] = record;
        continue;
      }
      String fault = cells.fault(record);
      if (fault == null || splitter.repeatsHeading(record)) {
        passedOver++;
      } else {
        badRows.accept(new BadRow(records.input, lines[record], records.string(record), fault));
      }
    }
    return new Rows(
        batch.filter(kept, count),
        lines,
        row -> records.string(kept[row]),
        passedOver,
        splitter.ignoredNames());
  }
}
