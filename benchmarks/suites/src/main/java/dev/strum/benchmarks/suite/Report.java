package dev.strum.benchmarks.suite;

import java.util.Arrays;
import java.util.List;

/** Prints tables as they are measured, and keeps the targets for the end. */
final class Report {
  private final StringBuilder targets = new StringBuilder(Markdown.targetsHeader());

  void header(String... titles) {
    System.out.print("\n" + Markdown.header(List.of(titles)));
  }

  void row(Object... cells) {
    System.out.print(
        Markdown.row(
            Arrays.stream(cells)
                .map(
                    cell -> cell instanceof Double value ? Markdown.figure(value) : cell.toString())
                .toList()));
  }

  void atMost(String what, double measured, int limit) {
    target(what + ": at most " + limit, measured, measured <= limit);
  }

  void atLeast(String what, double measured, int limit) {
    target(what + ": at least " + limit, measured, measured >= limit);
  }

  void target(String target, double measured, boolean isMet) {
    targets.append(Markdown.target(target, measured, isMet));
  }

  void printTargets() {
    System.out.print(targets);
  }
}
