package dev.strum.benchmarks.workload;

import java.time.LocalDateTime;
import java.time.ZoneOffset;

/**
 * A row of {@link Query#TUMBLE}, read from a line of CSV.
 *
 * @param measurements its mean, least and greatest, folded
 */
public record SummaryLine(
    long sensor, long startMillis, long endMillis, double measurements, long samples) {
  public static SummaryLine parse(String line) {
    String[] cells = line.split(",", -1);
    double measurements = 0;
    for (int i = 3; i < 6; i++) {
      measurements = Tally.foldApproximate(measurements, Double.parseDouble(cells[i]));
    }
    return new SummaryLine(
        Long.parseLong(cells[0]),
        millis(cells[1]),
        millis(cells[2]),
        measurements,
        Long.parseLong(cells[6]));
  }

  public SummaryLine earlier(long millis) {
    return new SummaryLine(sensor, startMillis - millis, endMillis - millis, measurements, samples);
  }

  public void addTo(Tally tally) {
    tally.addSummary(sensor, startMillis, endMillis, measurements, samples);
  }

  private static long millis(String timestamp) {
    return LocalDateTime.parse(timestamp.replace(' ', 'T'))
        .toInstant(ZoneOffset.UTC)
        .toEpochMilli();
  }
}
