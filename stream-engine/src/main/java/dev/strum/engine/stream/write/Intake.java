package dev.strum.engine.stream.write;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.Suppliers;
import com.google.common.collect.Streams;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.BytesColumnBuilder;
import dev.strum.columns.Column;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.columns.text.TextWriter;
import dev.strum.engine.connector.ComputedColumns;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Hidden;
import dev.strum.engine.stream.StreamOptions;
import dev.strum.engine.stream.access.RejectsTable;
import dev.strum.engine.stream.format.Topics;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/** Parts the rows that a stream can store from the bad ones, on one thread at a time. */
final class Intake {
  /** With a request or a page that is nearly full, a row this large still fits in a message. */
  static final int MAX_ROW_BYTES = 4 << 20;

  /** A reject's text and reason are cut to this, so that it is never too large itself. */
  private static final int MAX_REJECT_CHARACTERS = 500_000;

  /**
   * Rows that have been looked at.
   *
   * @param stored the good ones' stored columns
   * @param computed the good ones in the stream's schema
   * @param bad what is wrong with each of the others, by its position
   */
  record Checked(Batch stored, Batch computed, NavigableMap<Integer, String> bad) {}

  private final Table stream;
  private final ComputedColumns columns;
  private final Supplier<Boolean> readsHidden;

  /** Those of the last rows, which will do for the next unless something reads them. */
  private Batch hidden = new Batch(List.of(), 0);

  Intake(Table stream) {
    this.stream = stream;
    columns = new ComputedColumns(stream);
    readsHidden = Suppliers.memoize(() -> readsHidden(stream));
  }

  /**
   * The rows, with NULL in the columns that were added after their sender learnt of the stream.
   *
   * @throws UserException if they have other columns than the stream's
   */
  Batch fit(Batch rows) {
    List<Type> types = stream.stored().types();
    if (RejectsTable.isOne(stream) && BatchCodec.maxEncodedBytes(rows) > MAX_REJECT_CHARACTERS) {
      return Values.toBatch(
          types, Values.toRows(types, rows).stream().map(Intake::shorten).toList());
    }
    List<Column> fitted = new ArrayList<>(rows.columns());
    while (fitted.size() < types.size()) {
      fitted.add(Column.ofNulls(types.get(fitted.size()), rows.size()));
    }
    for (int i = 0; i < fitted.size(); i++) {
      if (i >= types.size()
          || Column.ofNulls(types.get(i), 0).getClass() != fitted.get(i).getClass()) {
        throw new UserException(
            UserException.Category.BAD_ROW,
            "column %d of these rows does not fit stream %s, which has %s"
                .formatted(i + 1, stream.name(), stream.stored()));
      }
    }
    return new Batch(fitted, rows.size(), rows.watermark());
  }

  /** Takes rows that {@linkplain #fit fit}, and their {@link Topics}. */
  Checked check(Batch rows, List<String> topics, long nowMicros) {
    NavigableMap<Integer, String> bad = new TreeMap<>();
    Batch all = withHidden(rows, topics, nowMicros);
    Batch computed = columns.computeGoodRows(all, bad::put);
    if (BatchCodec.maxEncodedBytes(rows) > MAX_ROW_BYTES && rejectHuge(rows, bad)) {
      computed = columns.computeGoodRows(without(all, bad), bad::put);
    }
    return new Checked(without(rows, bad), computed, bad);
  }

  /** A row as a JSON object, which can be mended and sent again. */
  String text(Batch rows, int row) {
    ByteArrayOutputStream text = new ByteArrayOutputStream();
    try {
      TextWriter.open("jsonl", stream.stored(), Map.of(), text).write(rows.slice(row, row + 1));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString(UTF_8).strip();
  }

  private static List<String> shorten(List<?> reject) {
    return reject.stream()
        .map(text -> Ascii.truncate(String.valueOf(text), MAX_REJECT_CHARACTERS, "..."))
        .toList();
  }

  private static Batch without(Batch rows, NavigableMap<Integer, String> bad) {
    return bad.isEmpty()
        ? rows
        : rows.gather(
            IntStream.range(0, rows.size()).filter(row -> !bad.containsKey(row)).toArray());
  }

  private static boolean rejectHuge(Batch rows, NavigableMap<Integer, String> bad) {
    int before = bad.size();
    for (int row = 0; row < rows.size(); row++) {
      long bytes = 0;
      for (Column column : rows.columns()) {
        if (column instanceof BytesColumn text) {
          bytes += text.offsets()[row + 1] - text.offsets()[row];
        }
      }
      if (bytes > MAX_ROW_BYTES) {
        bad.put(row, "the row has %d bytes, and the most is %d".formatted(bytes, MAX_ROW_BYTES));
      }
    }
    return bad.size() > before;
  }

  private Batch withHidden(Batch rows, List<String> topics, long nowMicros) {
    if (hidden.isEmpty() || hidden.size() != rows.size() || readsHidden.get()) {
      hidden = hidden(rows.size(), topics, nowMicros);
    }
    return rows.append(hidden.columns());
  }

  /** The arrival is a guess, for the rows' checks. The steward will say when they do arrive. */
  private static Batch hidden(int rows, List<String> topics, long nowMicros) {
    long[] arrivals = new long[rows];
    Arrays.fill(arrivals, nowMicros);
    BytesColumnBuilder names = new BytesColumnBuilder(rows);
    Topics.append(topics, rows, names);
    return new Batch(
        List.of(LongColumn.of(arrivals), names.build(), LongColumn.of(new long[rows])), rows);
  }

  /** Whether a declared column, the key or the event time has to do with a hidden column. */
  private static boolean readsHidden(Table stream) {
    return Streams.concat(
            IntStream.range(0, stream.visibleColumns()).boxed(),
            StreamOptions.of(stream).key().stream(),
            stream.eventTime().stream().map(time -> time.column()))
        .anyMatch(
            column ->
                Arrays.stream(Hidden.values()).anyMatch(each -> each.isReadBy(stream, column)));
  }
}
