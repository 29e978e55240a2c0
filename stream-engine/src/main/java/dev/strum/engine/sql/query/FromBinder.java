package dev.strum.engine.sql.query;

import dev.strum.columns.Schema;
import dev.strum.columns.Words;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.sql.aggregate.OverBinder;
import dev.strum.engine.sql.expression.Calls;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.expression.SubqueryNames;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.join.AsOfJoin;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.join.TemporalJoin;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.sequence.Windowing;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.apache.calcite.sql.JoinConditionType;
import org.apache.calcite.sql.SqlAsofJoin;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlJoin;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlSnapshot;
import org.jspecify.annotations.Nullable;

/**
 * Binds the FROM and WHERE of one SELECT. The columns of all its tables are numbered in one run, in
 * the order they are written, so a condition means the same wherever in the joins it comes to rest.
 */
final class FromBinder {
  private static final int MAX_TABLES = 100;

  /** Joins as they are written, and the names they offer. */
  record From(JoinTree tree, Scope scope) {}

  /** What EXISTS or IN tests: rows, the values that they give, and which of them count. */
  private record Subquery(JoinTree tree, List<Expression> selected, List<Expression> conditions) {}

  private final QueryBinder queries;
  private int columnCount;
  private int joinCount;

  FromBinder(QueryBinder queries) {
    this.queries = queries;
  }

  From bind(@Nullable SqlNode node) {
    return bind(node, Optional.empty());
  }

  /** Takes the FOR SYSTEM_TIME AS OF that the caller will see to. */
  private From bind(@Nullable SqlNode node, Optional<SqlSnapshot> snapshot) {
    if (node == null) {
      return leaf(Query.of(Relation.oneRow()), "");
    }
    if (node instanceof SqlJoin join) {
      return join(join);
    }
    Optional<Unnesting> unnesting = Unnesting.of(node);
    if (unnesting.isPresent()) {
      return unnesting.get().after(bind(null), false, this);
    }
    if (node instanceof SqlCall alias && alias.getKind() == SqlKind.AS) {
      return named(
          snapshot.map(SqlSnapshot::getTableRef).orElse(alias.operand(0)),
          alias.<SqlIdentifier>operand(1).getSimple(),
          alias.getOperandList().subList(2, alias.operandCount()));
    }
    SqlNode rows = snapshot.map(SqlSnapshot::getTableRef).orElse(node);
    SqlNode table = rows.getKind() == SqlKind.TABLE_REF ? ((SqlCall) rows).operand(0) : rows;
    return named(rows, table instanceof SqlIdentifier name ? Scope.lastPart(name) : "", List.of());
  }

  private static Optional<SqlSnapshot> snapshotIn(SqlNode table) {
    return Optional.of(Calls.withoutAlias(table))
        .filter(SqlSnapshot.class::isInstance)
        .map(SqlSnapshot.class::cast);
  }

  /** A stream offers its hidden columns, also through a window, unless its columns are renamed. */
  private From named(SqlNode node, String table, List<SqlNode> columns) {
    if (node instanceof SqlCall function
        && function.getKind() == SqlKind.COLLECTION_TABLE
        && function.operand(0) instanceof SqlCall call
        && GroupFunctions.SENSOR.contains(Functions.name(call))) {
      return leaf(Query.of(SensorFunctions.rows(call, queries)).renamed(columns), table);
    }
    Query rows = table(node);
    SqlNode data =
        node.getKind() == SqlKind.COLLECTION_TABLE
            ? Windowing.dataOf(((SqlCall) node).operand(0))
            : node;
    if (queries.stream(data).isEmpty()) {
      return leaf(rows.renamed(columns), table);
    }
    if (!columns.isEmpty()) {
      return leaf(Query.of(rows.rows().withoutHidden()).renamed(columns), table);
    }
    From from = leaf(rows, table);
    return new From(from.tree(), from.scope().hiding());
  }

