package dev.strum.engine.session;

import com.google.common.io.FileBackedOutputStream;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.codec.BatchCodec;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;

/** Keeps the result of one SELECT until those before it have been given. */
final class Spool implements Session.Listener, Work, AutoCloseable {
  private static final int MAX_BYTES_IN_MEMORY = 8 << 20;

  private final FileBackedOutputStream store = new FileBackedOutputStream(MAX_BYTES_IN_MEMORY);
  private Schema schema = Schema.of();
  private Progress progress = new Progress();
  private long batches;

  @Override
  public void started(Progress progress) {
    this.progress = progress;
  }

  @Override
  public Sink select(Schema schema) {
    this.schema = schema;
    return this::keep;
  }

  private void keep(Batch batch) {
    ByteBuffer bytes = BatchCodec.encode(batch);
    try {
      new DataOutputStream(store).writeInt(bytes.remaining());
      store.write(bytes.array(), bytes.arrayOffset() + bytes.position(), bytes.remaining());
    } catch (IOException failure) {
      throw explained(failure);
    }
    batches++;
  }

  @Override
  public void run(Session.Listener listener) {
    listener.started(progress);
    try (DataInputStream input = new DataInputStream(store.asByteSource().openBufferedStream());
        Sink sink = listener.select(schema)) {
      for (long i = 0; i < batches; i++) {
        sink.write(BatchCodec.decode(ByteBuffer.wrap(input.readNBytes(input.readInt()))));
      }
      sink.commit();
    } catch (IOException failure) {
      throw explained(failure);
    }
    listener.finished(progress);
  }

  @Override
  public void close() {
    try {
      store.reset();
    } catch (IOException failure) {
      throw explained(failure);
    }
  }

  private static UncheckedIOException explained(IOException failure) {
    return new UncheckedIOException(
        "cannot keep a result in a temporary file: " + failure.getMessage(), failure);
  }
}
