package dev.strum.engine.sql.expression;

import com.google.common.collect.Iterables;
import com.google.common.collect.Streams;
import com.google.common.graph.Traverser;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.GroupFunctions;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;

/**
 * Recognises and searches syntax before it is bound, and so before its depth is known to be safe to
 * recurse on.
 */
public final class Calls {
  private Calls() {}

  /** The first call that passes a test, outside any subquery. The function of an OVER is none. */
  public static Optional<SqlCall> first(SqlNode root, Predicate<SqlCall> test) {
    return Streams.stream(
            Iterables.filter(
                Traverser.forTree(Calls::parts).depthFirstPreOrder(root), SqlCall.class))
        .filter(test)
        .findFirst();
  }

  /** All such calls that are not inside another. */
  public static List<SqlCall> outermost(SqlNode root, Predicate<SqlCall> test) {
    Predicate<SqlNode> passes = node -> node instanceof SqlCall call && test.test(call);
    return Streams.stream(
            Traverser.<SqlNode>forTree(node -> passes.test(node) ? List.of() : parts(node))
                .depthFirstPreOrder(root))
        .filter(passes)
        .map(SqlCall.class::cast)
        .toList();
  }

  /** Whether a call makes groups of the rows that it is over. */
  public static boolean aggregates(SqlCall call) {
    String name = Functions.name(call);
    return Modified.isModifier(call)
        || GroupFunctions.isAggregate(call)
        || GroupFunctions.ORDERED.contains(name)
        || GroupFunctions.GROUPING.contains(name);
  }

  public static SqlNode withoutAlias(SqlNode item) {
    return item.getKind() == SqlKind.AS ? ((SqlCall) item).operand(0) : item;
  }

  private static Iterable<SqlNode> parts(SqlNode node) {
    if (node instanceof SqlCall over
        && over.getKind() == SqlKind.OVER
        && over.operand(0) instanceof SqlCall written) {
      Modified function = Modified.of(written);
      return Iterables.concat(
          parts(function.call()),
          function.filter().stream().toList(),
          List.of(over.<SqlNode>operand(1)));
    }
    if (node instanceof SqlCall call && !call.isA(SqlKind.QUERY)) {
      return Iterables.filter(call.getOperandList(), SqlNode.class);
    }
    return node instanceof SqlNodeList list ? list : List.of();
  }
}
