package dev.strum.engine.connector.filesystem;

import com.google.common.base.Ascii;
import com.google.common.base.CharMatcher;
import com.google.common.io.ByteSource;
import com.google.common.io.MoreFiles;
import dev.strum.columns.UserException;
import dev.strum.columns.text.BadRow;
import dev.strum.columns.text.Chunk;
import dev.strum.columns.text.TextFormat;
import dev.strum.columns.text.TextWriter;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.charset.Charset;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/** What a table's files start with: a line of names in CSV, unless it is turned off, or nothing. */
final class FileHeader {
  private static final CharMatcher DECORATION = CharMatcher.anyOf("\uFEFF\" ");
  private static final int MAX_LINE_BYTES = 16 << 20;
  private static final int MAX_SHOWN_CHARS = 120;

  private final Table table;
  private final String format;
  private final Charset encoding;
  private final byte[] bytes;

  FileHeader(Table table) throws IOException {
    TableOptions options = new TableOptions(table);
    this.table = table;
    format = options.required("format");
    encoding = Charset.forName(options.text("encoding").orElse("UTF-8").strip());
    ByteArrayOutputStream noRows = new ByteArrayOutputStream();
    TextWriter.open(format, table.stored(), table.options(), noRows).finish();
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
    if ("\n".getBytes(encoding).length > 1) {
      throw refusal(file, "text in " + encoding + " can be written only to a new file");
    }
    ByteSource start = MoreFiles.asByteSource(file).slice(0, MAX_LINE_BYTES);
    String line = String.valueOf(start.asCharSource(encoding).readFirstLine());
    String bare = DECORATION.removeFrom(line);
    String header = new String(bytes, encoding).strip();
    if (!header.isEmpty()) {
      require(bare.equalsIgnoreCase(DECORATION.removeFrom(header)), file, line, "'" + header + "'");
    } else if (format.equalsIgnoreCase("csv")) {
      require(isRow(line), file, line, "a row of " + table.stored());
    } else {
      require(bare.startsWith("{") && isRow(line), file, line, "an object of " + table.stored());
    }
  }

  private boolean isRow(String line) throws IOException {
    Map<String, String> options = new HashMap<>(table.options());
    // Reading would accept any separator, but writing uses this one.
    options.putIfAbsent("csv.field-delimiter", ",");
    List<BadRow> badRows = new ArrayList<>();
    try {
      Chunk chunk =
          TextFormat.of(format, table.stored(), options)
              .open(new ByteArrayInputStream(line.getBytes(encoding)), "")
              .next();
      return chunk != null && !chunk.parse(badRows::add).batch().isEmpty() && badRows.isEmpty();
    } catch (UserException e) {
      return false;
    }
  }

  private void require(boolean fits, Path file, String line, String expected) {
    if (!fits) {
      String shown =
          CharMatcher.javaIsoControl()
              .replaceFrom(Ascii.truncate(line, MAX_SHOWN_CHARS, "..."), ' ');
      throw refusal(file, "its first line is '%s', and should be %s".formatted(shown, expected));
    }
  }

  private UserException refusal(Path file, String cause) {
    return new UserException(
        UserException.Category.BAD_FILE,
        "cannot add rows of table %s to %s: %s".formatted(table.name(), file, cause));
  }
}
