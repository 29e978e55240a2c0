package dev.strum.engine.connector.filesystem;

import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.text.TextWriter;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;

/** Formats one task's rows for a destination that all the tasks of a query share. */
public final class TextSink implements Sink {
  private final Destination destination;
  private final TextWriter writer;
  private final Function<IOException, RuntimeException> errors;

  /** Whether this is the one sink that commits and closes the destination. */
  private final boolean owner;

  private TextSink(
      Destination destination,
      TextWriter writer,
      Function<IOException, RuntimeException> errors,
      boolean owner) {
    this.destination = destination;
    this.writer = writer;
    this.errors = errors;
    this.owner = owner;
  }

  /** Writes a query's result to a stream that someone else closes. */
  public static Sink printing(String format, Schema schema, OutputStream output) {
    TextWriter writer = TextWriter.open(format, schema, Map.of(), output);
    return new TextSink(Destination.borrowed(output), writer, UncheckedIOException::new, true);
  }

  static List<Sink> sharing(
      Destination destination,
      Table table,
      int count,
      Function<IOException, RuntimeException> errors) {
    String format = new TableOptions(table).required("format");
    TextWriter writer =
        TextWriter.open(format, table.stored(), table.options(), destination.stream());
    return IntStream.range(0, count)
        .<Sink>mapToObj(index -> new TextSink(destination, writer, errors, index == 0))
        .toList();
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
  public void commit() {
    if (owner) {
      attempt(writer::finish);
      flush();
      attempt(destination::commit);
    }
  }

  @Override
  public void close() {
    if (owner) {
      attempt(destination::close);
    }
  }

  private void attempt(Destination.Writing writing) {
    try {
      writing.run();
    } catch (IOException e) {
      throw errors.apply(e);
    }
  }
}
