package dev.strum.columns.text;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.io.JsonStringEncoder;
import dev.strum.columns.Batch;
import dev.strum.columns.BytesColumn;
import dev.strum.columns.Column;
import dev.strum.columns.DoubleColumn;
import dev.strum.columns.LongColumn;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import java.io.OutputStream;
import java.util.Arrays;
import java.util.HashSet;
import java.util.Optional;
import java.util.Set;
import java.util.function.LongFunction;

/** Writes one JSON object a line. */
final class JsonLinesWriter extends LineWriter {
  private static final byte[] NULL = "null".getBytes(UTF_8);

  private final Schema schema;
  private final char timeSeparator;
  private final Optional<LongFunction<String>> timePrinter;

  /** For each column, what stands between the value before and its own. */
  private final byte[][] keys;

  JsonLinesWriter(Schema schema, TextOptions options, OutputStream output) {
    super(output, options.encoding);
    this.schema = schema;
    timeSeparator = options.sqlTimestamps ? ' ' : 'T';
    timePrinter = options.time.printer();
    keys = new byte[schema.size()][];
    Set<String> seen = new HashSet<>();
    Set<String> taken = new HashSet<>(schema.names());
    for (int column = 0; column < keys.length; column++) {
      String name = schema.field(column).name();
      TextBuffer key = new TextBuffer(0);
      key.append(column == 0 ? "" : ",");
      printString(seen.add(name) ? name : takeNumbered(name, taken), key);
      key.append(':');
      keys[column] = key.toString().getBytes(UTF_8);
    }
  }

  /** Most parsers keep only one of two equal keys, so a name's repeats become name_2 and so on. */
  private static String takeNumbered(String name, Set<String> taken) {
    int number = 2;
    while (!taken.add(name + '_' + number)) {
      number++;
    }
    return name + '_' + number;
  }

  @Override
  void printHeader(TextBuffer target) {}

  @Override
  void printRows(Batch batch, TextBuffer target) {
    Column[] columns = batch.columns().toArray(Column[]::new);
    CellPrinter[] printers = new CellPrinter[columns.length];
    Arrays.setAll(printers, column -> printer(columns[column], schema.field(column).type()));
    for (int row = 0; row < batch.size(); row++) {
      target.append('{');
      for (int column = 0; column < columns.length; column++) {
        target.append(keys[column]);
        if (columns[column].isNull(row)) {
          target.append(NULL);
        } else {
          printers[column].print(row, target);
        }
      }
      target.append('}');
      target.append('\n');
    }
  }

  private CellPrinter printer(Column column, Type type) {
    if (type.kind() == Type.Kind.TIMESTAMP && timePrinter.isPresent()) {
      long[] micros = ((LongColumn) column).values();
      return (row, target) -> printString(timePrinter.get().apply(micros[row]), target);
    }
    CellPrinter plain = CellPrinter.plain(column, type, timeSeparator);
    CellPrinter quoted =
        (row, target) -> {
          target.append('"');
          plain.print(row, target);
          target.append('"');
        };
    return switch (type.kind()) {
      case DATE, TIMESTAMP -> quoted;
      case FLOAT, DOUBLE -> {
        double[] values = ((DoubleColumn) column).values();
        yield (row, target) -> (Double.isFinite(values[row]) ? plain : quoted).print(row, target);
      }
      case STRING -> {
        BytesColumn strings = (BytesColumn) column;
        yield (row, target) -> {
          if (needsEscapes(strings, row)) {
            printString(strings.string(row), target);
          } else {
            quoted.print(row, target);
          }
        };
      }
      default -> plain;
    };
  }

  private static boolean needsEscapes(BytesColumn strings, int row) {
    byte[] data = strings.data();
    for (int at = strings.offsets()[row]; at < strings.offsets()[row + 1]; at++) {
      if ((data[at] >= 0 && data[at] < ' ') || data[at] == '"' || data[at] == '\\') {
        return true;
      }
    }
    return false;
  }

  private static void printString(String value, TextBuffer target) {
    target.append('"');
    target.append(JsonStringEncoder.getInstance().quoteAsUTF8(value));
    target.append('"');
  }
}
