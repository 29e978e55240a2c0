package dev.strum.columns.text;

/**
 * A record that cannot become a row.
 *
 * @param input the name of the file or other input
 * @param line the line on which the record starts, counted from 1
 * @param text the record as it came, or nothing if it is no longer at hand
 * @param reason what is wrong, with the column and the value, and the fix where there is one
 */
public record BadRow(String input, long line, String text, String reason) {
  /** The place and the cause. */
  public String message() {
    return Messages.at(input, line, reason);
  }
}
