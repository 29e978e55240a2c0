package dev.strum.engine.sql;

import dev.strum.columns.expression.Expression;
import java.util.List;
import org.apache.calcite.sql.SqlNode;

/** One column of a query's result, over the input's columns and its aggregates. */
record SelectItem(Expression value, String name, SqlNode node) {
  static List<Expression> values(List<SelectItem> items) {
    return items.stream().map(SelectItem::value).toList();
  }

  static List<String> names(List<SelectItem> items) {
    return items.stream().map(SelectItem::name).toList();
  }
}
