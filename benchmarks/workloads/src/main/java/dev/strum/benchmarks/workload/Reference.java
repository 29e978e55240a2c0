package dev.strum.benchmarks.workload;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.groupingBy;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A trial's right answer, computed a row at a time with no engine. Joins must be small. */
public final class Reference {
  private record Row(int sensor, long millis, double temp, double hum) {}

  private final Trial trial;
  private final Tally tally = new Tally();

  private Reference(Trial trial) {
    this.trial = trial;
  }

  public static Checksum of(Trial trial) {
    Reference reference = new Reference(trial);
    switch (trial.workload().query()) {
      case FILTER -> reference.rows(0).forEach(reference::filter);
      case TUMBLE -> reference.summarize(10_000, 10_000);
      case HOP -> reference.summarize(60_000, 10_000);
      case INTERVAL_JOIN -> reference.forEachPair(reference::joinByInterval);
      case WINDOW_JOIN -> reference.forEachPair(reference::joinByWindow);
    }
    return reference.tally.checksum();
  }

  private void filter(Row row) {
    if (row.temp > 30 && row.hum < 40) {
      tally.add(Tally.foldExact(fold(row.sensor), 1000 * row.millis), row.temp * 1.8 + 32);
    }
  }

  private void summarize(long sizeMillis, long slideMillis) {
    Map<Long, Map<Integer, Summary>> windows = new HashMap<>();
    rows(0)
        .forEach(
            row -> {
              long lastStart = row.millis - row.millis % slideMillis;
              for (long start = lastStart; start + sizeMillis > row.millis; start -= slideMillis) {
                windows
                    .computeIfAbsent(start, unused -> new HashMap<>())
                    .computeIfAbsent(row.sensor, unused -> new Summary())
                    .add(row.temp);
              }
            });
    windows.forEach(
        (start, sensors) ->
            sensors.forEach(
                (sensor, summary) ->
                    tally.addSummary(fold(sensor), start, start + sizeMillis, summary)));
  }

  private void forEachPair(BiConsumer<Row, Row> action) {
    Map<Integer, List<Row>> rights = rows(1).collect(groupingBy(Row::sensor));
    for (Row left : rows(0).toList()) {
      rights.getOrDefault(left.sensor, List.of()).forEach(right -> action.accept(left, right));
    }
  }

  private void joinByInterval(Row left, Row right) {
    if (Math.abs(left.millis - right.millis) <= 100) {
      long exact = Tally.foldExact(fold(left.sensor), 1000 * left.millis);
      addPair(Tally.foldExact(exact, 1000 * right.millis), left, right);
    }
  }

  private void joinByWindow(Row left, Row right) {
    if (left.millis / 100 == right.millis / 100) {
      long endMillis = left.millis / 100 * 100 + 100;
      addPair(Tally.foldExact(fold(left.sensor), 1000 * endMillis), left, right);
    }
  }

  private void addPair(long exact, Row left, Row right) {
    tally.add(exact, Tally.foldApproximate(orNull(left.temp), orNull(right.hum)));
  }

  private static double orNull(double measurement) {
    return Double.isNaN(measurement) ? Tally.NULL : measurement;
  }

  private long fold(int sensor) {
    if (trial.variant() != Variant.TEXT_KEYS) {
      return sensor;
    }
    byte[] name = Block.sensorName(sensor).getBytes(UTF_8);
    return Tally.foldText(0, name, 0, name.length);
  }

  private Stream<Row> rows(int side) {
    return trial.inputs().get(side).blocks().flatMap(Reference::rows);
  }

  private static Stream<Row> rows(Block block) {
    return IntStream.range(0, block.size)
        .mapToObj(i -> new Row(block.sensors[i], block.millis[i], block.temps[i], block.hums[i]));
  }
}
