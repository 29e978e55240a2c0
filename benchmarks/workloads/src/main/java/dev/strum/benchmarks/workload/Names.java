package dev.strum.benchmarks.workload;

import java.util.Locale;

/** How the command line and the reports spell a constant. */
public final class Names {
  private Names() {}

  public static String of(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }
}
