-- The launcher runs this once on a node of its own, to learn which classes clients load.
CREATE STREAM rehearsal (sensor STRING, ts TIMESTAMP(3), temp DOUBLE, WATERMARK FOR ts AS ts);
