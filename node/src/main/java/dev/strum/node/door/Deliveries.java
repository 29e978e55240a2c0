package dev.strum.node.door;

import static dev.strum.engine.stream.DeliveryLimits.checkBadRows;
import static dev.strum.engine.stream.DeliveryLimits.checkText;
import static dev.strum.engine.stream.DeliveryLimits.checkValues;

import com.google.protobuf.ByteString;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import dev.strum.columns.Words;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.columns.expression.Domains;
import dev.strum.columns.text.BadRow;
import dev.strum.columns.text.Chunk;
import dev.strum.columns.text.ChunkReader;
import dev.strum.columns.text.Rows;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Producer;
import dev.strum.engine.stream.Producer.Origin;
import dev.strum.proto.api.Delivery;
import it.unimi.dsi.fastutil.longs.LongArrayList;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Turns what a client sent, which may be anything, into rows that a stream can trust. */
public final class Deliveries {
  /** A text's rows, and how many titles, unit rows, comments and empty rows it had besides. */
  public record Parsed(Producer.Delivery delivery, long passedOver) {}

  /** Rows are copied when a text's chunks are joined, and again when they are dealt out. */
  private static final int COPIES_OF_ROWS = 2;

  /** A batch may grow so many times as it is decoded before that counts, as ordinary ones do. */
  private static final int USUAL_GROWTH = 8;

  private Deliveries() {}

  /**
   * Reads a delivery that came by gRPC. The batch's own watermark is dropped.
   *
   * @throws UserException if it is malformed, too large, or not of the stream's types
   */
  public static Producer.Delivery read(Delivery sent, Table stream, ByteBudget.Share share) {
    String input = "delivery " + sent.getNumber();
    Producer.Delivery read =
        switch (sent.getRowsCase()) {
          case TEXT -> {
            Delivery.Text text = sent.getText();
            TextFormat format = new TableOptions(stream).textFormat(text.getFormat());
            yield parse(format.open(text.getContent().toByteArray(), input), input, stream, share)
                .delivery();
          }
          case BATCH -> plain(sent, decode(sent.getBatch(), stream, input, share));
          case ROWS_NOT_SET -> plain(sent, Values.toBatch(stream.stored().types(), List.of()));
        };
    List<BadRow> badRows = new ArrayList<>(read.badRows());
    for (var bad : sent.getBadRowsList()) {
      badRows.add(new BadRow(bad.getInput(), bad.getLine(), bad.getText(), bad.getReason()));
      checkBadRows(badRows, input);
    }
    long restFrom = sent.hasRestFromMicros() ? sent.getRestFromMicros() : Watermarks.NONE;
    return new Producer.Delivery(
        sent.getNumber(), read.rows().withWatermark(restFrom), badRows, read.origin());
  }

  /**
   * Parses a whole text that is in memory, as delivery 1.
   *
   * @throws UserException if it is too large, or unreadable as a whole
   */
  public static Parsed parse(
      ChunkReader reader, String input, Table stream, ByteBudget.Share share) {
    List<Batch> batches = new ArrayList<>();
    List<BadRow> badRows = new ArrayList<>();
    Set<String> ignored = new LinkedHashSet<>();
    LongArrayList lines = new LongArrayList();
    long passedOver = 0;
    for (Chunk chunk = next(reader); chunk != null; chunk = next(reader)) {
      Rows rows = chunk.parse(badRows::add);
      for (int row = 0; row < rows.batch().size(); row++) {
        lines.add(rows.line(row));
      }
      checkValues((long) lines.size() * stream.stored().size(), input);
      checkBadRows(badRows, input);
      share.grow(COPIES_OF_ROWS * rows.batch().retainedBytes());
      passedOver += rows.passedOver();
      ignored.addAll(rows.ignoredNames());
      batches.add(rows.batch());
    }
    Batch all =
        switch (batches.size()) {
          case 0 -> Values.toBatch(stream.stored().types(), List.of());
          case 1 -> batches.get(0);
          default -> Batch.concatenate(batches);
        };
    Origin origin = new Origin(input, lines::getLong, Optional.empty(), List.copyOf(ignored));
    return new Parsed(new Producer.Delivery(1, all, badRows, origin), passedOver);
  }

  private static Producer.Delivery plain(Delivery sent, Batch rows) {
    return new Producer.Delivery(sent.getNumber(), rows, List.of());
  }

  private static @Nullable Chunk next(ChunkReader reader) {
    try {
      return reader.next();
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  private static Batch decode(
      ByteString bytes, Table stream, String input, ByteBudget.Share share) {
    Schema schema = stream.stored();
    ByteBuffer source = bytes.asReadOnlyByteBuffer();
    Batch batch;
    try {
      BatchCodec.Shape shape = BatchCodec.shape(source);
      if (shape.columns() != schema.size() && !lacksOnlyAddedColumns(shape.columns(), stream)) {
        throw mistyped(input, "it has " + Words.count(shape.columns(), "column"), schema);
      }
      checkValues((long) shape.rows() * schema.size(), input);
      checkText(shape.textBytes(), input);
      var widened = new BatchCodec.Shape(shape.rows(), schema.size(), shape.textBytes());
      long unusualBytes = widened.decodedBytes() - (long) USUAL_GROWTH * bytes.size();
      if (unusualBytes > 0) {
        share.grow(COPIES_OF_ROWS * unusualBytes);
      }
      batch = BatchCodec.decode(source);
    } catch (IllegalArgumentException damaged) {
      throw new UserException(Category.BAD_FILE, input + ": " + damaged.getMessage());
    }
    if (source.hasRemaining()) {
      throw new UserException(Category.BAD_FILE, input + ": there are bytes after its batch");
    }
    for (int column = 0; column < batch.columns().size(); column++) {
      Schema.Field field = schema.field(column);
      Optional<String> fault = Domains.fault(batch.column(column), field.type());
      if (fault.isPresent()) {
        throw mistyped(input, "column " + field.name() + " " + fault.get(), schema);
      }
    }
    return widen(batch, schema);
  }

  private static boolean lacksOnlyAddedColumns(int columns, Table stream) {
    int lacking = stream.stored().size() - columns;
    return columns > 0 && lacking > 0 && lacking <= TextFormat.optionalColumns(stream.options());
  }

  /** Fills in the columns that were added since the sender learnt of the stream. */
  private static Batch widen(Batch batch, Schema schema) {
    List<Schema.Field> missing = schema.fields().subList(batch.columns().size(), schema.size());
    return batch.append(
        missing.stream().map(field -> Column.ofNulls(field.type(), batch.size())).toList());
  }

  private static UserException mistyped(String input, String fault, Schema schema) {
    return new UserException(
        Category.BAD_VALUE, "%s: %s; the stream stores %s".formatted(input, fault, schema));
  }
}
