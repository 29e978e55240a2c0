package dev.strum.engine.plan;

/** A step of a script that does something when run. Declarations leave only their names. */
public sealed interface Statement {
  /** Gives a query's rows to the user, under the names of its schema. */
  record Select(Plan plan) implements Statement {}

  /** Writes a query's rows, which have the types of the table's stored columns. */
  record Insert(Table table, Plan plan) implements Statement {}

  /** Says how a {@link Select} or an {@link Insert} would run. */
  record Explain(Statement statement) implements Statement {}

  /** Changes a setting for the statements that follow. */
  record Set(String key, String value) implements Statement {}
}
