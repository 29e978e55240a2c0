-- The launcher gives a node this script, some rows and snapshot.sql, to learn which classes to
-- keep in a node's class-data archive.
CREATE STREAM readings (sensor STRING, ts TIMESTAMP(3), temp DOUBLE, pulses INT, WATERMARK FOR ts AS ts);

CREATE STREAM levels (sensor STRING, ts TIMESTAMP(3), level DOUBLE, WATERMARK FOR ts AS ts)
WITH ('partitions' = '2', 'key' = 'sensor');

CREATE STREAM means AS
SELECT sensor, window_start, AVG(temp) AS mean, MAX(temp) AS peak, COUNT(*) AS reports
FROM TABLE(TUMBLE(TABLE readings, DESCRIPTOR(ts), INTERVAL '1' SECOND))
GROUP BY sensor, window_start, window_end;

CREATE STREAM pairs AS
SELECT r.sensor, r.temp, l.level
FROM readings r JOIN levels l
  ON r.sensor = l.sensor AND l.ts BETWEEN r.ts AND r.ts + INTERVAL '1' MINUTE
WHERE r.temp > 0;
