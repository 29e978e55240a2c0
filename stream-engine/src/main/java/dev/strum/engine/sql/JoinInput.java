package dev.strum.engine.sql;

import dev.strum.columns.expression.Expression;
import java.util.ArrayList;
import java.util.List;

/**
 * Rows on their way through a FROM clause's joins.
 *
 * @param numbers the clause's number for each column; -1 for a computed key
 */
record JoinInput(Relation rows, List<Integer> numbers) {
  /** Whether an expression reads these columns and no others. */
  boolean gives(Expression expression) {
    return !expression.references().isEmpty()
        && expression.references().stream().allMatch(numbers::contains);
  }

  TimeRole role(int number) {
    return rows.roles().get(numbers.indexOf(number));
  }

  String name(int number) {
    return rows.names().get(numbers.indexOf(number));
  }

  JoinInput filter(List<Expression> conditions) {
    return new JoinInput(
        rows.filter(conditions.stream().map(condition -> renumber(condition, numbers)).toList()),
        numbers);
  }

  /** These rows with a column for each key, whose indexes are added to {@code keyColumns}. */
  JoinInput withKeys(List<Expression> keys, List<Integer> keyColumns) {
    List<Expression> columns = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    List<Integer> extended = new ArrayList<>(numbers);
    for (Expression key : keys) {
      Expression column = renumber(key, numbers);
      if (!columns.contains(column)) {
        columns.add(column);
        names.add(column.describe(names));
        extended.add(-1);
      }
      keyColumns.add(columns.indexOf(column));
    }
    return new JoinInput(rows.project(columns, names), extended);
  }

  /** An expression over the clause's numbers as one over the columns that have {@code numbers}. */
  static Expression renumber(Expression expression, List<Integer> numbers) {
    return expression.substitute(
        column -> new Expression.Reference(numbers.indexOf(column.index()), column.type()));
  }
}
