package dev.strum.benchmarks.matrix;

import static dev.strum.benchmarks.matrix.Format.AVRO;
import static dev.strum.benchmarks.matrix.Format.COLUMNS;
import static dev.strum.benchmarks.matrix.Format.CSV;
import static dev.strum.benchmarks.matrix.Format.JSON;
import static dev.strum.benchmarks.matrix.Format.LINE_PROTOCOL;
import static dev.strum.benchmarks.matrix.Operation.COPY;
import static dev.strum.benchmarks.matrix.Shape.NARROW;

import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;

/** One thing to time: rows of a shape go in by a route, through an operation, and out. */
public record Cell(Route route, Operation operation, Format in, Format out, Shape shape) {
  /** Sweeps one axis at a time, as their product would take a day. */
  public static List<Cell> all() {
    Set<Cell> cells = new LinkedHashSet<>();
    for (Operation operation : Operation.values()) {
      cells.add(new Cell(Route.RUN, operation, CSV, CSV, NARROW));
      cells.add(new Cell(Route.LASTING, operation, COLUMNS, COLUMNS, NARROW));
    }
    for (Shape shape : Shape.values()) {
      cells.add(new Cell(Route.RUN, Operation.WINDOW, JSON, CSV, shape));
      cells.add(new Cell(Route.INGEST, COPY, CSV, COLUMNS, shape));
      cells.add(new Cell(Route.HTTP_POST, COPY, JSON, COLUMNS, shape));
      cells.add(new Cell(Route.GRPC_SEND, COPY, COLUMNS, COLUMNS, shape));
      cells.add(new Cell(Route.GRPC_READ, COPY, COLUMNS, COLUMNS, shape));
      cells.add(new Cell(Route.SQL, COPY, COLUMNS, CSV, shape));
      cells.add(new Cell(Route.HTTP_SQL, COPY, COLUMNS, JSON, shape));
    }
    for (Format format : List.of(CSV, JSON, LINE_PROTOCOL)) {
      for (Route route : List.of(Route.INGEST, Route.HTTP_POST, Route.MQTT_STORE)) {
        cells.add(new Cell(route, COPY, format, COLUMNS, NARROW));
      }
    }
    for (Format format : List.of(CSV, JSON, AVRO)) {
      cells.add(new Cell(Route.KAFKA_READ, COPY, format, COLUMNS, NARROW));
    }
    cells.add(new Cell(Route.KAFKA_WRITE, COPY, COLUMNS, JSON, NARROW));
    cells.add(new Cell(Route.SQL, COPY, COLUMNS, JSON, NARROW));
    cells.add(new Cell(Route.HTTP_SQL, COPY, COLUMNS, CSV, NARROW));
    cells.add(new Cell(Route.INGEST_PIPE, COPY, CSV, COLUMNS, NARROW));
    cells.add(new Cell(Route.HTTP_ROWS, COPY, JSON, COLUMNS, NARROW));
    for (Route route : List.of(Route.JAVA_WRITE, Route.JAVA_READ, Route.EMBEDDED)) {
      cells.add(new Cell(route, COPY, COLUMNS, COLUMNS, NARROW));
    }
    for (Route route : EnumSet.range(Route.SUB_LIVE, Route.SUB_MQTT)) {
      cells.add(new Cell(route, COPY, JSON, JSON, NARROW));
    }
    return List.copyOf(cells);
  }

  /** The nearest peer's way to do the same, or else the engine's with no door and no log. */
  public Cell yardstick() {
    Route other = route.yardstick();
    return other == Route.ENGINE
        ? new Cell(other, operation, in, out, shape)
        : new Cell(other, COPY, JSON, JSON, shape);
  }

  /** How many rows it takes, where a batch route takes so many narrow ones. */
  public int rows(double narrowRows) {
    return (int) Math.max(1, narrowRows / shape.weight / route.weight);
  }

  @Override
  public String toString() {
    return "%s/%s/%s>%s/%s".formatted(route, operation, in, out, shape);
  }
}
