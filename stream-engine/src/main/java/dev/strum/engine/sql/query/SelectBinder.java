package dev.strum.engine.sql.query;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.aggregate.Grouping;
import dev.strum.engine.sql.aggregate.OverBinder;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.expression.SubqueryNames;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.sequence.Ordering;
import dev.strum.engine.sql.sequence.SelectItem;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSelectKeyword;
import org.jspecify.annotations.Nullable;

/** Binds one SELECT. */
final class SelectBinder {
  /** A SELECT list, followed by the keys of its ORDER BY that are not in it. */
  private record Columns(List<SelectItem> items, Optional<Ordering> ordering) {}

  private final QueryBinder queries;
  private final SqlSelect select;
  private final @Nullable SqlOrderBy order;
  private final Correlation correlation;
  private final Selection selection;

  /** It grows by the subqueries that stand as values. */
  private Scope scope;

  SelectBinder(
      QueryBinder queries, SqlSelect select, @Nullable SqlOrderBy order, Correlation correlation) {
    refuseUnsupportedClauses(select);
    this.queries = queries;
    this.select = select;
    this.order = order;
    this.correlation = correlation;
    FromBinder fromBinder = new FromBinder(queries);
    SqlNodeList clauses = list(select.getWhere(), select.getGroup(), lastClauses());
    FromBinder.From from =
        Optional.ofNullable(select.getFrom())
            .flatMap(Unnesting::of)
            .map(only -> correlation.unnested(only, fromBinder, list(only.call(), clauses)))
            .orElseGet(
                () -> correlation.joinedTo(fromBinder.bind(select.getFrom()), fromBinder, clauses));
    scope = from.scope();
    selection = fromBinder.where(from, select.getWhere());
  }

  /** Whether that is plain from how a query is written. */
  static boolean givesOneRowAtMost(SqlNode query) {
    if (query instanceof SqlOrderBy order) {
      return order.fetch instanceof SqlNumericLiteral limit && "1".equals(limit.toValue());
    }
    return query instanceof SqlSelect select
        && select.getGroup() == null
        && Calls.first(select.getSelectList(), Calls::aggregates).isPresent();
  }

  /** The clauses that see groups, if there are any. */
  private SqlNodeList lastClauses() {
    return list(
        select.getSelectList(),
        select.getWindowList(),
        select.getQualify(),
        order == null ? null : order.orderList,
        select.getHaving());
  }

  private SqlNodeList list(@Nullable SqlNode... clauses) {
    return new SqlNodeList(
        Stream.of(clauses).filter(Objects::nonNull).toList(), select.getParserPosition());
  }

  /** The selected rows, with a column for each subquery among these nodes. */
  private Relation rowsWithSubqueries(List<? extends SqlNode> nodes) {
    Subqueries subqueries = new Subqueries(queries, selection.rows(), scope);
    nodes.forEach(subqueries::addAll);
    scope = subqueries.scope();
    return subqueries.rows();
  }

  static void refuseUnsupportedClauses(SqlSelect select) {
    if (select.isKeywordPresent(SqlSelectKeyword.STREAM)) {
      throw Refusal.invalid(select, "STREAM is a reserved word")
          .advise("Leave it out, or put it in backticks to use it as a name");
    }
  }

  Query bind() {
    if (select.getGroup() != null
        || select.getHaving() != null
        || Calls.first(lastClauses(), Calls::aggregates).isPresent()) {
      return grouped();
    }
    if (OverBinder.isNeededBy(select, order) || SubqueryNames.areIn(lastClauses())) {
      Relation rows = rowsWithSubqueries(lastClauses());
      return withOver(rows, Grouping.NONE, rows.width(), (value, node) -> value);
    }
    Columns columns = columns(Grouping.NONE);
    return finish(
        selection.project(
            SelectItem.values(columns.items), SelectItem.names(columns.items), select),
        columns);
  }

  /** Takes the way to rewrite what is bound, so that it is over these rows and the OVER calls. */
  private Query withOver(
      Relation rows,
      ExpressionBinder.Groups groups,
      int width,
      BiFunction<Expression, SqlNode, Expression> resolve) {
    OverBinder calls = new OverBinder(select, scope, groups, correlation.keys(), width);
    Columns columns = columns(calls);
    List<Expression> conditions =
        qualify(calls).stream().map(condition -> resolve.apply(condition, select)).toList();
    List<Expression> values =
        columns.items.stream().map(item -> resolve.apply(item.value(), item.node())).toList();
    Relation qualified = calls.overs.apply(rows, resolve).filter(conditions);
    return finish(Query.of(qualified.project(values, SelectItem.names(columns.items))), columns);
  }

