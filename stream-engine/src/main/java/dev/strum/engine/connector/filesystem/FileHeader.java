package dev.strum.engine.connector.filesystem;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import dev.strum.columns.UserException;
import dev.strum.columns.text.TextWriter;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import java.io.BufferedReader;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStreamReader;
import java.nio.file.Files;
import java.nio.file.Path;

/** What a table's files start with: a line of names in CSV, and nothing in JSON Lines. */
final class FileHeader {
  private static final CharMatcher DECORATION = CharMatcher.anyOf("\uFEFF\" ");
  private static final int MAX_SHOWN_CHARS = 120;

  private final String tableName;
  private final byte[] bytes;

  FileHeader(Table table) throws IOException {
    ByteArrayOutputStream noRows = new ByteArrayOutputStream();
    String format = new TableOptions(table).required("format");
    TextWriter.open(format, table.stored(), table.options(), noRows).finish();
    tableName = table.name();
    bytes = noRows.toByteArray();
  }

  byte[] bytes() {
    return bytes;
  }

  /** Refuses a file to which the table's rows cannot be added so that all of it reads back. */
  void checkFits(Path file) throws IOException {
    if (!Files.exists(file) || Files.size(file) == 0) {
      return;
    }
    String found;
    try (BufferedReader lines =
        new BufferedReader(new InputStreamReader(Files.newInputStream(file), UTF_8))) {
      found = lines.readLine();
    }
    String header = new String(bytes, UTF_8).strip();
    String bare = DECORATION.removeFrom(found).strip();
    boolean fits =
        header.isEmpty()
            ? bare.startsWith("{") && bare.endsWith("}")
            : bare.equalsIgnoreCase(DECORATION.removeFrom(header));
    if (!fits) {
      throw new UserException(
          UserException.Category.BAD_FILE,
          "cannot add rows of table %s to %s: its first line is '%s', and should be %s"
              .formatted(
                  tableName,
                  file,
                  CharMatcher.javaIsoControl()
                      .replaceFrom(Ascii.truncate(found, MAX_SHOWN_CHARS, "..."), ' '),
                  header.isEmpty() ? "one JSON object" : "'" + header + "'"));
    }
  }
}
