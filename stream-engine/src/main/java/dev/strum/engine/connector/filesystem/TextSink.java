package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.text.TextWriter;
import dev.strum.engine.connector.FileErrors;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Map;
import java.util.Optional;

/**
 * Writes a table's rows as text. All the tasks of a query share one, each formatting its own
 * batches, so the first {@link #commit} and the first {@link #close} stand for all.
 */
public final class TextSink implements Sink {
  private final Destination destination;
  private final Optional<String> fileName;
  private final TextWriter writer;
  private boolean committed;

  /** Failures of a destination with no file name are passed on as they are. */
  TextSink(Table table, Destination destination, Optional<String> fileName) {
    this(
        TextWriter.open(
            new TableOptions(table).required("format"),
            table.stored(),
            table.options(),
            destination.stream()),
        destination,
        fileName);
  }

  private TextSink(TextWriter writer, Destination destination, Optional<String> fileName) {
    this.writer = writer;
    this.destination = destination;
    this.fileName = fileName;
  }

  /** Writes a query's result to a stream that someone else closes. */
  public static Sink printing(String format, Schema schema, OutputStream output) {
    return new TextSink(
        TextWriter.open(format, schema, Map.of(), output),
        Destination.borrowed(output),
        Optional.empty());
  }

  @Override
  public void write(Batch batch) {
    attempt(() -> writer.write(batch));
  }

  @Override
  public void flush() {
    attempt(destination.stream()::flush);
  }

  @Override
  public synchronized void commit() {
    if (!committed) {
      committed = true;
      attempt(writer::finish);
      flush();
      attempt(destination::commit);
    }
  }

  @Override
  public void close() {
    attempt(destination::close);
  }

  private void attempt(AppendedFile.Writing writing) {
    try {
      writing.run();
    } catch (IOException e) {
      throw fileName.isPresent()
          ? FileErrors.of("cannot write " + fileName.get(), e)
          : new UncheckedIOException(e);
    }
  }
}
