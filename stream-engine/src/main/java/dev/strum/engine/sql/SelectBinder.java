package dev.strum.engine.sql;

import dev.strum.columns.expression.Expression;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;

/** Binds one SELECT. */
final class SelectBinder {
  /** One column of the result, over the input's columns and its aggregates. */
  private record Item(Expression value, String name, SqlNode node) {}

  private final SqlSelect select;
  private final Scope scope;
  private final Selection selection;

  SelectBinder(QueryBinder queries, SqlSelect select) {
    refuseUnsupportedClauses(select);
    this.select = select;
    FromBinder fromBinder = new FromBinder(queries);
    FromBinder.From from = fromBinder.bind(select.getFrom());
    scope = from.scope();
    selection = fromBinder.where(from, select.getWhere());
  }

  static void refuseUnsupportedClauses(SqlSelect select) {
    if (select.getQualify() != null) {
      throw Refusal.unsupported(select.getQualify(), "QUALIFY");
    }
    if (!select.getWindowList().isEmpty()) {
      throw Refusal.unsupported(select.getWindowList(), "OVER, with its WINDOW clause,");
    }
    if (select.isKeywordPresent(SqlSelectKeyword.STREAM)) {
      throw Refusal.invalid(select, "STREAM is a reserved word")
          .advise("Leave it out, or put it in backticks to use it as a name");
    }
  }

  Query bind() {
    Query result =
        select.getGroup() == null && select.getHaving() == null ? ungrouped() : Query.of(grouped());
    return select.isDistinct() ? Query.of(Grouping.distinct(result.rows(), select)) : result;
  }

  private Query ungrouped() {
    List<Item> items = items(new ExpressionBinder(scope::resolve, Grouping.NONE));
    return selection.project(
        items.stream().map(Item::value).toList(), items.stream().map(Item::name).toList(), select);
  }

  private Relation grouped() {
    Grouping grouping = new Grouping(selection.rows(), scope);
    SqlNodeList groupBy = select.getGroup();
    if (groupBy != null) {
      grouping.groupBy(
          groupBy,
          new ExpressionBinder(name -> columnOrAlias(name, new ExpressionBinder(scope::resolve))));
    }
    ExpressionBinder binder = new ExpressionBinder(scope::resolve, grouping);
    List<Item> items = items(binder);
    List<String> names = items.stream().map(Item::name).toList();
    SqlNode having = select.getHaving();
    List<Expression> conditions = new ArrayList<>();
    if (having != null) {
      Expression condition =
          new ExpressionBinder(name -> columnOrAlias(name, binder), grouping).condition(having);
      conditions.add(grouping.overGroups(condition, having));
    }
    Relation groups = grouping.groups(groupBy != null ? groupBy : select);
    List<Expression> values =
        items.stream().map(item -> grouping.overGroups(item.value(), item.node())).toList();
    return groups.filter(conditions).project(values, names);
  }

  private List<Item> items(ExpressionBinder binder) {
    List<Item> items = new ArrayList<>();
    Set<String> taken = NameLists.newSet();
    for (SqlNode node : select.getSelectList()) {
      if (node instanceof SqlIdentifier star && star.isStar()) {
        for (Scope.Column column : scope.expand(star)) {
          items.add(new Item(column.value(), NameLists.takeUnique(column.name(), taken), node));
        }
      } else {
        String name =
            node instanceof SqlIdentifier column
                ? Scope.lastPart(column)
                : alias(node).orElse(QueryBinder.defaultName(items.size()));
        NameLists.takeUnique(name, taken);
        items.add(new Item(binder.bind(withoutAlias(node)), name, node));
      }
    }
    return items;
  }

  /** GROUP BY and HAVING may use a name that the SELECT list gives, if no column has it. */
  private Expression columnOrAlias(SqlIdentifier name, ExpressionBinder binder) {
    if (name.isSimple() && scope.find(name).isEmpty()) {
      List<SqlNode> named =
          select.getSelectList().stream()
              .filter(item -> alias(item).filter(name.getSimple()::equalsIgnoreCase).isPresent())
              .toList();
      if (named.size() == 1) {
        return binder.bind(withoutAlias(named.get(0)));
      }
    }
    return scope.resolve(name);
  }

  private static Optional<String> alias(SqlNode item) {
    return item.getKind() == SqlKind.AS
        ? Optional.of(((SqlCall) item).<SqlIdentifier>operand(1).getSimple())
        : Optional.empty();
  }

  static SqlNode withoutAlias(SqlNode item) {
    return item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item;
  }
}
