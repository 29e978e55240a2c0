package dev.strum.engine.connector.filesystem;

import java.io.Closeable;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;

/** Where one query's text goes. */
interface Destination extends Closeable {
  /** A step of writing to a destination. */
  @FunctionalInterface
  interface Writing {
    void run() throws IOException;
  }

  /** Takes a whole document, header and all, in writes that each end with a row. */
  OutputStream stream();

  /** The query has succeeded and all its text is written. */
  default void commit() throws IOException {}

  @Override
  default void close() throws IOException {}

  /** A stream that someone else closes. */
  static Destination borrowed(OutputStream stream) {
    return () -> stream;
  }

  /** A named pipe or a device. */
  static Destination pipe(Path path) throws IOException {
    OutputStream stream = new FileOutputStream(path.toFile(), true);
    return new Destination() {
      @Override
      public OutputStream stream() {
        return stream;
      }

      @Override
      public void close() throws IOException {
        stream.close();
      }
    };
  }
}