  Selection where(From from, @Nullable SqlNode where) {
    ExpressionBinder binder = new ExpressionBinder(from.scope()::resolve);
    JoinTree tree = from.tree();
    List<Expression> conditions = new ArrayList<>();
    List<SqlNode> conjuncts =
        where == null ? List.of() : ExpressionBinder.chain(where, SqlKind.AND);
    for (SqlNode conjunct : conjuncts) {
      if (!SubqueryNames.areIn(conjunct)) {
        conditions.addAll(Logic.conjuncts(binder.condition(conjunct)));
      }
    }
    List<SqlNode> others = new ArrayList<>();
    for (SqlNode conjunct : conjuncts.stream().filter(SubqueryNames::areIn).toList()) {
      boolean isNegated = conjunct.getKind() == SqlKind.NOT;
      SqlNode test = isNegated ? ((SqlCall) conjunct).operand(0) : conjunct;
      if (test instanceof SqlCall call && isSemiJoin(call)) {
        Correlation correlation =
            new Correlation(
                from.scope(), new Selection(from.tree(), conditions)::rows, (value, node) -> value);
        tree =
            semiJoin(
                new From(tree, from.scope()),
                correlation,
                call,
                isNegated != (call.getKind() == SqlKind.NOT_IN));
      } else {
        others.add(conjunct);
      }
    }
    Selection selection = new Selection(tree, conditions);
    return others.isEmpty() ? selection : filter(selection.rows(), from.scope(), others);
  }

  /** The rows that meet conditions in which subqueries stand as values. */
  private Selection filter(Relation rows, Scope scope, List<SqlNode> conditions) {
    Subqueries values = new Subqueries(queries, rows, scope);
    conditions.forEach(values::addAll);
    ExpressionBinder binder = new ExpressionBinder(values.scope()::resolve);
    return Selection.of(
        values
            .rows()
            .filter(conditions.stream().map(binder::condition).toList())
            .project(rows.references(), rows.names()));
  }

  private Query table(SqlNode node) {
    if (node.getKind() != SqlKind.COLLECTION_TABLE) {
      return queries.bindWithHidden(node);
    }
    SqlCall call = ((SqlCall) node).operand(0);
    Relation windowed =
        Windowing.ofTableFunction(call, queries.bindWithHidden(Windowing.dataOf(call)).rows());
    // The columns of a window over windows hide those of the same name beneath.
    List<String> names = new ArrayList<>(windowed.names());
    List<Expression> columns = windowed.references();
    for (int i = names.size() - Windowing.COLUMN_NAMES.size() - 1; i >= 0; i--) {
      if (NameLists.indexOf(names.get(i), Windowing.COLUMN_NAMES) >= 0) {
        names.remove(i);
        columns.remove(i);
      }
    }
    return Query.of(windowed.project(columns, names));
  }

  /** The number that the next table's first column will have. */
  int columnCount() {
    return columnCount;
  }

  From leaf(Query rows, String table) {
    int first = columnCount;
    columnCount += rows.schema().size();
    return new From(new JoinTree.Leaf(rows, first), Scope.of(table, rows.schema(), first));
  }

  JoinTree.Site site(SqlNode join) {
    return queries.site(join);
  }

  /** Numbers some columns that follow those of the last table. */
  Scope reserve(Schema columns) {
    columnCount += columns.size();
    return Scope.of("", columns, columnCount - columns.size());
  }

  private void countJoin(SqlNode node) {
    if (++joinCount >= MAX_TABLES) {
      throw Limits.exceeded(
          node.getParserPosition(), "one SELECT may join " + MAX_TABLES + " tables at most");
    }
  }

