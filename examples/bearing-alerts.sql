-- A failing bearing runs hot and shakes. Two streams watch the same 20 simulated machines for ten
-- minutes, and this raises an alert for each half minute in which one machine does both.
-- Set 'speed' to '1' to see the alerts come in real time, and remove 'duration' to go on for ever.

CREATE TABLE temperatures (
  machine STRING, ts TIMESTAMP(3), temp DOUBLE,
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH (
  'connector' = 'simulator', 'seed' = '7', 'sensors' = '20', 'interval' = '1 s',
  'start' = '2027-01-01 08:00:00', 'duration' = '10 min', 'speed' = 'max'
);

CREATE TABLE vibrations (
  machine STRING, ts TIMESTAMP(3), vibration DOUBLE,
  WATERMARK FOR ts AS ts - INTERVAL '2' SECOND
) WITH (
  'connector' = 'simulator', 'seed' = '7', 'sensors' = '20', 'interval' = '100 ms',
  'start' = '2027-01-01 08:00:00', 'duration' = '10 min', 'speed' = 'max'
);

CREATE VIEW heat AS
SELECT machine, window_start, window_end, MAX(temp) AS peak
FROM TABLE(TUMBLE(TABLE temperatures, DESCRIPTOR(ts), INTERVAL '30' SECOND))
GROUP BY machine, window_start, window_end;

CREATE VIEW shake AS
SELECT machine, window_start, window_end, AVG(vibration) AS mean
FROM TABLE(TUMBLE(TABLE vibrations, DESCRIPTOR(ts), INTERVAL '30' SECOND))
GROUP BY machine, window_start, window_end;

SELECT h.window_end AS raised, h.machine, h.peak AS celsius, ROUND(s.mean, 2) AS vibration,
  CASE WHEN s.mean > 4 THEN 'stop the machine' ELSE 'check the bearing' END AS alert
FROM heat h JOIN shake s
  ON h.machine = s.machine AND h.window_start = s.window_start AND h.window_end = s.window_end
WHERE h.peak > 90 AND s.mean > 3.2;
