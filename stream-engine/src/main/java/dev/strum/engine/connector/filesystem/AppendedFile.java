package dev.strum.engine.connector.filesystem;

import com.google.common.util.concurrent.Striped;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.RandomAccessFile;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.locks.Lock;

/**
 * Adds rows to the end of a file as they come, so that they show at once and outlast the process. A
 * write that fails is taken back, so the file always ends with a whole row. The queries of one
 * process take turns at a file.
 */
final class AppendedFile extends OutputStream implements Destination {
  private static final Striped<Lock> TURNS = Striped.lock(64);

  private final Lock turn;
  private final FileOutputStream file;
  private int headerBytesToDrop;

  private AppendedFile(Lock turn, FileOutputStream file, int headerBytes) {
    this.turn = turn;
    this.file = file;
    this.headerBytesToDrop = headerBytes;
  }

  /** Opens a file that fits the header, or starts one. */
  static AppendedFile open(Path path, FileHeader header) throws IOException {
    Lock turn = turnAt(path);
    turn.lock();
    try {
      header.checkFits(path);
      byte[] missing = missingBeforeRows(path, header);
      AppendedFile appended =
          new AppendedFile(turn, new FileOutputStream(path.toFile(), true), header.bytes().length);
      try {
        appended.allOrNothing(() -> appended.file.write(missing));
      } catch (IOException e) {
        appended.close();
        throw e;
      }
      return appended;
    } finally {
      turn.unlock();
    }
  }

  /** Held by whoever makes a file or adds to it, under any of its names. Its folder must exist. */
  static Lock turnAt(Path path) throws IOException {
    Path real =
        Files.exists(path)
            ? path.toRealPath()
            : path.toAbsolutePath().resolveSibling(".").toRealPath().resolve(path.getFileName());
    return TURNS.get(real);
  }

  /** No other query's rows come among these, or are taken back with them. */
  void allOrNothing(Writing writing) throws IOException {
    turn.lock();
    try {
      long sizeBefore = file.getChannel().size();
      try {
        writing.run();
      } catch (IOException e) {
        file.getChannel().truncate(sizeBefore);
        throw e;
      }
    } finally {
      turn.unlock();
    }
  }

  @Override
  public OutputStream stream() {
    return this;
  }

  @Override
  public void write(int value) throws IOException {
    write(new byte[] {(byte) value});
  }

  @Override
  public void write(byte[] bytes, int from, int length) throws IOException {
    int dropped = Math.min(length, headerBytesToDrop);
    headerBytesToDrop -= dropped;
    allOrNothing(() -> file.write(bytes, from + dropped, length - dropped));
  }

  @Override
  public void close() throws IOException {
    file.close();
  }

  private static byte[] missingBeforeRows(Path path, FileHeader header) throws IOException {
    try (RandomAccessFile existing = new RandomAccessFile(path.toFile(), "rw")) {
      if (existing.length() == 0) {
        return header.bytes();
      }
      existing.seek(existing.length() - 1);
      return existing.read() == '\n' ? new byte[0] : new byte[] {'\n'};
    }
  }
}
