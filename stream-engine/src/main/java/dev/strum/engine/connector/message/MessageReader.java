package dev.strum.engine.connector.message;

import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.ColumnBuilder;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.engine.connector.ComputedColumns;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.MetadataColumns;
import dev.strum.engine.connector.Positions;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.BitSet;
import java.util.List;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Turns a broker's messages into a table's rows, on one thread.
 *
 * @param <M> a message, as its client library has it
 */
public final class MessageReader<M> {
  /** How many low bits of a row's position are left for its place within its message. */
  private static final int ROW_BITS = 10;

  /** The parts of a message. */
  public interface Anatomy<M> {
    byte @Nullable [] key(M message);

    byte @Nullable [] value(M message);

    /** One of {@link Connector#metadata}, as {@link Fitting} takes it. */
    @Nullable Object metadata(M message, String key);

    /** What errors call it. */
    String name(M message);

    /** Higher for a later message. */
    long position(M message);
  }

  /**
   * The good rows of some messages.
   *
   * @param rows the scan's columns
   * @param messages for each row, the index of its message
   * @param times each row's event time. Empty if the table has none
   */
  public record Read(Batch rows, int[] messages, long[] times, List<BadMessage> bad) {}

  private final Envelope envelope;
  private final Table table;
  private final List<Integer> wanted;
  private final List<Integer> metadataColumns;
  private final Anatomy<M> anatomy;
  private final ComputedColumns computed;

  public MessageReader(Envelope envelope, Plan.Scan scan, Anatomy<M> anatomy) {
    this.envelope = envelope;
    this.anatomy = anatomy;
    table = scan.table();
    wanted = scan.columns();
    metadataColumns =
        table.metadata().stream().map(column -> MetadataColumns.indexOf(table, column)).toList();
    computed = new ComputedColumns(table);
  }

  public Read read(List<M> messages) {
    List<BadMessage> bad = new ArrayList<>();
    MessageFormat.Faults faults = faultsOf(messages, bad);
    List<byte @Nullable []> values = new ArrayList<>(messages.size());
    for (M message : messages) {
      values.add(anatomy.value(message));
    }
    Envelope.Part keyPart =
        envelope
            .key
            .filter(
                part -> !envelope.value.payload().columns().containsAll(part.payload().columns()))
            .orElse(null);
    Batch keys = keyPart == null ? null : keys(keyPart, messages, values, faults);
    Batch metadata = metadata(messages, values, faults);
    MessageFormat.Decoded decoded = envelope.value.format().decode(values, faults);
    int[] owners = decoded.messages();

    Column[] stored = new Column[table.stored().size()];
    place(decoded.rows(), envelope.value.payload().columns(), stored);
    place(metadata.gather(owners), metadataColumns, stored);
    if (keyPart != null && keys != null) {
      place(keys.gather(owners), keyPart.payload().columns(), stored);
    }
    BitSet leftOut = new BitSet();
    Batch rows =
        computed.computeGoodRows(
            new Batch(List.of(stored), owners.length),
            (row, reason) -> {
              leftOut.set(row);
              faults.add(owners[row], "", reason);
            });
    int[] kept =
        leftOut.isEmpty()
            ? owners
            : IntStream.range(0, owners.length)
                .filter(row -> !leftOut.get(row))
                .map(row -> owners[row])
                .toArray();
    long[] times = table.eventTime().map(time -> rows.longs(time.column())).orElse(new long[0]);
    return new Read(select(rows, messages, kept), kept, times, bad);
  }

  /** A message is quoted whole only once, however many of its rows are bad. */
  private MessageFormat.Faults faultsOf(List<M> messages, List<BadMessage> bad) {
    BitSet quoted = new BitSet();
    return (index, part, reason) -> {
      M message = messages.get(index);
      String text = part;
      if (part.isEmpty() && !quoted.get(index)) {
        quoted.set(index);
        text = BadMessage.textOf(anatomy.value(message));
      }
      bad.add(new BadMessage(text, anatomy.name(message) + ": " + reason));
    };
  }

  /** A row for each message, of NULLs if it has no key. One with a bad key loses its value. */
  private Batch keys(
      Envelope.Part part,
      List<M> messages,
      List<byte @Nullable []> values,
      MessageFormat.Faults faults) {
    List<byte @Nullable []> payloads = new ArrayList<>(messages.size());
    for (M message : messages) {
      payloads.add(values.get(payloads.size()) == null ? null : anatomy.key(message));
    }
    MessageFormat.Decoded keys =
        part.format()
            .decode(
                payloads,
                (message, text, reason) -> {
                  values.set(message, null);
                  faults.add(message, "", "in its key, " + reason);
                });
    int count = keys.messages().length;
    int[] rowOfMessage = new int[messages.size()];
    Arrays.fill(rowOfMessage, count);
    for (int row = count - 1; row >= 0; row--) {
      rowOfMessage[keys.messages()[row]] = row;
    }
    Batch nulls =
        new Batch(
            part.payload().schema().types().stream().map(type -> Column.ofNulls(type, 1)).toList(),
            1);
    return Batch.concatenate(List.of(keys.rows(), nulls)).gather(rowOfMessage);
  }

  /** A row for each message. One with a fact that its column cannot hold loses its value. */
  private Batch metadata(
      List<M> messages, List<byte @Nullable []> values, MessageFormat.Faults faults) {
    List<Column> columns = new ArrayList<>();
    for (Table.Metadata fact : table.metadata()) {
      Schema.Field field = table.stored().field(metadataColumns.get(columns.size()));
      ColumnBuilder column = ColumnBuilder.of(field.type(), messages.size());
      for (int message = 0; message < messages.size(); message++) {
        Object value = null;
        try {
          if (values.get(message) != null) {
            value = Fitting.fit(anatomy.metadata(messages.get(message), fact.key()), field);
          }
        } catch (Fitting.Misfit misfit) {
          values.set(message, null);
          faults.add(message, "", String.valueOf(misfit.getMessage()));
        }
        Values.append(column, field.type(), value);
      }
      columns.add(column.build());
    }
    return new Batch(columns, messages.size());
  }

  private static void place(Batch rows, List<Integer> columns, Column[] stored) {
    for (int field = 0; field < columns.size(); field++) {
      stored[columns.get(field)] = rows.column(field);
    }
  }

  private Batch select(Batch rows, List<M> messages, int[] owners) {
    if (!wanted.contains(Plan.Scan.POSITION)) {
      return rows.select(wanted);
    }
    long[] positions = new long[owners.length];
    for (int row = 0, within = 0; row < owners.length; row++) {
      within =
          row > 0 && owners[row] == owners[row - 1] ? Math.min(within + 1, (1 << ROW_BITS) - 1) : 0;
      positions[row] = (anatomy.position(messages.get(owners[row])) << ROW_BITS) + within;
    }
    return Positions.select(rows, wanted, positions);
  }
}
