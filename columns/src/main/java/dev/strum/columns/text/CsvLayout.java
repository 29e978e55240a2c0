package dev.strum.columns.text;

import java.util.List;
import java.util.Set;

/**
 * How the rows of one CSV input are laid out, as settled at its start.
 *
 * @param positions the field of each declared column, not counting row names, or {@link
 *     ColumnNames#NONE}
 * @param rowNames whether each row starts with a field that the header lacks, as R writes them
 * @param minFields the fields that a row must have, not counting row names
 * @param maxFields the fields past which a row must be blank, not counting row names
 * @param padded whether fields are set off by spaces, which are then no part of text
 * @param heading the header, titles and unit rows, which come again where files were joined
 * @param ignoredNames those in the header that are no declared column's
 */
record CsvLayout(
    byte separator,
    List<Integer> positions,
    boolean rowNames,
    int minFields,
    int maxFields,
    boolean padded,
    NumberStyle numbers,
    Set<String> heading,
    List<String> ignoredNames) {}
