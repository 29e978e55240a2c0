package dev.strum.benchmarks.suite;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Collections;
import java.util.List;

/** The pieces of a report. */
final class Markdown {
  private static final MathContext DIGITS = new MathContext(3);

  private Markdown() {}

  static String header(List<String> titles) {
    return row(titles) + row(Collections.nCopies(titles.size(), "---"));
  }

  static String row(List<String> cells) {
    return "| " + String.join(" | ", cells) + " |\n";
  }

  /** Three significant digits, or nothing for NaN. */
  static String figure(double value) {
    return Double.isFinite(value) ? new BigDecimal(value, DIGITS).toPlainString() : "";
  }

  static String targetsHeader() {
    return "\n" + header(List.of("target", "measured", "verdict"));
  }

  static String target(String target, double measured, boolean isMet) {
    String verdict = isMet ? "met" : "**missed**";
    return row(
        List.of(target, figure(measured), Double.isNaN(measured) ? "not measured" : verdict));
  }
}
