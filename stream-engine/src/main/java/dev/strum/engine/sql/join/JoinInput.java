package dev.strum.engine.sql.join;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.ShiftedTime;
import dev.strum.engine.sql.relation.TimeRole;
import java.util.ArrayList;
import java.util.List;

/**
 * Rows on their way through a FROM clause's joins.
 *
 * @param numbers the clause's number for each column; -1 for a computed key or time
 */
record JoinInput(Relation rows, List<Integer> numbers) {
  /** Whether an expression reads these columns and no others. */
  boolean gives(Expression expression) {
    return !expression.references().isEmpty()
        && expression.references().stream().allMatch(numbers::contains);
  }

  TimeRole role(Expression value) {
    return rows.roleOf(value.over(numbers));
  }

  String name(Expression value) {
    return value.over(numbers).describe(rows.names());
  }

  /**
   * A part of the window that {@code column} is a part of. It can be NULL only where that column
   * is.
   */
  Expression windowColumn(Expression column, TimeRole.Part part) {
    long micros = ((TimeRole.OfWindow) role(column).whereKnown()).microsTo(part);
    // A column of the clause is better, since it keeps its role after a join and a computed one has
    // no name.
    return rows.windowColumn(part)
        .filter(own -> own.references().stream().allMatch(index -> numbers.get(index) >= 0))
        .map(
            own ->
                own.substitute(
                    each -> new Expression.Reference(numbers.get(each.index()), each.type())))
        .orElse(new ShiftedTime(column, micros).expression());
  }

  JoinInput filter(List<Expression> conditions) {
    return new JoinInput(
        rows.filter(conditions.stream().map(condition -> condition.over(numbers)).toList()),
        numbers);
  }

  /** These rows with a column for each key, whose indexes are added to {@code keyColumns}. */
  JoinInput withKeys(List<Expression> keys, List<Integer> keyColumns) {
    List<Expression> columns = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    List<Integer> extended = new ArrayList<>(numbers);
    for (Expression key : keys) {
      Expression column = key.over(numbers);
      if (!columns.contains(column)) {
        columns.add(column);
        names.add(column.describe(names));
        extended.add(-1);
      }
      keyColumns.add(columns.indexOf(column));
    }
    return new JoinInput(rows.project(columns, names), extended);
  }
}
