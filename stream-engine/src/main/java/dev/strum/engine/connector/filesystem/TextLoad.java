package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.columns.text.BadRow;
import dev.strum.engine.connector.filesystem.StreamText.Part;
import dev.strum.engine.connector.replay.Replay;
import dev.strum.engine.connector.replay.ReplayBudget;
import dev.strum.engine.connector.replay.Spool;
import dev.strum.engine.task.Source;
import java.util.List;
import java.util.OptionalLong;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Files that have been read through, and wait in bounded memory to be sent in time order. */
public final class TextLoad implements AutoCloseable {
  private static final int LINE = 0;
  private static final int INPUT = 1;
  private static final int TEXT = 2;
  private static final int REASON = 3;

  private final Batch noRows;
  private final boolean timed;
  private final Spool badRows;

  /** One, once it is filled. */
  private List<Source> sources = List.of();

  TextLoad(Schema stored, boolean timed, ReplayBudget budget) {
    noRows = Values.toBatch(stored.types(), List.of());
    this.timed = timed;
    badRows = new Spool(budget, LINE);
  }

  void fill(Replay replay, Chunks chunks, Supplier<Function<Chunks.Named, Part>> parsers) {
    sources =
        replay.load(
            chunks,
            () -> {
              Function<Chunks.Named, Part> parser = parsers.get();
              return (chunk, output) -> {
                Part part = parser.apply(chunk);
                output.accept(part.rows());
                if (!part.badRows().isEmpty()) {
                  badRows.add(pack(part.badRows()));
                }
              };
            });
  }

  /** The least event time among the rows that are left, if there are any and they have one. */
  public OptionalLong earliestMicros() {
    long earliest = sources.stream().mapToLong(Source::watermark).min().orElse(Watermarks.END);
    return timed && earliest != Watermarks.END ? OptionalLong.of(earliest) : OptionalLong.empty();
  }

  /** Hands on the bad rows, and then the good. It may be called once. */
  public void drain(Consumer<Part> parts) {
    badRows.forEach(packed -> parts.accept(new Part(noRows, unpack(packed), Watermarks.NONE)));
    Source source = sources.get(0);
    for (Batch rows = source.poll(); rows != null; rows = source.poll()) {
      parts.accept(
          new Part(
              rows.withWatermark(Watermarks.NONE),
              List.of(),
              earliestMicros().orElse(Watermarks.NONE)));
    }
  }

  @Override
  public void close() {
    sources.forEach(Source::close);
    badRows.close();
  }

  private static Batch pack(List<BadRow> rows) {
    return new Batch(
        List.of(
            LongColumn.of(rows.stream().mapToLong(BadRow::line).toArray()),
            strings(rows, BadRow::input),
            strings(rows, BadRow::text),
            strings(rows, BadRow::reason)),
        rows.size());
  }

  private static Column strings(List<BadRow> rows, Function<BadRow, String> field) {
    BytesColumnBuilder column = new BytesColumnBuilder(rows.size());
    rows.forEach(row -> column.append(field.apply(row)));
    return column.build();
  }

  private static List<BadRow> unpack(Batch packed) {
    return IntStream.range(0, packed.size())
        .mapToObj(
            row ->
                new BadRow(
                    string(packed, INPUT, row),
                    packed.longs(LINE)[row],
                    string(packed, TEXT, row),
                    string(packed, REASON, row)))
        .toList();
  }

  private static String string(Batch packed, int column, int row) {
    return ((BytesColumn) packed.column(column)).string(row);
  }
}
