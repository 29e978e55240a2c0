package dev.strum.columns.text;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;

/** A record read as a header: which of its fields names each declared column. */
final class CsvHeader {
  final byte separator;
  final List<String> names;

  /** For each declared column, its field or {@link ColumnNames#NONE}. */
  final int[] positions;

  /** The number of fields up to the last that has a name. */
  final int filledCount;

  final boolean startsQuoted;
  final boolean padded;

  /** The declared columns that two fields name equally well. */
  final List<String> ambiguous = new ArrayList<>();

  /** The names that are no declared column's. */
  final List<String> ignored = new ArrayList<>();

  private final int required;

  CsvHeader(CsvFields fields, ColumnNames columns) {
    required = columns.required();
    separator = fields.separator;
    names = fields.strings();
    filledCount = fields.filledCount();
    startsQuoted = fields.isQuoted(0);
    padded = IntStream.range(0, fields.count()).anyMatch(fields::isPadded);
    positions = new int[columns.size()];
    Arrays.fill(positions, ColumnNames.NONE);
    int[] best = new int[columns.size()];
    boolean[] tied = new boolean[columns.size()];
    for (int field = 0; field < names.size(); field++) {
      int column = columns.find(names.get(field));
      int closeness = column == ColumnNames.NONE ? 0 : columns.closeness(names.get(field), column);
      if (column == ColumnNames.NONE && !names.get(field).isBlank()) {
        ignored.add(names.get(field).strip());
      }
      if (closeness > 0 && closeness >= best[column]) {
        tied[column] = closeness == best[column];
        best[column] = closeness;
        positions[column] = field;
      }
    }
    IntStream.range(0, tied.length)
        .filter(column -> tied[column])
        .forEach(column -> ambiguous.add(columns.name(column)));
  }

  /** How many declared columns it names. */
  int matches() {
    return (int) Arrays.stream(positions).filter(field -> field != ColumnNames.NONE).count();
  }

  boolean isComplete() {
    return Arrays.stream(positions, 0, required).noneMatch(field -> field == ColumnNames.NONE);
  }
}
