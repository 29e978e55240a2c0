package dev.strum.engine.sql.expression;

import com.google.common.math.LongMath;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.ScalarFunction;
import dev.strum.engine.sql.function.Functions;
import dev.strum.engine.sql.function.Span;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.Refusal;
import dev.strum.engine.sql.value.Arguments;
import dev.strum.engine.sql.value.Literals;
import java.math.BigDecimal;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIntervalLiteral;
import org.apache.calcite.sql.SqlIntervalQualifier;
import org.apache.calcite.sql.SqlKind;
import org.apache.calcite.sql.SqlNode;

/** Binds INTERVALs, the arithmetic on them, and the operators where they meet times. */
public final class SpanBinder {
  /** The unit in which a difference of two times is a span. */
  public static final Expression MICROSECOND = Literals.text("MICROSECOND");

  private static final List<String> FIELDS =
      List.of("YEAR", "MONTH", "DAY", "HOUR", "MINUTE", "SECOND");

  private final ExpressionBinder binder;

  SpanBinder(ExpressionBinder binder) {
    this.binder = binder;
  }

  /** Whether an expression is an INTERVAL, which its form alone decides. */
  public static boolean isSpan(SqlNode node) {
    return isSpan(node, 0);
  }

  private static boolean isSpan(SqlNode node, int depth) {
    if (depth > Limits.MAX_DEPTH) {
      throw Limits.tooDeep(node.getParserPosition(), Limits.MAX_DEPTH);
    }
    if (!(node instanceof SqlCall call)) {
      return node instanceof SqlIntervalLiteral;
    }
    return switch (call.getKind()) {
      case INTERVAL -> true;
      case MINUS_PREFIX, PLUS_PREFIX, DIVIDE -> isSpan(call.operand(0), depth + 1);
      case TIMES -> isSpan(call.operand(1), depth + 1) || isSpan(call.operand(0), depth + 1);
      case PLUS, MINUS -> isSpan(call.operand(1), depth + 1) && isSpan(call.operand(0), depth + 1);
      default -> false;
    };
  }

  /** The length of an INTERVAL that reads no column, which a refusal calls {@code subject}. */
  public static long fixedMicros(SqlNode node, String subject) {
    Refusal notFixed =
        Refusal.invalid(node, subject + " must be a fixed interval, such as INTERVAL '5' MINUTE");
    if (!isSpan(node)) {
      throw notFixed;
    }
    Span span =
        new SpanBinder(
                new ExpressionBinder(
                    column -> {
                      throw notFixed;
                    }))
            .bind(node);
    if (span.isMonths()) {
      throw Refusal.invalid(node, subject + " cannot be in months or years, whose lengths vary")
          .advise("Give it in days");
    }
    if (!(Literals.evaluate(span.amount(), node).value() instanceof Long micros)) {
      throw notFixed;
    }
    return micros;
  }

  /** As {@link #fixedMicros}, for one that must be more than zero. */
  public static long positiveMicros(SqlNode node, String subject) {
    long micros = fixedMicros(node, subject);
    if (micros <= 0) {
      throw Refusal.invalid(node, subject + " must be more than zero");
    }
    return micros;
  }

  /** The value of an expression for which {@link #isSpan} holds. */
  Span bind(SqlNode node) {
    if (!(node instanceof SqlCall call)) {
      return literal((SqlIntervalLiteral) node);
    }
    SqlNode first = call.operand(0);
    return switch (call.getKind()) {
      case INTERVAL ->
          Span.of(call.<SqlIntervalQualifier>operand(1).getStartUnit().name())
              .times(binder.bind(first), call);
      case MINUS_PREFIX -> bind(first).negated(call);
      case PLUS -> bind(first).plus(bind(call.operand(1)), call);
      case MINUS -> bind(first).plus(bind(call.operand(1)).negated(call), call);
      case DIVIDE -> bind(first).scaled(ScalarFunction.DIVIDE, binder.bind(call.operand(1)), call);
      case TIMES ->
          isSpan(first)
              ? bind(first).times(binder.bind(call.operand(1)), call)
              : bind(call.operand(1)).times(binder.bind(first), call);
      default -> bind(first);
    };
  }

