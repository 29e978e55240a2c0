package dev.strum.engine.sql.expression;

import dev.strum.columns.Schema.Field;
import dev.strum.columns.expression.Expression;
import dev.strum.engine.plan.Frame;
import dev.strum.engine.plan.OverCall;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Logic;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import java.util.EnumSet;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;
import org.apache.calcite.sql.SqlSelectKeyword;

/** A call of a function, and what follows it: FILTER, and IGNORE NULLS or RESPECT NULLS. */
public record Modified(
    SqlCall written, SqlCall call, Optional<SqlNode> filter, Optional<SqlCall> nulls) {
  public static Modified of(SqlCall written) {
    if (!isModifier(written) || !(written.operand(0) instanceof SqlCall operand)) {
      return new Modified(written, written, Optional.empty(), Optional.empty());
    }
    Modified inner = of(operand);
    return written.getKind() == SqlKind.FILTER
        ? new Modified(written, inner.call, Optional.of(written.operand(1)), inner.nulls)
        : new Modified(written, inner.call, inner.filter, Optional.of(written));
  }

  static boolean isModifier(SqlCall call) {
    return call.isA(EnumSet.of(SqlKind.FILTER, SqlKind.IGNORE_NULLS, SqlKind.RESPECT_NULLS));
  }

  /** The first or last value of a frame, as {@code Overs.add} takes it. */
  public static Function<ToIntFunction<Expression>, OverCall> value(
      String name, Expression value, boolean last, boolean skipsNulls, Frame frame) {
    return number ->
        new OverCall.Value(
            number.applyAsInt(value), last, skipsNulls, frame, new Field(name, value.type()));
  }

  public String name() {
    return Functions.name(call);
  }

  /**
   * This call of FIRST_VALUE or LAST_VALUE. As in Flink, they pass over NULLs unless told not to.
   */
  public Function<ToIntFunction<Expression>, OverCall> value(ExpressionBinder binder, Frame frame) {
    Arguments given = binder.arguments(call);
    given.checkCount(1, 1);
    if (!skipsNulls(true)) {
      refuseFilter();
    }
    return value(
        name(),
        filtered(given.get(0), binder),
        name().equals("LAST_VALUE"),
        skipsNulls(true),
        frame);
  }

  public boolean isDistinct() {
    SqlLiteral quantifier = call.getFunctionQuantifier();
    return quantifier != null && quantifier.getValue() == SqlSelectKeyword.DISTINCT;
  }

  public boolean skipsNulls(boolean byDefault) {
    return nulls.map(words -> words.getKind() == SqlKind.IGNORE_NULLS).orElse(byDefault);
  }

  /** A value that is NULL in the rows that the filter leaves out. */
  public Expression filtered(Expression value, ExpressionBinder binder) {
    return filter.map(condition -> Logic.onlyIf(binder.condition(condition), value)).orElse(value);
  }

  /** This call, which must say nothing of NULLs. */
  public Modified plain() {
    if (nulls.isPresent()) {
      throw Refusal.invalid(written, name() + " takes neither IGNORE NULLS nor RESPECT NULLS");
    }
    return this;
  }

  public void refuseFilter() {
    if (filter.isPresent()) {
      throw Refusal.invalid(filter.get(), name() + " takes no FILTER here");
    }
  }
}
