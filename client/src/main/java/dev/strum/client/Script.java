package dev.strum.client;

/**
 * One or more SQL statements, and how to run them.
 *
 * @param origin what to call the script in messages, such as its file's name
 * @param snapshot whether a SELECT on streams gives the batch answer over their committed rows and
 *     ends, rather than following them
 */
public record Script(String text, String origin, boolean snapshot) {
  public static Script of(String text) {
    return new Script(text, "SQL", false);
  }

  public Script asSnapshot() {
    return new Script(text, origin, true);
  }
}
