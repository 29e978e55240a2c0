package dev.strum.benchmarks.matrix;

import com.google.protobuf.ByteString;
import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.columns.Batch;
import java.io.FileOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Rows of one shape, in whichever forms cells ask for. Each form is made once, off the clock. */
final class Sample {
  /** Of the table or stream that holds the rows. */
  static final String NAME = "readings";

  private static final int MOST_DEVICES = 1000;
  private static final int LEAST_ROWS_A_DEVICE = 100;

  final Shape shape;
  final int rows;
  final List<Batch> batches = new ArrayList<>();

  private final Path folder;
  private final Map<Format, List<byte[]>> texts = new EnumMap<>(Format.class);

  Sample(Shape shape, int rows, Path folder) {
    this.shape = shape;
    this.rows = rows;
    this.folder = folder;
    int devices = Math.max(1, Math.min(MOST_DEVICES, rows / LEAST_ROWS_A_DEVICE));
    for (int first = 0; first < rows; first += Batch.TARGET_ROWS) {
      batches.add(shape.batch(first, Math.min(Batch.TARGET_ROWS, rows - first), devices));
    }
  }

  /** The lines of each batch. */
  List<byte[]> texts(Format format) throws IOException {
    if (!texts.containsKey(format)) {
      List<byte[]> spelled = new ArrayList<>();
      for (Batch batch : batches) {
        spelled.add(format.spell(batch, shape.schema));
      }
      texts.clear();
      texts.put(format, spelled);
    }
    return Objects.requireNonNull(texts.get(format));
  }

  /** A message for each row. */
  List<ByteString> messages(Format format) throws IOException {
    List<ByteString> messages = new ArrayList<>(rows);
    for (byte[] text : texts(format)) {
      for (int from = 0, at = 0; at < text.length; at++) {
        if (text[at] == '\n') {
          messages.add(ByteString.copyFrom(text, from, at - from));
          from = at + 1;
        }
      }
    }
    return messages;
  }

  Path file(Format format) throws IOException {
    Path file = folder.resolve(NAME + "." + format);
    if (Files.notExists(file)) {
      try (FileOutputStream out = new FileOutputStream(file.toFile())) {
        for (byte[] text : texts(format)) {
          out.write(text);
        }
        out.getFD().sync();
      }
    }
    return file;
  }

  /** Declares the rows as a table: a file, or the batches themselves. */
  String table(Format format) throws IOException {
    return table(
        format == Format.COLUMNS
            ? "'connector' = 'replay'"
            : "'connector' = 'filesystem', 'path' = '%s', 'format' = '%s'"
                .formatted(file(format), format));
  }

  String table(String options) {
    return "CREATE TABLE %s (%s) WITH (%s);".formatted(NAME, shape.timedColumns(), options);
  }

  Checksum checksum() {
    BatchTally tally = new BatchTally();
    batches.forEach(tally::write);
    return tally.checksum();
  }

  void deleteFiles() throws IOException {
    for (Format format : Format.values()) {
      Files.deleteIfExists(folder.resolve(NAME + "." + format));
    }
  }
}
