package dev.strum.engine.sql.sequence;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.SortKey;
import dev.strum.engine.plan.Window;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.Waits;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNumericLiteral;
import org.apache.calcite.sql.SqlOrderBy;
import org.jspecify.annotations.Nullable;

/**
 * The ORDER BY, OFFSET and LIMIT of one query.
 *
 * @param keys over the result's columns, and then those that only ORDER BY uses
 * @param width how many columns the result has
 */
public record Ordering(SqlOrderBy clause, List<SortKey> keys, int width) {
  /**
   * Binds the keys, in which a name of the result hides a column of the input.
   *
   * @param items the result's columns. Each key that is none of them is added
   * @param input resolves the other names
   */
  public static Ordering bind(
      SqlOrderBy clause,
      List<SelectItem> items,
      Function<SqlIdentifier, Expression> input,
      ExpressionBinder.@Nullable Groups groups) {
    List<SelectItem> shown = List.copyOf(items);
    ExpressionBinder binder =
        new ExpressionBinder(name -> named(name, shown).orElseGet(() -> input.apply(name)), groups);
    List<SortKey> keys = new ArrayList<>();
    for (SqlNode written : clause.orderList) {
      SqlNode node = undirected(written);
      Expression value =
          node instanceof SqlNumericLiteral ? positioned(node, shown) : binder.bind(node);
      int column = items.stream().map(SelectItem::value).toList().indexOf(value);
      if (column < 0) {
        column = items.size();
        items.add(new SelectItem(value, NameLists.defaultName(column), node));
      }
      keys.add(direction(written).of(column));
    }
    return new Ordering(clause, keys, shown.size());
  }

  /** One key of an ORDER BY without the words that follow it. */
  static SqlNode undirected(SqlNode written) {
    return without(SqlKind.DESCENDING, withoutNulls(written));
  }

  /** What those words say, of column 0. */
  static SortKey direction(SqlNode written) {
    boolean descending = withoutNulls(written).getKind() == SqlKind.DESCENDING;
    boolean nullsFirst =
        switch (written.getKind()) {
          case NULLS_FIRST -> true;
          case NULLS_LAST -> false;
          default -> !descending;
        };
    return new SortKey(0, descending, nullsFirst);
  }

  /** Orders a query that is no plain SELECT, and so offers nothing but its result's columns. */
  public static Relation ofResult(SqlOrderBy clause, Relation rows) {
    List<SelectItem> items = new ArrayList<>();
    List<String> names = rows.names();
    rows.references()
        .forEach(column -> items.add(new SelectItem(column, names.get(items.size()), clause)));
    Ordering ordering = bind(clause, items, Scope.of("", rows.plan().schema(), 0)::resolve, null);
    return ordering.apply(rows.project(SelectItem.values(items), SelectItem.names(items)), 0);
  }

  /**
   * Takes rows with a column for each item.
   *
   * @param parameters how many of the result's last columns are those of a {@code Correlation}
   */
  public Relation apply(Relation rows, int parameters) {
    long skip = clause.offset == null ? 0 : count(clause.offset, "OFFSET");
    long count = clause.fetch == null ? Plan.Limit.ALL : count(clause.fetch, "LIMIT");
    if (parameters > 0) {
      return firstOfEach(rows, rows.references().subList(width - parameters, width), skip, count);
    }
    Relation result = keys.isEmpty() ? rows : sorted(rows, LongMath.saturatedAdd(skip, count));
    if (skip > 0 || count != Plan.Limit.ALL) {
      result =
          new Relation(
              new Plan.Limit(result.plan(), skip, count),
              result.rolesLost("it has passed a LIMIT or an OFFSET"),
              result.waits());
    }
    return result.project(result.references().subList(0, width), result.names().subList(0, width));
  }

  private Relation firstOfEach(Relation rows, List<Expression> partition, long skip, long count) {
    List<Sequences.Key> order =
        keys.stream()
            .map(
                key ->
                    new Sequences.Key(
                        rows.plan().column(key.column()), key.descending(), key.nullsFirst()))
            .toList();
    Overs places = new Overs(rows.width());
    Expression place =
        places.add(
            new Overs.Spec(partition, order),
            clause,
            number -> new OverCall.Place(OverCall.Ranking.ROW_NUMBER));
    Expression last = Literals.bigint(LongMath.saturatedAdd(skip, count));
    return places
        .apply(rows, (value, node) -> value)
        .filter(
            List.of(
                Expression.call(ScalarFunction.LESS_OR_EQUAL, Type.BOOLEAN, place, last),
                Expression.call(
                    ScalarFunction.GREATER, Type.BOOLEAN, place, Literals.bigint(skip))))
        .project(rows.references().subList(0, width));
  }

  private Relation sorted(Relation rows, long needed) {
    List<Expression> columns = rows.references();
    List<String> names = new ArrayList<>(rows.names());
    columns.add(0, Window.LAST_INSTANT);
    names.add(0, Window.ALL_TIME_NAME);
    List<SortKey> shifted = keys.stream().map(key -> key.of(key.column() + 1)).toList();
    return new Relation(
        new Plan.Order(rows.project(columns, names).plan(), shifted, needed),
        rows.rolesLost(Waits.heldBackBy("ORDER BY")),
        needed != Plan.Limit.ALL || followsEventTime(rows)
            ? rows.waits()
            : rows.waits()
                .plus(
                    rows.plan(),
                    Refusal.unsupported(
                        clause.orderList,
                        "ORDER BY on live rows, with no LIMIT and no ascending event time first,")));
  }

  private boolean followsEventTime(Relation rows) {
    SortKey first = keys.get(0);
    return !first.descending() && rows.roles().get(first.column()).isEventTime();
  }

  private static SqlNode withoutNulls(SqlNode written) {
    return without(SqlKind.NULLS_FIRST, without(SqlKind.NULLS_LAST, written));
  }

  private static SqlNode without(SqlKind modifier, SqlNode node) {
    return node.getKind() == modifier ? ((SqlCall) node).operand(0) : node;
  }

  private static Optional<Expression> named(SqlIdentifier name, List<SelectItem> items) {
    List<Expression> found =
        items.stream()
            .filter(item -> name.isSimple() && item.name().equalsIgnoreCase(name.getSimple()))
            .map(SelectItem::value)
            .distinct()
            .toList();
    if (found.size() > 1) {
      throw Refusal.invalid(name, "the column " + Refusal.quote(name.getSimple()) + " is ambiguous")
          .advise("Give each its own name with AS");
    }
    return found.stream().findFirst();
  }

  private static Expression positioned(SqlNode number, List<SelectItem> items) {
    if (constant(number) instanceof Long position && position >= 1 && position <= items.size()) {
      return items.get(position.intValue() - 1).value();
    }
    throw Refusal.invalid(
        number, "a number in ORDER BY is a column's position, from 1 to " + items.size());
  }

  private static long count(SqlNode node, String word) {
    if (constant(node) instanceof Long count && count >= 0) {
      return count;
    }
    throw Refusal.invalid(node, word + " takes a whole number from 0 to " + Long.MAX_VALUE);
  }

  private static @Nullable Object constant(SqlNode node) {
    return Literals.evaluate(new ExpressionBinder(new Scope(List.of())::resolve).bind(node), node)
        .value();
  }
}
