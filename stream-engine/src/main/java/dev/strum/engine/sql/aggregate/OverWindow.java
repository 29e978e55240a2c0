package dev.strum.engine.sql.aggregate;

import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.expression.SpanBinder;
import dev.strum.engine.sql.function.Span;
import dev.strum.engine.sql.sequence.Overs;
import dev.strum.engine.sql.sequence.Sequences;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Conversions;
import java.util.List;
import java.util.Objects;
import java.util.stream.Stream;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlNodeList;
import org.apache.calcite.sql.SqlWindow;

/** What follows OVER, with the parts that it takes from a named window filled in. */
public record OverWindow(SqlNodeList partition, SqlNodeList order, SqlWindow framing) {
  /** Takes the windows that the WINDOW clause names. */
  static OverWindow of(SqlNode node, List<SqlWindow> named) {
    if (node instanceof SqlIdentifier name) {
      List<String> names = named.stream().map(each -> nameOf(each).getSimple()).toList();
      int index = NameLists.resolve(name, "window", names);
      return of(named.get(index), named.subList(0, index));
    }
    SqlWindow window = (SqlWindow) node;
    if (!SqlWindow.isExcludeNoOthers(window.getExclude())) {
      throw Refusal.unsupported(window, "EXCLUDE in a frame");
    }
    if (window.getRefName() == null) {
      return new OverWindow(window.getPartitionList(), window.getOrderList(), window);
    }
    OverWindow base = of(window.getRefName(), named);
    if (!window.getPartitionList().isEmpty()
        || (!window.getOrderList().isEmpty() && !base.order.isEmpty())
        || (hasFrame(window) && hasFrame(base.framing))) {
      throw Refusal.invalid(
          window,
          "a window that names another may add only an ORDER BY or a frame that the other lacks");
    }
    return new OverWindow(
        base.partition,
        base.order.isEmpty() ? window.getOrderList() : base.order,
        hasFrame(window) ? window : base.framing);
  }

  static SqlIdentifier nameOf(SqlWindow named) {
    return Objects.requireNonNull(named.getDeclName());
  }

  Overs.Spec spec(List<Expression> parameters, ExpressionBinder binder) {
    return new Overs.Spec(
        Stream.concat(parameters.stream(), binder.bindAll(partition).stream()).toList(),
        order.stream().map(key -> Sequences.Key.bind(key, binder)).toList());
  }

  /** Without a frame, a row sees those up to its last peer. */
  Frame frame(List<Sequences.Key> keys) {
    if (!hasFrame(framing)) {
      return keys.isEmpty() ? Frame.ALL : new Frame(true, Frame.UNBOUNDED_PRECEDING, 0);
    }
    SqlNode upper = framing.getUpperBound();
    long from = bound(Objects.requireNonNull(framing.getLowerBound()), keys);
    long to = upper == null ? 0 : bound(upper, keys);
    if (from > to || from == Frame.UNBOUNDED_FOLLOWING || to == Frame.UNBOUNDED_PRECEDING) {
      throw Refusal.invalid(framing, "this frame ends before it begins");
    }
    return new Frame(!framing.isRows(), from, to);
  }

  /** A constant that counts rows, or steps of an integer. */
  public static long count(SqlNode node, String what) {
    if (!SpanBinder.isSpan(node)
        && ExpressionBinder.constant(node, what) instanceof Long count
        && count >= 0
        && Span.isInRange(count)) {
      return count;
    }
    throw Refusal.invalid(node, what + " must be a whole number that is not negative");
  }

  static long positiveCount(SqlNode node, String what) {
    long count = count(node, what);
    if (count == 0) {
      throw Refusal.invalid(node, what + " must be 1 or more");
    }
    return count;
  }

  private static boolean hasFrame(SqlWindow window) {
    return window.getLowerBound() != null;
  }

  private long bound(SqlNode node, List<Sequences.Key> keys) {
    if (node instanceof SqlCall offset) {
      long distance = distance(offset.operand(0), keys);
      return offset.getKind() == SqlKind.PRECEDING ? -distance : distance;
    }
    if (SqlWindow.isCurrentRow(node)) {
      return 0;
    }
    return SqlWindow.isUnboundedPreceding(node)
        ? Frame.UNBOUNDED_PRECEDING
        : Frame.UNBOUNDED_FOLLOWING;
  }

  private long distance(SqlNode amount, List<Sequences.Key> keys) {
    if (framing.isRows()) {
      return count(amount, "the bound of ROWS");
    }
    if (keys.size() != 1) {
      throw Refusal.invalid(
          amount, "a RANGE with a distance needs an ORDER BY of exactly one column");
    }
    Type type = keys.get(0).value().type();
    if (type.isInteger()) {
      return count(amount, "the bound of a RANGE of integers");
    }
    if (!Conversions.isTime(type)) {
      throw Refusal.unsupported(amount, "a RANGE with a distance in " + type);
    }
    long micros = SpanBinder.fixedMicros(amount, "the bound of a RANGE of times");
    long unit = type.equals(Type.DATE) ? Span.of("DAY").grain() : 1;
    if (micros < 0 || micros % unit != 0) {
      throw Refusal.invalid(
          amount,
          micros < 0
              ? "the bound of a RANGE cannot be negative"
              : "a RANGE of dates is in whole days");
    }
    return micros / unit;
  }
}
