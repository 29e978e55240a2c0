package dev.strum.node.limits;

import com.google.common.base.Splitter;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The limits as docs/limits.md states them. */
final class Page {
  private static final String HEAP_OVER = "heap ÷ ";

  private Page() {}

  /** Each row's value by its name, for a heap of this size. Times are in seconds. */
  static Map<String, Integer> read(long heapBytes) throws IOException {
    Map<String, Integer> values = new LinkedHashMap<>();
    boolean isInTable = false;
    for (String line : Files.readAllLines(Path.of("../docs/limits.md"))) {
      if (isInTable && line.startsWith("| ")) {
        List<String> cells = Splitter.on('|').trimResults().splitToList(line);
        values.put(cells.get(1), valueOf(cells.get(2), heapBytes));
      }
      isInTable = line.startsWith("| limit | value |") || (isInTable && !line.isEmpty());
    }
    return values;
  }

  private static int valueOf(String text, long heapBytes) {
    return Splitter.on(", at most ")
        .splitToStream(text)
        .map(
            part ->
                part.startsWith(HEAP_OVER)
                    ? (int) (heapBytes / amount(part.substring(HEAP_OVER.length())))
                    : amount(part))
        .reduce(Integer.MAX_VALUE, Math::min);
  }

  private static int amount(String text) {
    int number = Integer.parseInt(text.replaceAll("\\D", ""));
    return number << (text.endsWith("MiB") ? 20 : text.endsWith("KiB") ? 10 : 0);
  }
}
