package dev.strum.engine.topic;

import com.google.protobuf.ByteString;
import dev.strum.columns.Type;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Predicate;

/**
 * The payloads that can be parsed as lines of one text. If each then gives one good row, it is the
 * row that it would have given alone.
 *
 * @param includes takes a payload that is not empty
 * @param format reads that text
 */
record OneLiners(Predicate<ByteString> includes, TextFormat format) {
  /** What could give a line of CSV a layout of its own. */
  private static final String CSV_MARKS = "\t;|\"#=\r";

  static OneLiners of(Table stream, String name, boolean takesBareWords) {
    TableOptions options = new TableOptions(stream);
    TextFormat format = options.textFormat(name);
    if (name.matches("(?i)jsonl?")) {
      return new OneLiners(payload -> isJsonValue(payload, takesBareWords), format);
    }
    if (stream.options().containsKey("encoding")) {
      return new OneLiners(payload -> false, format);
    }
    if (!name.equalsIgnoreCase("csv")) {
      return new OneLiners(payload -> payload.byteAt(0) > 0, format);
    }
    // A header among rows shows itself only by not parsing, which takes a column that is not text.
    boolean isPlain =
        stream.stored().types().stream().anyMatch(type -> !type.equals(Type.STRING))
            && stream.options().keySet().stream().noneMatch(key -> key.startsWith("csv."));
    if (!isPlain) {
      return new OneLiners(payload -> false, format);
    }
    Map<String, String> plain = new HashMap<>(stream.options());
    plain.put("csv.field-delimiter", ",");
    plain.put("csv.header", "false");
    int columns = stream.stored().size();
    return new OneLiners(
        payload -> isPlainCsv(payload, columns), TextFormat.of(name, stream.stored(), plain));
  }

  /** No such value can run on from one line into another. */
  private static boolean isJsonValue(ByteString payload, boolean takesBareWords) {
    byte first = payload.byteAt(0);
    byte last = payload.byteAt(payload.size() - 1);
    boolean isNumber = (first == '-' || isDigit(first)) && isDigit(last) && !takesBareWords;
    return isNumber || (first == '{' && last == '}');
  }

  /** A field for each column, with bare commas between them, and no byte order mark. */
  private static boolean isPlainCsv(ByteString payload, int columns) {
    int fields = 1;
    byte previous = ',';
    for (byte each : payload.toByteArray()) {
      boolean isPadding = (each == ' ' && previous == ',') || (each == ',' && previous == ' ');
      if (isPadding || (!isDigit(each) && CSV_MARKS.indexOf(each) >= 0)) {
        return false;
      }
      fields += each == ',' ? 1 : 0;
      previous = each;
    }
    return fields == columns && previous != ' ' && payload.byteAt(0) > 0;
  }

  private static boolean isDigit(byte character) {
    return character >= '0' && character <= '9';
  }
}
