package dev.strum.engine.sql.query;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.fun.SqlStdOperatorTable;
import org.apache.calcite.sql.parser.SqlParserPos;

/**
 * A LATERAL subquery of a FROM clause, which may name the columns of the tables before it. It is
 * joined to those on its {@link Correlation parameters}.
 */
record Lateral(SqlNode query, String table, List<SqlNode> names) {
  static Optional<Lateral> of(SqlNode node) {
    List<SqlNode> parts =
        node.getKind() == SqlKind.AS ? ((SqlCall) node).getOperandList() : List.of(node);
    if (!(parts.get(0) instanceof SqlCall lateral
        && lateral.getKind() == SqlKind.LATERAL
        && lateral.operand(0).isA(SqlKind.QUERY))) {
      return Optional.empty();
    }
    String table = parts.size() > 1 ? ((SqlIdentifier) parts.get(1)).getSimple() : "";
    return Optional.of(new Lateral(lateral.operand(0), table, parts.stream().skip(2).toList()));
  }

  /** As the right side of a join. */
  FromBinder.From join(
      FromBinder.From left, SqlJoin join, JoinKind kind, FromBinder binder, QueryBinder queries) {
    if (kind.keepsUnmatchedRight() || join instanceof SqlAsofJoin) {
      throw Refusal.invalid(join, "LATERAL follows a comma, CROSS JOIN, JOIN or LEFT JOIN");
    }
    Optional<Unnesting> computed = asUnnesting(join, kind);
    if (computed.isPresent()) {
      return computed.get().join(left, join, kind, binder);
    }
    Correlation correlation =
        new Correlation(left.scope(), () -> numbered(left.tree()), (value, node) -> value);
    Relation rows = queries.bindInside(query, correlation).rows();
    int selected = rows.width() - correlation.keys().size();
    Relation shown =
        rows.project(rows.references().subList(0, selected), rows.names().subList(0, selected));
    Schema offered = Query.of(shown).renamed(names).schema();

    int first = binder.columnCount();
    var right =
        new FromBinder.From(
            binder.leaf(Query.of(rows), "").tree(), Scope.of(table, offered, first));
    FromBinder.checkNames(join, left, right);
    FromBinder.From written = binder.conditioned(join, kind, left, right);
    List<Expression> conditions = new ArrayList<>(((JoinTree.Join) written.tree()).conditions());
    conditions.addAll(
        correlation.conditions(rows.referencesFrom(first).subList(selected, rows.width())));
    return new FromBinder.From(
        new JoinTree.Join(left.tree(), right.tree(), kind, conditions, binder.site(join)),
        written.scope());
  }

  /**
   * VALUES, or a SELECT of nothing but a list, as the UNNEST of an ARRAY of its rows. That holds no
   * state, and keeps the times of the rows before it.
   */
  private Optional<Unnesting> asUnnesting(SqlJoin join, JoinKind kind) {
    if (!Unnesting.mayFollow(join, kind)) {
      return Optional.empty();
    }
    SqlParserPos place = query.getParserPosition();
    List<SqlNode> rows;
    List<SqlNode> items;
    if (query instanceof SqlSelect select && isOnlyList(select)) {
      items = select.getSelectList();
      List<SqlNode> values = items.stream().map(Calls::withoutAlias).toList();
      rows = List.of(SqlStdOperatorTable.ROW.createCall(place, values));
    } else if (query.getKind() == SqlKind.VALUES) {
      rows = ((SqlCall) query).getOperandList();
      items = ((SqlCall) rows.get(0)).getOperandList();
    } else {
      return Optional.empty();
    }
    Set<String> taken = NameLists.newSet();
    List<String> columns =
        names.isEmpty()
            ? IntStream.range(0, items.size())
                .mapToObj(i -> NameLists.takeUnique(SelectBinder.nameOf(items.get(i), i), taken))
                .toList()
            : NameLists.ofColumns(names, items.size(), "the query");
    SqlCall array = SqlStdOperatorTable.ARRAY_VALUE_CONSTRUCTOR.createCall(place, rows);
    return Optional.of(
        new Unnesting(
            SqlStdOperatorTable.UNNEST.createCall(place, array),
            table,
            columns.stream().<SqlNode>map(name -> new SqlIdentifier(name, place)).toList()));
  }

  private static boolean isOnlyList(SqlSelect select) {
    return select.getFrom() == null
        && select.getWhere() == null
        && FromBinder.isPlain(select)
        && select.getSelectList().stream()
            .noneMatch(item -> item instanceof SqlIdentifier name && name.isStar());
  }

  /** Some of a clause's tables, with their columns where the whole clause has them. */
  private static Relation numbered(JoinTree tables) {
    Relation rows = JoinPlanner.plan(tables, List.of());
    List<Integer> numbers = tables.columns().stream().boxed().toList();
    return rows.project(
        IntStream.range(0, tables.columns().length())
            .map(numbers::indexOf)
            .mapToObj(column -> column < 0 ? Literals.TRUE : rows.plan().column(column))
            .toList());
  }
}
