package dev.strum.engine.plan;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * Outside data, as CREATE TABLE declares it.
 *
 * @param stored the columns that the connector reads or writes
 * @param notNull those of the stored columns that are declared NOT NULL
 * @param schema the columns that queries see: stored and computed ones, in declared order
 * @param definitions each column of {@code schema} as an expression over {@code stored}
 * @param options the WITH clause, with its keys in lower case
 */
public record Table(
    String name,
    Schema stored,
    List<Integer> notNull,
    Schema schema,
    List<Expression> definitions,
    Optional<EventTime> eventTime,
    Map<String, String> options) {

  /**
   * The WATERMARK clause.
   *
   * @param column a TIMESTAMP column of the table's {@code schema}
   * @param delayMicros how far a live stream's watermark stays behind its newest row
   */
  public record EventTime(int column, long delayMicros) {}
}
