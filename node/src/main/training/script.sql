-- The launcher runs this once, to learn which classes to keep in its class-data archive.
CREATE TABLE readings (
  sensor STRING, ts TIMESTAMP(3), temp DOUBLE, pulses INT,
  fahrenheit AS temp * 1.8 + 32,
  WATERMARK FOR ts AS ts - INTERVAL '5' SECOND
) WITH ('connector' = 'filesystem', 'path' = 'read*.csv', 'format' = 'csv');

CREATE TABLE levels (sensor STRING, ts TIMESTAMP(3), level DOUBLE, WATERMARK FOR ts AS ts)
WITH ('connector' = 'filesystem', 'path' = 'levels.json', 'format' = 'json');

CREATE TABLE simulated (sensor INT, ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts - INTERVAL '5' SECOND)
WITH ('connector' = 'simulator', 'rows' = '10', 'speed' = 'max');

CREATE TABLE as_csv (sensor INT, ts TIMESTAMP(3), temp DOUBLE)
WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'csv');

CREATE TABLE as_json (sensor INT, ts TIMESTAMP(3), temp DOUBLE)
WITH ('connector' = 'filesystem', 'path' = '-', 'format' = 'json');

CREATE VIEW means AS
SELECT sensor, window_start, window_end, AVG(fahrenheit) AS mean, MIN(temp) AS low, SUM(pulses) AS pulses,
  STDDEV_SAMP(temp) AS spread, COUNT(DISTINCT pulses) AS kinds, COUNT(*) FILTER (WHERE temp > 20) AS warm
FROM TABLE(HOP(TABLE readings, DESCRIPTOR(ts), INTERVAL '5' SECOND, INTERVAL '10' SECOND))
GROUP BY sensor, window_start, window_end
HAVING COUNT(*) > 0;

SELECT a.*, ROUND(b.mean, 1) AS rounded
FROM means a JOIN means b ON a.window_start = b.window_start AND a.window_end = b.window_end;

WITH both_sides AS (SELECT * FROM readings WHERE sensor IN ('a', 'b') AND sensor LIKE '_%')
SELECT r.ts, CASE WHEN l.level > 1 THEN 'high' ELSE UPPER(r.sensor) END AS state, COALESCE(l.level, 0) AS level
FROM both_sides r LEFT JOIN levels l
  ON r.sensor = l.sensor AND l.ts BETWEEN r.ts AND r.ts + INTERVAL '1' MINUTE;

INSERT INTO as_csv SELECT * FROM simulated;

INSERT INTO as_json
SELECT sensor, window_end, MAX(temp)
FROM TABLE(TUMBLE(TABLE simulated, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY sensor, window_start, window_end;

CREATE STREAM live (sensor STRING, ts TIMESTAMP(3), WATERMARK FOR ts AS ts);

CREATE STREAM counts AS
SELECT window_start, COUNT(*) AS n
FROM TABLE(TUMBLE(TABLE live, DESCRIPTOR(ts), INTERVAL '1' MINUTE))
GROUP BY window_start;

INSERT INTO live VALUES ('a', TIMESTAMP '2024-01-01 00:00:00');

SELECT * FROM counts;
