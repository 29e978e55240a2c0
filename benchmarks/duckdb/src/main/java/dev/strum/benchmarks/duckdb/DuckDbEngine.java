package dev.strum.benchmarks.duckdb;

import dev.strum.benchmarks.workload.Block;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Engine;
import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.Measurement;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Worker;
import java.nio.file.Path;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.List;
import java.util.Properties;
import java.util.concurrent.Callable;
import org.duckdb.DuckDBAppender;
import org.duckdb.DuckDBConnection;

/** Runs the plain variant of each workload in an in-memory database. */
public final class DuckDbEngine implements Engine {
  private static final String COLUMNS =
      "{sensor: 'INTEGER', ts: 'TIMESTAMP', temp: 'DOUBLE', hum: 'DOUBLE'}";

  private final DuckDBConnection connection;

  private DuckDbEngine() throws SQLException {
    Properties settings = new Properties();
    settings.setProperty("threads", Integer.toString(PARALLELISM));
    settings.setProperty("preserve_insertion_order", "false");
    settings.setProperty("autoinstall_known_extensions", "false");
    settings.setProperty("autoload_known_extensions", "false");
    connection = (DuckDBConnection) DriverManager.getConnection("jdbc:duckdb:", settings);
  }

  public static void main(String[] arguments) {
    Worker.serve(DuckDbEngine::new, arguments);
  }

  @Override
  public Callable<Measurement> load(Trial trial, Path folder) throws SQLException {
    String file = trial.fileLiteral(folder);
    String readings =
        switch (trial.workload()) {
          case CSV ->
              "read_csv(%s, auto_detect = false, header = false, columns = %s)"
                  .formatted(file, COLUMNS);
          case JSON ->
              "read_json(%s, format = 'newline_delimited', columns = %s)".formatted(file, COLUMNS);
          default -> fillTables(trial);
        };
    String sql = BatchQueries.checksumOf(trial.workload().query(), readings);
    return () -> run(sql);
  }

  /** Returns the name of the first. */
  private String fillTables(Trial trial) throws SQLException {
    List<String> tables = trial.workload().query().tables();
    for (Input input : trial.inputs()) {
      fill(tables.get(input.side()), input);
    }
    return tables.get(0);
  }

  private void fill(String table, Input input) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute(
          "CREATE OR REPLACE TABLE %s (sensor INTEGER, ts TIMESTAMP, temp DOUBLE, hum DOUBLE)"
              .formatted(table));
    }
    try (DuckDBAppender appender = connection.createAppender(table)) {
      for (int number = 0; number < input.blockCount(); number++) {
        Block block = input.block(number);
        for (int row = 0; row < block.size; row++) {
          appender
              .beginRow()
              .append(block.sensors[row])
              .appendEpochMicros(1000 * block.millis[row])
              .append(block.temps[row])
              .append(block.hums[row])
              .endRow();
        }
      }
    }
  }

  private Measurement run(String sql) throws SQLException {
    long start = System.nanoTime();
    try (Statement statement = connection.createStatement();
        ResultSet result = statement.executeQuery(sql)) {
      result.next();
      Checksum checksum =
          new Checksum(result.getLong(1), result.getBigDecimal(2).longValue(), result.getDouble(3));
      return new Measurement(System.nanoTime() - start, checksum);
    }
  }
}
