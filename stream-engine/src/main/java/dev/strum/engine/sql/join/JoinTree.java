package dev.strum.engine.sql.join;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.JoinKind;
import dev.strum.engine.plan.Table;
import dev.strum.engine.sql.relation.Query;
import java.util.BitSet;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlNode;

/**
 * The joins of a FROM clause as they are written, over columns numbered through the whole clause.
 */
public sealed interface JoinTree {
  /** The numbers of the columns that this part gives. */
  BitSet columns();

  /** Those columns, in the order of their numbers. */
  default Schema schema() {
    if (this instanceof Join join) {
      return join.kind().givesPairs()
          ? new Schema(
              Stream.of(join.left(), join.right())
                  .flatMap(side -> side.schema().fields().stream())
                  .toList())
          : join.left().schema();
    }
    return ((Leaf) this).query().schema();
  }

  /** How many levels of joins and queries wait to be planned. */
  int depth();

  record Leaf(Query query, int firstColumn) implements JoinTree {
    @Override
    public int depth() {
      return query.depth();
    }

    @Override
    public BitSet columns() {
      BitSet columns = new BitSet();
      columns.set(firstColumn, firstColumn + query.schema().size());
      return columns;
    }
  }

  /** Where a join is written, and which tables are fixed there: they end, however they are read. */
  record Site(SqlNode node, Predicate<Table> isFixed) {
    /** For a join whose sides come of the same rows, so that neither is a reference. */
    public Site(SqlNode node) {
      this(node, table -> false);
    }
  }

  record Join(JoinTree left, JoinTree right, JoinKind kind, List<Expression> conditions, Site site)
      implements JoinTree {
    @Override
    public int depth() {
      return 1 + Math.max(left.depth(), right.depth());
    }

    @Override
    public BitSet columns() {
      BitSet columns = left.columns();
      if (kind.givesPairs()) {
        columns.or(right.columns());
      }
      return columns;
    }
  }
}
