package dev.strum.benchmarks.faults;

import com.google.common.base.Ascii;

/**
 * The lasting queries. Each result's {@code id} is that of the newest row that went into it, which
 * shows how far the query has come. Those on time leave out late rows, as a snapshot would not.
 */
enum Query {
  ALARMS("SELECT id, sensor, level FROM readings WHERE level >= 900"),
  TOTALS(
      """
      WITH timely AS (SELECT * FROM readings WHERE NOT _late)
      SELECT MAX(id) AS id, sensor, window_time AS ts, COUNT(*) AS n, SUM(level) AS total
      FROM TUMBLE(TABLE timely, DESCRIPTOR(ts), INTERVAL '1' SECOND)
      GROUP BY sensor, window_start, window_end, window_time"""),
  TRENDS(
      """
      SELECT MAX(id) AS id, window_start, SUM(n) AS n, MAX(total) AS peak
      FROM HOP(TABLE totals, DESCRIPTOR(ts), INTERVAL '1' SECOND, INTERVAL '10' SECOND)
      GROUP BY window_start, window_end"""),
  PAIRS(
      """
      WITH timely AS (SELECT * FROM readings WHERE NOT _late)
      SELECT high.id, low.id AS earlier FROM timely high JOIN timely low
      ON high.sensor = low.sensor AND low.ts BETWEEN high.ts - INTERVAL '5' SECOND AND high.ts
      WHERE high.level >= 900 AND low.level < 200"""),
  RECENT(
      """
      SELECT id, SUM(level) OVER (PARTITION BY sensor ORDER BY ts
        RANGE BETWEEN INTERVAL '5' SECOND PRECEDING AND CURRENT ROW) AS total
      FROM readings WHERE NOT _late AND level >= 700"""),
  COUNTS("SELECT MAX(id) AS id, sensor, COUNT(*) AS n FROM readings GROUP BY sensor");

  private final String select;

  Query(String select) {
    this.select = select;
  }

  String select() {
    return select;
  }

  /** The name of the query and of its result. */
  @Override
  public String toString() {
    return Ascii.toLowerCase(name());
  }
}