  /** A time plus or minus a span, or a span plus a time. */
  Expression shift(SqlCall call) {
    boolean spanIsFirst = call.getKind() == SqlKind.PLUS && isSpan(call.operand(0));
    SqlNode time = call.operand(spanIsFirst ? 1 : 0);
    Arguments moved = new Arguments("an INTERVAL", call, List.of(time), List.of(binder.bind(time)));
    Span span = bind(call.operand(spanIsFirst ? 0 : 1));
    return (call.getKind() == SqlKind.MINUS ? span.negated(call) : span).addTo(moved.time(0), call);
  }

  /** The amounts of a comparison's operands, each an INTERVAL or one time minus another. */
  Arguments comparable(SqlCall comparison) {
    List<SqlNode> nodes = comparison.getOperandList();
    List<Span> spans =
        nodes.stream().map(node -> isSpan(node) ? bind(node) : difference(node)).toList();
    spans.forEach(span -> span.checkSameUnits(spans.get(0), comparison));
    return new Arguments(
        Functions.name(comparison), comparison, nodes, spans.stream().map(Span::amount).toList());
  }

  private Span difference(SqlNode node) {
    if (!(node instanceof SqlCall call
        && call.getKind() == SqlKind.MINUS
        && call.operandCount() == 2)) {
      throw Refusal.invalid(
          node, "an INTERVAL compares only with another, or with one time minus another");
    }
    Arguments times = binder.arguments(call);
    return new Span(
        Expression.call(
            ScalarFunction.TIMESTAMP_DIFF,
            Type.BIGINT,
            MICROSECOND,
            times.timestamp(1),
            times.timestamp(0)),
        false,
        1);
  }

  /** Calcite's own reading holds the first field to two digits and a second to milliseconds. */
  private static Span literal(SqlIntervalLiteral literal) {
    SqlIntervalLiteral.IntervalValue value =
        literal.getValueAs(SqlIntervalLiteral.IntervalValue.class);
    List<String> units = units(value.getIntervalQualifier());
    String text = value.getIntervalLiteral().strip();
    if (!text.matches(
        "[-+]?(\\d{1,30}[- :]){"
            + (units.size() - 1)
            + "}(\\d{1,30}(\\.\\d{0,30})?|\\.\\d{1,30})")) {
      throw Refusal.invalid(
              literal, "'" + text + "' is not an amount of " + String.join(", ", units))
          .advise(
              "An interval is written as INTERVAL '90' SECOND, or as INTERVAL '1:30' MINUTE TO SECOND");
    }
    String[] fields = text.replaceFirst("^[-+]", "").split("[- :]", -1);
    BigDecimal total = BigDecimal.ZERO;
    for (int i = 0; i < fields.length; i++) {
      BigDecimal part =
          new BigDecimal(fields[i]).multiply(BigDecimal.valueOf(Span.of(units.get(i)).grain()));
      if (i > 0 && part.compareTo(BigDecimal.valueOf(Span.of(units.get(i - 1)).grain())) >= 0) {
        throw Refusal.invalid(literal, "the " + units.get(i) + " of this interval is out of range");
      }
      total = total.add(part);
    }
    Span unit = Span.of(units.get(units.size() - 1));
    if (total.compareTo(BigDecimal.valueOf(Span.MAX_MICROS)) > 0) {
      throw Span.tooLong(literal);
    }
    if (total.stripTrailingZeros().scale() > 0) {
      throw Refusal.invalid(
          literal,
          "an INTERVAL is a whole number of " + (unit.isMonths() ? "months" : "microseconds"));
    }
    long length = total.longValueExact();
    int sign = text.startsWith("-") ? -value.getSign() : value.getSign();
    return new Span(
        Literals.bigint(sign * length), unit.isMonths(), LongMath.gcd(length, unit.grain()));
  }

  private static List<String> units(SqlIntervalQualifier qualifier) {
    String first = qualifier.getStartUnit().name();
    return qualifier.isSingleDatetimeField()
        ? List.of(first)
        : FIELDS.subList(FIELDS.indexOf(first), FIELDS.indexOf(qualifier.getEndUnit().name()) + 1);
  }
}
