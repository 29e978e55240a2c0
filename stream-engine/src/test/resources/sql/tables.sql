CREATE TABLE heat (
  sensor STRING, ts TIMESTAMP(3), temp DOUBLE, load INT,
  WATERMARK FOR ts AS ts - INTERVAL '1' SECOND
) WITH ('connector' = 'filesystem', 'path' = '$data/heat.csv', 'format' = 'csv');

CREATE TABLE damp (
  sensor STRING, ts TIMESTAMP(0), humidity BIGINT,
  WATERMARK FOR ts AS ts
) WITH ('connector' = 'filesystem', 'path' = '$data/damp.csv', 'format' = 'csv');

CREATE VIEW heat10 AS SELECT * FROM TUMBLE(TABLE heat, DESCRIPTOR(ts), INTERVAL '10' SECOND);
CREATE VIEW damp10 AS SELECT * FROM TUMBLE(TABLE damp, DESCRIPTOR(ts), INTERVAL '10' SECOND);
