package dev.strum.engine.connector.simulator;

import java.util.Arrays;
import java.util.List;

/** Something that a sensor measures, with the range it usually has. */
enum Quantity {
  TEMPERATURE(65, 4, "temp", "celsius"),
  HUMIDITY(45, 4, "hum", "moisture"),
  PRESSURE(1013, 6, "press"),
  VIBRATION(2.5, 0.5, "vib"),
  VOLTAGE(230, 3, "volt"),
  CURRENT(12, 1.5, "current", "amp"),
  POWER(2800, 250, "power", "watt"),
  ROTATION(1500, 40, "rpm", "speed"),
  CARBON_DIOXIDE(600, 60, "co2"),
  OTHER(50, 4);

  final double level;

  /** A sound reading stays within two of these of the level. */
  final double spread;

  @SuppressWarnings("ImmutableEnumChecker") // List.of is immutable.
  private final List<String> prefixes;

  Quantity(double level, double spread, String... prefixes) {
    this.level = level;
    this.spread = spread;
    this.prefixes = List.of(prefixes);
  }

  /** The quantity that the words of a column's name suggest. */
  static Quantity suggestedBy(List<String> words) {
    return Arrays.stream(values())
        .filter(quantity -> words.stream().anyMatch(quantity::isNamedBy))
        .findFirst()
        .orElse(OTHER);
  }

  private boolean isNamedBy(String word) {
    return prefixes.stream().anyMatch(word::startsWith);
  }
}
