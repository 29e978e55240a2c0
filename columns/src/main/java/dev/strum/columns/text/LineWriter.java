package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.columns.Batch;
import dev.strum.columns.UserException;
import java.io.IOException;
import java.io.OutputStream;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.Charset;
import org.jspecify.annotations.Nullable;

/** A writer whose text for a batch depends on nothing but that batch. */
abstract class LineWriter implements TextWriter {
  private static final int USUAL_CELL_BYTES = 20;

  private final OutputStream output;
  private final Charset encoding;
  private final @Nullable Writer transcoder;
  private boolean started;

  LineWriter(OutputStream output, Charset encoding) {
    if (!encoding.canEncode()) {
      throw unwritable(encoding);
    }
    this.output = output;
    this.encoding = encoding;
    transcoder =
        encoding.equals(UTF_8) ? null : new OutputStreamWriter(output, encoding.newEncoder());
  }

  abstract void printHeader(TextBuffer target);

  /** Called from many threads at once. */
  abstract void printRows(Batch batch, TextBuffer target);

  @Override
  public final void write(Batch batch) throws IOException {
    TextBuffer rows = new TextBuffer(batch.size() * batch.columns().size() * USUAL_CELL_BYTES);
    printRows(batch, rows);
    synchronized (this) {
      start();
      send(rows);
    }
  }

  @Override
  public final synchronized void finish() throws IOException {
    start();
  }

  private void start() throws IOException {
    if (!started) {
      started = true;
      TextBuffer header = new TextBuffer(0);
      printHeader(header);
      send(header);
    }
  }

  private void send(TextBuffer text) throws IOException {
    if (transcoder == null) {
      text.writeTo(output);
      return;
    }
    try {
      transcoder.write(text.toString());
      transcoder.flush();
    } catch (CharacterCodingException e) {
      throw unwritable(encoding);
    }
  }

  private static UserException unwritable(Charset encoding) {
    return new UserException(
        UserException.Category.BAD_VALUE,
        "the result has text that 'encoding' = '%s' cannot hold; use 'UTF-8'".formatted(encoding));
  }
}
