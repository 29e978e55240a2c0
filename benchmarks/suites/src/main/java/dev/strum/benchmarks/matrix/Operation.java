package dev.strum.benchmarks.matrix;

import dev.strum.benchmarks.workload.Names;

/** One query for each family of operators. */
public enum Operation {
  COPY("SELECT * FROM readings"),
  FILTER(
      "SELECT UPPER(device) AS name, ts, temp * 1.8 + 32 AS f FROM readings WHERE temp > 90 AND device LIKE '%7%'"),
  WINDOW(
      """
      SELECT device, window_start, AVG(temp) AS mean, COUNT(*) AS n
      FROM HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE, INTERVAL '5' MINUTE)
      GROUP BY device, window_start, window_end"""),
  DISTINCT(
      """
      SELECT window_start, COUNT(DISTINCT device) AS devices
      FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '10' SECOND)
      GROUP BY window_start, window_end"""),
  SESSION(
      """
      SELECT device, window_start, COUNT(*) AS n
      FROM SESSION(TABLE readings PARTITION BY device, DESCRIPTOR(ts), INTERVAL '3' SECOND)
      GROUP BY device, window_start, window_end"""),
  OVER(
      """
      SELECT * FROM (SELECT device, ts,
        MAX(temp) OVER (PARTITION BY device ORDER BY ts ROWS 9 PRECEDING) AS peak FROM readings)
      WHERE peak < 70"""),
  TOP(
      """
      SELECT device, ts, temp FROM TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' MINUTE)
      QUALIFY ROW_NUMBER() OVER (PARTITION BY device, window_start, window_end ORDER BY temp DESC, ts) <= 2"""),
  JOIN(
      """
      SELECT a.device, a.ts, b.temp FROM readings a JOIN readings b ON a.device = b.device
      AND b.ts BETWEEN a.ts + INTERVAL '0.001' SECOND AND a.ts + INTERVAL '0.05' SECOND"""),
  ASOF(
      """
      SELECT a.device, a.ts, b.temp FROM (SELECT * FROM readings WHERE temp > 95) a
      ASOF JOIN readings b MATCH_CONDITION a.ts > b.ts ON a.device = b.device"""),
  PATTERN(
      """
      SELECT * FROM readings MATCH_RECOGNIZE (PARTITION BY device ORDER BY ts
        MEASURES calm.ts AS began, LAST(rising.temp) AS peak AFTER MATCH SKIP PAST LAST ROW
        PATTERN (calm rising{3,} falling)
        DEFINE rising AS temp > PREV(temp), falling AS temp < PREV(temp))"""),
  UPDATING("SELECT device, MAX(temp) AS peak, COUNT(*) AS n FROM readings GROUP BY device");

  final String sql;

  Operation(String sql) {
    this.sql = sql;
  }

  @Override
  public String toString() {
    return Names.of(this);
  }
}
