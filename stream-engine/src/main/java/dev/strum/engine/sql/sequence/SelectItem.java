package dev.strum.engine.sql.sequence;

import dev.strum.columns.expression.Expression;
import java.util.List;
import org.apache.calcite.sql.SqlNode;

/** One column of a query's result, over the input's columns and its aggregates. */
public record SelectItem(Expression value, String name, SqlNode node) {
  public static List<Expression> values(List<SelectItem> items) {
    return items.stream().map(SelectItem::value).toList();
  }

  public static List<String> names(List<SelectItem> items) {
    return items.stream().map(SelectItem::name).toList();
  }
}
