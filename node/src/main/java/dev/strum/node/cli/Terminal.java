package dev.strum.node.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.PrintWriter;
import java.util.regex.Pattern;

/** Standard error, and who is watching. Java cannot tell that by itself, so the launcher says. */
final class Terminal {
  static final PrintWriter ERRORS = new PrintWriter(System.err, true, UTF_8);
  static final boolean SHOWS_ERRORS = Boolean.getBoolean("strum.terminal.errors");
  static final boolean SHOWS_OUTPUT = Boolean.getBoolean("strum.terminal.output");
  static final boolean GIVES_INPUT = Boolean.getBoolean("strum.terminal.input");

  private static final Pattern CONTROL = Pattern.compile("[\\p{Cc}&&[^\n\t]]");

  private Terminal() {}

  static String error(Exception failure) {
    return "error: " + printable(String.valueOf(failure.getMessage()));
  }

  /** A message that quotes users' text, with nothing left in it that a terminal would obey. */
  static String printable(String message) {
    return CONTROL
        .matcher(message)
        .replaceAll(control -> "\\\\u%04x".formatted((int) control.group().charAt(0)));
  }
}