  private Optional<Expression> qualify(ExpressionBinder.Groups calls) {
    ExpressionBinder binder = new ExpressionBinder(scope::resolve, calls);
    return Optional.ofNullable(select.getQualify())
        .map(new ExpressionBinder(name -> columnOrAlias(name, binder), calls)::condition);
  }

  private Query finish(Query projected, Columns columns) {
    Query result = projected;
    if (select.isDistinct()) {
      Relation rows = projected.rows();
      result = Query.of(Grouping.distinct(rows, rows.width(), List.of()));
    }
    return columns.ordering.isEmpty()
        ? result
        : Query.of(columns.ordering.get().apply(result.rows(), correlation.keys().size()));
  }

  private Columns columns(ExpressionBinder.Groups groups) {
    List<SelectItem> items = items(new ExpressionBinder(scope::resolve, groups));
    correlation.keys().forEach(key -> items.add(new SelectItem(key, "parameter", select)));
    if (order == null) {
      return new Columns(items, Optional.empty());
    }
    Ordering ordering = Ordering.bind(order, items, scope::resolve, groups);
    if (select.isDistinct() && items.size() > ordering.width()) {
      throw Refusal.invalid(
          items.get(ordering.width()).node(),
          "after SELECT DISTINCT, ORDER BY takes only what the SELECT lists");
    }
    return new Columns(items, Optional.of(ordering));
  }

  private Query grouped() {
    List<SqlCall> aggregates = Calls.outermost(lastClauses(), Calls::aggregates);
    Relation rows = rowsWithSubqueries(aggregates);
    Grouping grouping = new Grouping(rows, scope);
    List<SqlNode> groupBy = Objects.requireNonNullElse(select.getGroup(), List.of());
    grouping.groupBy(
        groupBy,
        correlation.keys(),
        new ExpressionBinder(name -> columnOrAlias(name, new ExpressionBinder(scope::resolve))));
    // All aggregates must be known before subqueries and OVER calls can be numbered.
    aggregates.forEach(new ExpressionBinder(scope::resolve, grouping)::bind);
    Relation groups = grouping.groups();
    if (groupBy.isEmpty()) {
      groups = correlation.withEmptyGroups(groups, grouping.ofNoRows(), select);
    }
    Subqueries subqueries =
        new Subqueries(queries, groups, scope, grouping.width(), grouping, grouping::overGroups)
            .addAll(lastClauses());
    scope = subqueries.scope();
    ExpressionBinder binder = new ExpressionBinder(scope::resolve, grouping);
    SqlNode having = select.getHaving();
    List<Expression> conditions = new ArrayList<>();
    if (having != null) {
      Expression condition =
          new ExpressionBinder(name -> columnOrAlias(name, binder), grouping).condition(having);
      conditions.add(grouping.overGroups(condition, having));
    }
    return withOver(
        subqueries.rows().filter(conditions), grouping, subqueries.width(), grouping::overGroups);
  }

  private List<SelectItem> items(ExpressionBinder binder) {
    List<SelectItem> items = new ArrayList<>();
    Set<String> taken = NameLists.newSet();
    for (SqlNode node : select.getSelectList()) {
      if (node instanceof SqlIdentifier star && star.isStar()) {
        for (Scope.Column column : scope.expand(star)) {
          items.add(
              new SelectItem(column.value(), NameLists.takeUnique(column.name(), taken), node));
        }
      } else {
        String name = nameOf(node, items.size());
        NameLists.takeUnique(name, taken);
        items.add(new SelectItem(binder.bind(Calls.withoutAlias(node)), name, node));
      }
    }
    return items;
  }

  /**
   * GROUP BY, HAVING and QUALIFY may use a name that the SELECT list gives, if no column has it.
   */
  private Expression columnOrAlias(SqlIdentifier name, ExpressionBinder binder) {
    if (name.isSimple() && scope.find(name).isEmpty()) {
      List<SqlNode> named =
          select.getSelectList().stream()
              .filter(item -> alias(item).filter(name.getSimple()::equalsIgnoreCase).isPresent())
              .toList();
      if (named.size() == 1) {
        return binder.bind(Calls.withoutAlias(named.get(0)));
      }
    }
    return scope.resolve(name);
  }

  /** What the item at some index of a SELECT list is called. */
  static String nameOf(SqlNode item, int index) {
    return item instanceof SqlIdentifier column
        ? Scope.lastPart(column)
        : alias(item).orElse(NameLists.defaultName(index));
  }

  private static Optional<String> alias(SqlNode item) {
    return item.getKind() == SqlKind.AS
        ? Optional.of(((SqlCall) item).<SqlIdentifier>operand(1).getSimple())
        : Optional.empty();
  }
}
