package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.FileDescriptor;
import java.io.FileOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** Standard output. Unlike {@code System.out}, it does not hide a failure to write. */
final class StandardOutput extends OutputStream {
  /** The reader has gone, as {@code head} does once it has enough. That is no fault. */
  static final class Closed extends RuntimeException {}

  private final OutputStream output;
  private final boolean shown;
  private final Runnable beforeWriting;

  StandardOutput(Runnable beforeWriting) {
    this(new FileOutputStream(FileDescriptor.out), Terminal.SHOWS_OUTPUT, beforeWriting);
  }

  /**
   * Writes to a stream that stands in for it.
   *
   * @param shown whether that is a terminal, for which control characters are spelled out. Each
   *     write must then hold whole characters
   */
  StandardOutput(OutputStream target, boolean shown, Runnable beforeWriting) {
    output = new BufferedOutputStream(target, 1 << 16);
    this.shown = shown;
    this.beforeWriting = beforeWriting;
  }

  /** Writes at once, and with nothing in it that a terminal would obey. */
  void printLine(String text) {
    byte[] bytes = (Terminal.printable(text) + "\n").getBytes(UTF_8);
    write(bytes, 0, bytes.length);
    flush();
  }

  @Override
  public void write(int value) {
    write(new byte[] {(byte) value}, 0, 1);
  }

  @Override
  public void write(byte[] bytes, int offset, int length) {
    beforeWriting.run();
    try {
      if (shown) {
        output.write(Terminal.printable(new String(bytes, offset, length, UTF_8)).getBytes(UTF_8));
      } else {
        output.write(bytes, offset, length);
      }
    } catch (IOException failure) {
      throw explain(failure);
    }
  }

  @Override
  public void flush() {
    try {
      output.flush();
    } catch (IOException failure) {
      throw explain(failure);
    }
  }

  private static RuntimeException explain(IOException failure) {
    return "Broken pipe".equals(failure.getMessage())
        ? new Closed()
        : new UncheckedIOException("cannot write the result: " + failure.getMessage(), failure);
  }
}
