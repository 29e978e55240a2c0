package dev.strum.engine.connector;

import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.SqlCompiler;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;

/** Tables for tests, declared in SQL. */
public final class Scans {
  private Scans() {}

  /** A table named t, which the connector has checked. */
  public static Table table(Connector connector, String columns, String options) {
    List<Table> tables = new ArrayList<>();
    new SqlCompiler(tables::add)
        .compile("CREATE TABLE t (%s) WITH (%s)".formatted(columns, options), "test");
    connector.check(tables.get(0));
    return tables.get(0);
  }

  public static Plan.Scan all(Table table) {
    return new Plan.Scan(table, IntStream.range(0, table.schema().size()).boxed().toList());
  }
}
