package dev.strum.engine.connector.message;

import dev.strum.columns.UserException;
import dev.strum.columns.text.BadRow;
import dev.strum.columns.text.Chunk;
import dev.strum.columns.text.ChunkReader;
import dev.strum.columns.text.Rows;
import dev.strum.columns.text.TextFormat;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.regex.Pattern;

/**
 * What the text of a message gives, or that of many which are a line each. A parser costs more to
 * make than a short message does to read, so those are {@link #join joined} and parsed together.
 * Whoever does so must check that {@link #isRowALine each gave one row}, and else read them apart.
 */
public record MessageText(List<Rows> parsed, List<BadRow> bad) {
  /** Copies the line that a message is. */
  public interface Copier<M> {
    void copy(M message, byte[] text, int at, int length);
  }

  /** Is told of all that a text has given so far, and may refuse it by a {@link UserException}. */
  public interface Limit {
    Limit NONE = (rows, bad) -> {};

    void check(long rows, List<BadRow> bad);
  }

  /** One text, with a line for each message. */
  public static <M> byte[] join(List<M> messages, ToIntFunction<M> lengths, Copier<M> copier) {
    int size = 0;
    for (M message : messages) {
      size += lengths.applyAsInt(message) + 1;
    }
    byte[] text = new byte[size];
    int at = 0;
    for (M message : messages) {
      int length = lengths.applyAsInt(message);
      copier.copy(message, text, at, length);
      at += length;
      text[at++] = '\n';
    }
    return text;
  }

  /**
   * Text that is unreadable as a whole, or past the limit, gives no rows and is one bad row.
   *
   * @param input what bad rows call the text
   * @param quote gives the text of that one bad row
   */
  public static MessageText parse(
      TextFormat format, byte[] text, String input, Limit limit, Function<byte[], String> quote) {
    List<Rows> parsed = new ArrayList<>();
    List<BadRow> bad = new ArrayList<>();
    long rows = 0;
    try {
      ChunkReader reader = format.open(text, input);
      for (Chunk chunk = reader.next(); chunk != null; chunk = reader.next()) {
        Rows some = chunk.parse(bad::add);
        parsed.add(some);
        rows += some.batch().size();
        limit.check(rows, bad);
      }
      return new MessageText(parsed, bad);
    } catch (UserException unreadable) {
      String reason = withoutPlace(String.valueOf(unreadable.getMessage()), input);
      return new MessageText(List.of(), List.of(new BadRow(input, 1, quote.apply(text), reason)));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
  }

  /** Whether each of so many lines gave one good row, and nothing else was given. */
  public boolean isRowALine(int lines) {
    int line = 0;
    for (Rows rows : parsed) {
      for (int row = 0; row < rows.batch().size(); row++) {
        if (rows.line(row) != ++line) {
          return false;
        }
      }
    }
    return line == lines && bad.isEmpty();
  }

  /** A bad row says its own place. */
  private static String withoutPlace(String reason, String input) {
    return reason.replaceFirst("^" + Pattern.quote(input) + "(, line \\d+)?: ", "");
  }
}
