package dev.strum.engine.sql.query;

import dev.strum.columns.Schema;
import dev.strum.columns.Schema.Field;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.Scope;
import dev.strum.engine.sql.join.JoinPlanner;
import dev.strum.engine.sql.join.JoinTree;
import dev.strum.engine.sql.match.MatchBinder;
import dev.strum.engine.sql.relation.Namespace;
import dev.strum.engine.sql.relation.Query;
import dev.strum.engine.sql.relation.Relation;
import dev.strum.engine.sql.relation.TimeRole;
import dev.strum.engine.sql.sequence.Ordering;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Conversions;
import dev.strum.engine.sql.value.Literals;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.function.Consumer;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlMatchRecognize;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlOrderBy;
import org.apache.calcite.sql.SqlSelect;
import org.apache.calcite.sql.SqlWith;
import org.apache.calcite.sql.SqlWithItem;
import org.jspecify.annotations.Nullable;

/** Binds a query: a name, a SELECT, a WITH, a set operation or VALUES. */
public final class QueryBinder {
  private final Namespace namespace;

  private final Consumer<Table> checkTable;

  /** Takes the check of a table whose options a hint changes. */
  public QueryBinder(Namespace namespace, Consumer<Table> checkTable) {
    this.checkTable = checkTable;
    this.namespace = namespace;
  }

  public Query bind(SqlNode node) {
    return bindInside(node, Correlation.none());
  }

  /** A query whose SELECT may name the columns of another. */
  Query bindInside(SqlNode node, Correlation correlation) {
    return correlation.explaining(node, () -> bindByKind(node, correlation));
  }

  private Query bindByKind(SqlNode node, Correlation correlation) {
    Query query =
        switch (node.getKind()) {
          case IDENTIFIER -> namespace.get((SqlIdentifier) node).read((SqlIdentifier) node);
          case TABLE_REF -> Hints.read((SqlCall) node, namespace, checkTable);
          case EXPLICIT_TABLE -> bind(((SqlCall) node).operand(0));
          case SELECT -> new SelectBinder(this, (SqlSelect) node, null, correlation).bind();
          case ORDER_BY -> ordered(((SqlOrderBy) node).query, (SqlOrderBy) node, correlation);
          case WITH -> inside((SqlWith) node).bindInside(((SqlWith) node).body, correlation);
          case UNION, INTERSECT, EXCEPT -> Query.of(SetOperations.rows((SqlCall) node, this));
          case VALUES -> Query.of(values((SqlCall) node));
          case MATCH_RECOGNIZE ->
              Query.of(MatchBinder.rows((SqlMatchRecognize) node, this::joined));
          default -> throw refuse(node);
        };
    if (query.depth() == 0) {
      Limits.check(query.rows().plan(), node);
    }
    return query;
  }

  /** As {@link #bind}, but a stream's name gives its hidden columns too. */
  Query bindWithHidden(SqlNode node) {
    return stream(node).map(Query::of).orElseGet(() -> bind(node));
  }

  /** All the columns of the stream that a node names, if it names one. */
  Optional<Relation> stream(SqlNode node) {
    SqlNode named = node.getKind() == SqlKind.EXPLICIT_TABLE ? ((SqlCall) node).operand(0) : node;
    return named instanceof SqlIdentifier name
            && namespace.get(name) instanceof Namespace.DeclaredTable declared
            && declared.table().isStream()
        ? Optional.of(declared.rows())
        : Optional.empty();
  }

  /** The site of a join that is written here. */
  JoinTree.Site site(SqlNode join) {
    return new JoinTree.Site(join, namespace.boundedTables());
  }

  private static Refusal refuse(SqlNode query) {
    return Refusal.unsupported(
        query,
        switch (query.getKind()) {
          case SNAPSHOT -> "FOR SYSTEM_TIME AS OF anywhere but on the right side of a join";
          case LATERAL -> "LATERAL anywhere but before a subquery on the right side of a join";
          default -> query.getKind().name();
        });
  }

  private Relation joined(SqlNode from) {
    return JoinPlanner.plan(new FromBinder(this).bind(from).tree(), List.of());
  }

  private Query ordered(SqlNode query, SqlOrderBy order, Correlation correlation) {
    if (query instanceof SqlWith with) {
      return inside(with).ordered(with.body, order, correlation);
    }
    return query instanceof SqlSelect select
        ? new SelectBinder(this, select, order, correlation).bind()
        : Query.of(Ordering.ofResult(order, bind(query).rows()));
  }

  /** A binder that knows the queries that a WITH names. */
  private QueryBinder inside(SqlWith with) {
    Namespace inner = namespace.copy();
    QueryBinder binder = new QueryBinder(inner, checkTable);
    List<SqlWithItem> items = with.withList.stream().map(SqlWithItem.class::cast).toList();
    NameLists.distinct(items.stream().map(item -> item.name).toList());
    for (SqlWithItem item : items) {
      if (item.recursive.booleanValue()) {
        throw Refusal.unsupported(item, "WITH RECURSIVE");
      }
      Query query = binder.bind(item.query);
      inner.put(
          item.name,
          new Namespace.WithQuery(
              item.columnList == null ? query : query.renamed(item.columnList)));
    }
    return binder;
  }

  private static Relation values(SqlCall values) {
    ExpressionBinder binder = new ExpressionBinder(new Scope(List.of())::resolve);
    List<SqlNode> nodes = values.getOperandList();
    List<List<Expression>> rows =
        alike(
            nodes.stream().map(row -> binder.bindAll(((SqlCall) row).getOperandList())).toList(),
            nodes,
            "VALUES");
    List<Field> fields = new ArrayList<>();
    rows.get(0)
        .forEach(cell -> fields.add(new Field(NameLists.defaultName(fields.size()), cell.type())));
    List<List<@Nullable Object>> constants = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      List<@Nullable Object> row = new ArrayList<>();
      for (Expression cell : rows.get(i)) {
        row.add(Literals.evaluate(cell, nodes.get(i)).value());
      }
      constants.add(Collections.unmodifiableList(row));
    }
    return new Relation(
        new Plan.Constant(new Schema(fields), List.copyOf(constants)),
        Collections.nCopies(fields.size(), new TimeRole.None("VALUES has no WATERMARK")));
  }

  /** These rows with each column converted to one type. */
  static List<List<Expression>> alike(
      List<List<Expression>> rows, List<SqlNode> nodes, String construct) {
    int width = rows.get(0).size();
    List<List<Expression>> converted = new ArrayList<>();
    for (int i = 0; i < rows.size(); i++) {
      if (rows.get(i).size() != width) {
        throw Refusal.invalid(
            nodes.get(i),
            "the count of columns in "
                + construct
                + " is "
                + width
                + " at first, but "
                + rows.get(i).size()
                + " here");
      }
      converted.add(new ArrayList<>());
    }
    for (int i = 0; i < width; i++) {
      int column = i;
      List<Expression> cells = rows.stream().map(row -> row.get(column)).toList();
      Type type =
          Conversions.commonType(cells, nodes, "column " + (column + 1) + " of " + construct);
      for (int row = 0; row < rows.size(); row++) {
        converted.get(row).add(Conversions.convert(cells.get(row), type, nodes.get(row)));
      }
    }
    return converted;
  }
}
