package dev.strum.engine.sql.relation;

import dev.strum.columns.Schema;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.List;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;
import org.apache.calcite.sql.SqlNode;

/**
 * A query whose names and types are settled. Its joins are planned only when it is read, since the
 * reader's conditions may be what bounds them in time.
 *
 * @param depth how many levels of it wait to be planned
 * @param planner gives the rows that meet some conditions over the query's columns
 */
public record Query(Schema schema, int depth, Function<List<Expression>, Relation> planner) {
  /** Each reader plans the waiting levels again, so their number bounds the work. */
  private static final int MAX_DEPTH = 16;

  public static Query of(Relation rows) {
    return new Query(rows.plan().schema(), 0, rows::filter);
  }

  /** A query over so many waiting levels. Over none, or too many, it is planned at once. */
  public static Query over(int depth, Schema schema, Function<List<Expression>, Relation> planner) {
    return depth == 0 || depth >= MAX_DEPTH
        ? of(planner.apply(List.of()))
        : new Query(schema, depth + 1, planner);
  }

  public Relation rows() {
    return where(List.of());
  }

  public Relation where(List<Expression> conditions) {
    return planner.apply(conditions);
  }

  /** This query with whatever planning it refuses reworded. */
  Query rewording(UnaryOperator<Refusal> rewording) {
    return over(
        depth,
        schema,
        conditions -> {
          try {
            Relation rows = where(conditions);
            return new Relation(rows.plan(), rows.roles(), rows.waits().rewording(rewording));
          } catch (Refusal refusal) {
            throw rewording.apply(refusal);
          }
        });
  }

  /** This query under a list of column names, unless that is empty. */
  public Query renamed(List<SqlNode> identifiers) {
    if (identifiers.isEmpty()) {
      return this;
    }
    List<String> names = NameLists.ofColumns(identifiers, schema.size(), "the query");
    List<Schema.Field> fields =
        IntStream.range(0, names.size())
            .mapToObj(i -> new Schema.Field(names.get(i), schema.field(i).type()))
            .toList();
    return over(
        depth,
        new Schema(fields),
        conditions -> {
          Relation rows = where(conditions);
          return rows.project(rows.references(), names);
        });
  }
}
