package dev.strum.node.cli;

import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.engine.connector.FileErrors;
import dev.strum.engine.connector.filesystem.TextSink;
import dev.strum.engine.task.Sink;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.charset.CharacterCodingException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** Where a command's SQL comes from, and how its rows are printed. */
final class ScriptOptions {
  static final String STANDARD_INPUT = "standard input";

  enum Format {
    TABLE,
    CSV,
    JSONL;

    @Override
    public String toString() {
      return name().toLowerCase(Locale.ROOT);
    }
  }

  @FunctionalInterface
  private interface Bytes {
    byte[] read() throws IOException;
  }

  @Parameters(arity = "0..1", paramLabel = "FILE.sql", description = "The script.")
  private @Nullable Path file;

  @Option(names = "-e", paramLabel = "SQL", description = "The script's text, in place of a file.")
  private @Nullable String text;

  @Option(
      names = "--format",
      paramLabel = "FORMAT",
      description = "table (the default), csv or jsonl.")
  private Format format = Format.TABLE;

  boolean isGiven() {
    return text != null || file != null;
  }

  String text() {
    Path script = file;
    if (text != null && script == null) {
      return text;
    }
    if (script != null && text == null) {
      return read(origin(), () -> Files.readAllBytes(script));
    }
    throw new UserException(UserException.Category.BAD_OPTION, "give either FILE.sql or -e SQL");
  }

  /** What messages call the script. */
  String origin() {
    return file == null ? "-e" : file.toString();
  }

  Sink printing(Schema schema, OutputStream output) {
    return TextSink.printing(format.toString(), schema, output);
  }

  static String readStandardInput() {
    return read(STANDARD_INPUT, System.in::readAllBytes);
  }

  private static String read(String name, Bytes bytes) {
    try {
      return StandardCharsets.UTF_8.newDecoder().decode(ByteBuffer.wrap(bytes.read())).toString();
    } catch (CharacterCodingException notText) {
      throw new UserException(
          UserException.Category.BAD_FILE, name + " is not UTF-8 text; save it as UTF-8");
    } catch (IOException failure) {
      throw FileErrors.of("cannot read " + name, failure);
    }
  }
}
