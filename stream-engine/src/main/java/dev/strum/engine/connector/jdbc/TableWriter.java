package dev.strum.engine.connector.jdbc;

import com.google.common.collect.Iterables;
import com.google.common.collect.Lists;
import dev.strum.columns.Batch;
import dev.strum.columns.Blob;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.engine.connector.Upserts;
import dev.strum.engine.plan.Table;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** One connection, and the statements that change a table in its transactions. */
final class TableWriter implements AutoCloseable {
  final Connection connection;

  private final Table table;
  private final List<Type> types;
  private final List<Integer> key;
  private final List<Integer> all;
  private final PreparedStatement put;
  private final @Nullable PreparedStatement delete;

  private TableWriter(Database database, Connection connection) throws SQLException {
    this.connection = connection;
    table = database.table;
    types = table.stored().types();
    key = table.storedKey();
    all = IntStream.range(0, types.size()).boxed().toList();
    List<String> names = columnNames(database);
    String insert =
        "INSERT INTO %s (%s) VALUES (%s)"
            .formatted(
                database.tableName,
                String.join(", ", names),
                String.join(", ", Collections.nCopies(names.size(), "?")));
    List<String> keyNames = Lists.transform(key, names::get);
    String updates =
        names.stream()
            .filter(name -> !keyNames.contains(name))
            .map(name -> name + " = EXCLUDED." + name)
            .collect(Collectors.joining(", "));
    put =
        connection.prepareStatement(
            key.isEmpty()
                ? insert
                : "%s ON CONFLICT (%s) DO %s"
                    .formatted(
                        insert,
                        String.join(", ", keyNames),
                        updates.isEmpty() ? "NOTHING" : "UPDATE SET " + updates));
    delete =
        key.isEmpty()
            ? null
            : connection.prepareStatement(
                "DELETE FROM %s WHERE %s = ?"
                    .formatted(database.tableName, String.join(" = ? AND ", keyNames)));
    connection.commit();
  }

  static TableWriter open(Database database) throws SQLException {
    Connection connection = database.connect();
    try {
      return new TableWriter(database, connection);
    } catch (SQLException | RuntimeException e) {
      connection.close();
      throw e;
    }
  }

  /** Takes what a sink is given. Only the last change to each key is sent. */
  void write(Batch batch) throws SQLException {
    Upserts changes = Upserts.of(table, batch);
    List<List<@Nullable Object>> rows = Values.toRows(types, changes.rows());
    Map<Object, Integer> last = new LinkedHashMap<>();
    for (int row = 0; row < rows.size(); row++) {
      rows.get(row).replaceAll(TableWriter::withoutZeros);
      last.put(key.isEmpty() ? row : key.stream().map(rows.get(row)::get).toList(), row);
    }
    for (int row : last.values()) {
      if (delete != null && changes.deletes()[row]) {
        add(delete, key, rows.get(row));
      } else {
        add(put, all, rows.get(row));
      }
    }
    if (delete != null) {
      delete.executeBatch();
    }
    put.executeBatch();
  }

  /** Rolls back what is not committed. */
  @Override
  public void close() {
    try {
      connection.close();
    } catch (SQLException lost) {
      // The server then rolls back for itself.
    }
  }

  private void add(PreparedStatement statement, List<Integer> columns, List<@Nullable Object> row)
      throws SQLException {
    for (int place = 0; place < columns.size(); place++) {
      Object value = row.get(columns.get(place));
      statement.setObject(place + 1, forDriver(value, types.get(columns.get(place))));
    }
    statement.addBatch();
  }

  /** No column of PostgreSQL's takes one, so such a row would hold up the rest for ever. */
  private static @Nullable Object withoutZeros(@Nullable Object value) {
    return value instanceof String text ? text.replace('\0', '\uFFFD') : value;
  }

  private static @Nullable Object forDriver(@Nullable Object value, Type type) {
    if (value instanceof Double number && type.equals(Type.FLOAT)) {
      return number.floatValue();
    }
    return value instanceof Blob blob ? blob.bytes() : value;
  }

  /** The database's own name for each column, quoted. Strum's names ignore case, and its do not. */
  private List<String> columnNames(Database database) throws SQLException {
    List<String> known = new ArrayList<>();
    try (Statement statement = connection.createStatement();
        ResultSet none =
            statement.executeQuery("SELECT * FROM %s WHERE false".formatted(database.tableName))) {
      for (int column = 1; column <= none.getMetaData().getColumnCount(); column++) {
        known.add(none.getMetaData().getColumnName(column));
      }
    }
    List<String> names = new ArrayList<>();
    for (String name : table.stored().names()) {
      String own =
          known.contains(name) ? name : Iterables.tryFind(known, name::equalsIgnoreCase).orNull();
      if (own == null) {
        throw database.error(
            "%s has no column %s; it has %s"
                .formatted(database.tableName, name, String.join(", ", known)));
      }
      names.add('"' + own.replace("\"", "\"\"") + '"');
    }
    return names;
  }
}