  private From join(SqlJoin join) {
    countJoin(join);
    JoinKind kind =
        switch (join.getJoinType()) {
          case INNER, CROSS, COMMA, ASOF -> JoinKind.INNER;
          case LEFT, LEFT_ASOF -> JoinKind.LEFT;
          case RIGHT -> JoinKind.RIGHT;
          case FULL -> JoinKind.FULL;
          default ->
              throw Refusal.unsupported(
                  join, join.getJoinType().name().replace('_', ' ') + " JOIN");
        };
    From left = bind(join.getLeft());
    Optional<Unnesting> unnesting = Unnesting.of(join.getRight());
    if (unnesting.isPresent()) {
      return unnesting.get().join(left, join, kind, this);
    }
    Optional<Lateral> lateral = Lateral.of(join.getRight());
    if (lateral.isPresent()) {
      return lateral.get().join(left, join, kind, this, queries);
    }
    Optional<SqlSnapshot> snapshot = snapshotIn(join.getRight());
    From right = bind(join.getRight(), snapshot);
    checkNames(join, left, right);
    int firstColumn = left.tree().columns().nextSetBit(0);
    if (join instanceof SqlAsofJoin asOf) {
      if (snapshot.isPresent()) {
        throw Refusal.invalid(snapshot.get(), "an ASOF JOIN takes no FOR SYSTEM_TIME AS OF");
      }
      Scope both = left.scope().plus(right.scope());
      Query rows = Query.of(AsOfJoin.rows(asOf, left.tree(), right.tree(), both));
      return new From(new JoinTree.Leaf(rows, firstColumn), both);
    }
    From joined = conditioned(join, kind, left, right);
    if (snapshot.isEmpty()) {
      return joined;
    }
    Relation rows =
        TemporalJoin.rows((JoinTree.Join) joined.tree(), snapshot.get().getPeriod(), left.scope());
    return new From(new JoinTree.Leaf(Query.of(rows), firstColumn), joined.scope());
  }

  static void checkNames(SqlJoin join, From left, From right) {
    for (String table : right.scope().tables()) {
      if (NameLists.indexOf(table, left.scope().tables()) >= 0) {
        throw Refusal.invalid(
                join.getRight(), "two tables of this FROM are called " + Refusal.quote(table))
            .advise("Give each its own name with AS");
      }
    }
  }

  /** Two sides under a join's ON, USING or NATURAL. */
  From conditioned(SqlJoin join, JoinKind kind, From left, From right) {
    SqlNode on = join.getCondition();
    if (join.isNatural() && on != null) {
      throw Refusal.invalid(on, "a NATURAL JOIN takes neither ON nor USING");
    }
    if (join.isNatural()) {
      return using(join, kind, left, right, sharedNames(left.scope(), right.scope(), join));
    }
    if (join.getConditionType() == JoinConditionType.USING && on instanceof SqlNodeList names) {
      NameLists.distinct(names);
      return using(join, kind, left, right, names);
    }
    Scope scope = left.scope().plus(right.scope());
    List<Expression> conditions =
        on == null
            ? List.of()
            : Logic.conjuncts(new ExpressionBinder(scope::resolve).condition(on));
    return new From(
        new JoinTree.Join(left.tree(), right.tree(), kind, conditions, queries.site(join)), scope);
  }

  private static List<SqlNode> sharedNames(Scope left, Scope right, SqlJoin join) {
    return left.unqualified().stream()
        .filter(column -> !column.hidden())
        .map(column -> new SqlIdentifier(column.name(), join.getParserPosition()))
        .filter(name -> right.find(name).filter(column -> !column.hidden()).isPresent())
        .map(SqlNode.class::cast)
        .toList();
  }

  /** Each shared name becomes one column, ahead of the others. */
  private From using(SqlJoin join, JoinKind kind, From left, From right, List<SqlNode> shared) {
    List<Expression> conditions = new ArrayList<>();
    List<Scope.Column> columns = new ArrayList<>();
    for (SqlNode node : shared) {
      SqlIdentifier name = (SqlIdentifier) node;
      Arguments pair =
          new Arguments(
              "USING",
              node,
              List.of(node, node),
              List.of(left.scope().resolve(name), right.scope().resolve(name)));
      conditions.add(Logic.compare(ScalarFunction.EQUAL, pair));
      Expression value =
          kind == JoinKind.FULL
              ? pair.callOnAlike(ScalarFunction.COALESCE)
              : pair.get(kind == JoinKind.RIGHT ? 1 : 0);
      columns.add(new Scope.Column("", name.getSimple(), value));
    }
    List<String> names = columns.stream().map(Scope.Column::name).toList();
    for (Scope.Column column : left.scope().plus(right.scope()).columns()) {
      boolean needsTable = column.needsTable() || NameLists.indexOf(column.name(), names) >= 0;
      columns.add(
          new Scope.Column(
              column.table(), column.name(), column.value(), needsTable, column.hidden()));
    }
    return new From(
        new JoinTree.Join(left.tree(), right.tree(), kind, conditions, queries.site(join)),
        new Scope(columns));
  }

