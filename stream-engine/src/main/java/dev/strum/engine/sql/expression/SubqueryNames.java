package dev.strum.engine.sql.expression;

import static dev.strum.columns.expression.Expression.call;

import dev.strum.columns.expression.Expression;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.function.Function;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.parser.SqlParserPos;

/** To an expression, a subquery is a hidden column that is named for its place in the text. */
public final class SubqueryNames {
  private static final String NAME_PREFIX = "the subquery at ";

  private SubqueryNames() {}

  /** Whether a call is a subquery, or a test of one. */
  public static boolean isOne(SqlCall call) {
    return switch (call.getKind()) {
      case EXISTS -> true;
      case IN, NOT_IN, SOME, ALL -> call.operand(1).isA(SqlKind.QUERY);
      default -> call.isA(SqlKind.QUERY);
    };
  }

  public static boolean areIn(SqlNode node) {
    return Calls.first(node, SubqueryNames::isOne).isPresent();
  }

  /** The name by which a {@link Scope} knows a subquery's value. */
  public static SqlIdentifier nameOf(SqlNode subquery) {
    SqlParserPos place = subquery.getParserPosition();
    return new SqlIdentifier(
        "%s%s-%d:%d %s"
            .formatted(
                NAME_PREFIX,
                place,
                place.getEndLineNum(),
                place.getEndColumnNum(),
                subquery.getKind()),
        place);
  }

  static boolean isName(String name) {
    return name.startsWith(NAME_PREFIX);
  }

  /** The value of a subquery, from a way to resolve names. */
  static Expression valueOf(SqlCall subquery, Function<SqlIdentifier, Expression> columns) {
    try {
      return columns.apply(nameOf(subquery));
    } catch (Refusal unknown) {
      throw Refusal.unsupported(subquery, "a subquery in this place")
          .advise("It may stand in FROM, WHERE, HAVING, QUALIFY, ORDER BY or the SELECT list");
    }
  }
}
