package dev.strum.columns.text;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import java.io.InputStream;
import java.util.Map;
import java.util.Set;

/**
 * A way to read text into the columns of a schema. It is immutable, and serves any number of
 * inputs. One thread cuts an input into chunks, and any threads parse them:
 *
 * <pre>{@code
 * ChunkReader reader = format.open(input, "log.csv");
 * for (Chunk chunk; (chunk = reader.next()) != null; ) {
 *   Rows rows = chunk.parse(format::reject);
 * }
 * }</pre>
 */
@SuppressWarnings("DoNotCallSuggester")
public final class TextFormat {
  private TextFormat() {}

  /**
   * Checks a format's options and prepares it.
   *
   * @param format {@code csv} or {@code json}; {@code jsonl} is another name for the latter
   * @param options a table's options, of which only the {@link #optionKeys} are looked at
   * @throws UserException if the format is unknown or an option is malformed
   */
  public static TextFormat of(String format, Schema schema, Map<String, String> options) {
    throw new UnsupportedOperationException();
  }

  /**
   * The options that a format knows, for reading and writing alike.
   *
   * @throws UserException if the format is unknown
   */
  public static Set<String> optionKeys(String format) {
    throw new UnsupportedOperationException();
  }

  /**
   * Starts on an input, without reading from it yet. The caller closes the stream.
   *
   * @param name what messages call the input
   */
  public ChunkReader open(InputStream input, String name) {
    throw new UnsupportedOperationException();
  }

  /**
   * Treats a bad row as a file's options say.
   *
   * @throws UserException unless they say to ignore parse errors
   */
  public void reject(BadRow row) {
    throw new UnsupportedOperationException();
  }
}
