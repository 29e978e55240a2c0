package dev.strum.engine.sql.query;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.syntax.Limits;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;

/** The rows of a FROM clause that meet its WHERE clause, before the joins are planned. */
record Selection(JoinTree tree, List<Expression> conditions) {
  static Selection of(Relation rows) {
    return new Selection(new JoinTree.Leaf(Query.of(rows), 0), List.of());
  }

  /** The rows, with the columns numbered as the clause's scope has them. */
  Relation rows() {
    return JoinPlanner.plan(tree, conditions);
  }

  /** Named expressions over the rows. A reader's plain comparisons of them join the WHERE. */
  Query project(List<Expression> values, List<String> names, SqlNode select) {
    List<Schema.Field> fields =
        IntStream.range(0, names.size())
            .mapToObj(i -> new Schema.Field(names.get(i), values.get(i).type()))
            .toList();
    return Query.over(
        tree.depth(),
        new Schema(fields),
        filters -> {
          List<Expression> below = new ArrayList<>(conditions);
          List<Expression> above = new ArrayList<>();
          for (Expression filter : filters) {
            Expression inlined = filter.substitute(column -> values.get(column.index()));
            if (isPlain(inlined)) {
              Limits.check(inlined, select);
              below.add(inlined);
            } else {
              above.add(filter);
            }
          }
          Relation rows = JoinPlanner.plan(tree, below).project(values, names).filter(above);
          Limits.check(rows.plan(), select);
          return rows;
        });
  }

  /** Any other condition might fail on a row that the joins would have left out. */
  private static boolean isPlain(Expression expression) {
    if (!(expression instanceof Expression.Call call)) {
      return true;
    }
    return switch (call.function()) {
      case EQUAL, LESS, LESS_OR_EQUAL, GREATER, GREATER_OR_EQUAL, ADD_MICROS, TIMESTAMP_DIFF ->
          call.arguments().stream().allMatch(Selection::isPlain);
      default -> false;
    };
  }
}