  private static boolean isSemiJoin(SqlCall call) {
    return switch (call.getKind()) {
      case EXISTS -> true;
      case IN, NOT_IN ->
          call.operand(1).isA(SqlKind.QUERY) && !SubqueryNames.areIn(call.operand(0));
      default -> false;
    };
  }

  /** The join that EXISTS (...) or IN (SELECT ...) stands for. */
  private JoinTree semiJoin(From outer, Correlation correlation, SqlCall test, boolean isNegated) {
    countJoin(test);
    SqlNode query = test.operand(test.operandCount() - 1);
    Subquery inner =
        query instanceof SqlSelect select && isPlain(select)
            ? correlation.explaining(select, () -> correlated(select, outer.scope()))
            : general(query, correlation);
    List<Expression> selected = inner.selected();
    List<Expression> conditions = new ArrayList<>(inner.conditions());
    if (test.getKind() != SqlKind.EXISTS) {
      List<SqlNode> sought =
          test.operand(0) instanceof SqlCall row && row.getKind() == SqlKind.ROW
              ? row.getOperandList()
              : List.of(test.<SqlNode>operand(0));
      if (selected.size() != sought.size()) {
        throw Refusal.invalid(
            query, "the subquery of IN must give " + Words.count(sought.size(), "column"));
      }
      for (int i = 0; i < sought.size(); i++) {
        Expression value = new ExpressionBinder(outer.scope()::resolve).bind(sought.get(i));
        Expression equal =
            Logic.compare(
                ScalarFunction.EQUAL,
                new Arguments("IN", test, test.getOperandList(), List.of(value, selected.get(i))));
        // NOT IN holds only if every comparison is false, so an unknown one counts as a match.
        conditions.add(isNegated ? Logic.not(Logic.isFalse(equal)) : equal);
      }
    }
    return new JoinTree.Join(
        outer.tree(),
        inner.tree(),
        isNegated ? JoinKind.ANTI : JoinKind.SEMI,
        conditions,
        queries.site(test));
  }

  static boolean isPlain(SqlSelect select) {
    return select.getGroup() == null
        && (select.getFrom() == null || Unnesting.of(select.getFrom()).isEmpty())
        && !OverBinder.isNeededBy(select, null)
        && select.getHaving() == null
        && Calls.first(select.getSelectList(), Calls::aggregates).isEmpty()
        && !SubqueryNames.areIn(select.getSelectList())
        && (select.getWhere() == null || !SubqueryNames.areIn(select.getWhere()));
  }

  /** A plain SELECT, which may name the outer query's columns. */
  private Subquery correlated(SqlSelect select, Scope outer) {
    SelectBinder.refuseUnsupportedClauses(select);
    From inner = bind(select.getFrom());
    ExpressionBinder binder =
        new ExpressionBinder(
            name ->
                (inner.scope().find(name).isEmpty() && outer.find(name).isPresent()
                        ? outer
                        : inner.scope())
                    .resolve(name));
    List<Expression> selected = new ArrayList<>();
    for (SqlNode item : select.getSelectList()) {
      if (item instanceof SqlIdentifier star && star.isStar()) {
        inner.scope().expand(star).forEach(column -> selected.add(column.value()));
      } else {
        selected.add(binder.bind(Calls.withoutAlias(item)));
      }
    }
    SqlNode where = select.getWhere();
    return new Subquery(
        inner.tree(),
        selected,
        where == null ? List.of() : Logic.conjuncts(binder.condition(where)));
  }

  /** Any other query, as if it stood in FROM. */
  private Subquery general(SqlNode query, Correlation correlation) {
    From inner = leaf(queries.bindInside(query, correlation), "");
    List<Expression> columns = inner.scope().columns().stream().map(Scope.Column::value).toList();
    int selected = columns.size() - correlation.keys().size();
    return new Subquery(
        inner.tree(),
        columns.subList(0, selected),
        correlation.conditions(columns.subList(selected, columns.size())));
  }
}
