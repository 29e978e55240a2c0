package dev.strum.engine.sql.match;

import dev.strum.engine.plan.RowPattern;
import dev.strum.engine.sql.expression.ExpressionBinder;
import dev.strum.engine.sql.syntax.Limits;
import dev.strum.engine.sql.syntax.NameLists;
import dev.strum.engine.sql.syntax.Refusal;
import java.util.ArrayList;
import java.util.List;
import org.apache.calcite.sql.SqlCall;
import org.apache.calcite.sql.SqlIdentifier;
import org.apache.calcite.sql.SqlLiteral;
import org.apache.calcite.sql.SqlNode;

/** Binds the PATTERN of a MATCH_RECOGNIZE, and numbers its variables as they first appear. */
final class PatternBinder {
  /** With each repetition of a group, and each row that a reluctant one may take, written out. */
  private static final int MAX_PARTS = 10_000;

  final List<String> variables = new ArrayList<>();
  final RowPattern pattern;

  PatternBinder(SqlNode node) {
    pattern = bind(node);
    if (canBeEmpty(pattern)) {
      throw Refusal.invalid(node, "this PATTERN could match no rows at all")
          .advise("Give it a part that must be there");
    }
  }

  /** Whether a match may be known as one only once a row that is not its own has come. */
  static boolean endsOpen(RowPattern pattern) {
    if (pattern instanceof RowPattern.Concatenation concatenation) {
      return endsOpen(concatenation.parts().get(concatenation.parts().size() - 1));
    }
    if (pattern instanceof RowPattern.Repetition repetition) {
      return repetition.least() < repetition.most() || endsOpen(repetition.body());
    }
    return pattern instanceof RowPattern.Alternation;
  }

  private RowPattern bind(SqlNode node) {
    RowPattern bound =
        switch (node.getKind()) {
          case IDENTIFIER -> variable(((SqlIdentifier) node).getSimple());
          case PATTERN_CONCAT -> new RowPattern.Concatenation(operands(node));
          case PATTERN_ALTER -> new RowPattern.Alternation(operands(node));
          case PATTERN_QUANTIFIER -> repetition((SqlCall) node);
          case PATTERN_PERMUTE -> throw Refusal.unsupported(node, "PERMUTE");
          default -> throw Refusal.unsupported(node, "leaving rows out of a PATTERN");
        };
    if (parts(bound) > MAX_PARTS) {
      throw Limits.exceeded(
          node.getParserPosition(),
          "written out, this PATTERN has more than " + MAX_PARTS + " parts");
    }
    return bound;
  }

  private List<RowPattern> operands(SqlNode node) {
    return ExpressionBinder.chain(node, node.getKind()).stream().map(this::bind).toList();
  }

  private RowPattern variable(String name) {
    if (NameLists.indexOf(name, variables) < 0) {
      variables.add(name);
    }
    return new RowPattern.One(NameLists.indexOf(name, variables));
  }

  /** Calcite writes a bound that was left out as -1. */
  private RowPattern repetition(SqlCall call) {
    RowPattern body = bind(call.operand(0));
    int least = Math.max(count(call.operand(1)), 0);
    int most = count(call.operand(2)) < 0 ? RowPattern.Repetition.ENDLESS : count(call.operand(2));
    if (most < Math.max(least, 1)) {
      throw Refusal.invalid(
          call, "the upper bound of a quantifier must be at least 1, and at least its lower bound");
    }
    if (most == RowPattern.Repetition.ENDLESS && canBeEmpty(body)) {
      throw Refusal.invalid(call, "what is repeated without end must take at least one row");
    }
    return new RowPattern.Repetition(body, least, most, call.<SqlLiteral>operand(3).booleanValue());
  }

  private static int count(SqlNode node) {
    if (ExpressionBinder.constant(node, "a quantifier") instanceof Long count
        && count < RowPattern.Repetition.ENDLESS) {
      return count.intValue();
    }
    throw Refusal.invalid(
        node, "a quantifier takes a whole number below " + RowPattern.Repetition.ENDLESS);
  }

  private static boolean canBeEmpty(RowPattern pattern) {
    if (pattern instanceof RowPattern.Concatenation concatenation) {
      return concatenation.parts().stream().allMatch(PatternBinder::canBeEmpty);
    }
    if (pattern instanceof RowPattern.Alternation alternation) {
      return alternation.choices().stream().anyMatch(PatternBinder::canBeEmpty);
    }
    return pattern instanceof RowPattern.Repetition repetition
        && (repetition.least() == 0 || canBeEmpty(repetition.body()));
  }

  private static long parts(RowPattern pattern) {
    if (pattern instanceof RowPattern.Concatenation concatenation) {
      return concatenation.parts().stream().mapToLong(PatternBinder::parts).sum();
    }
    if (pattern instanceof RowPattern.Alternation alternation) {
      return alternation.choices().stream().mapToLong(PatternBinder::parts).sum();
    }
    if (!(pattern instanceof RowPattern.Repetition repetition) || repetition.isPossessive()) {
      return 1;
    }
    long copies =
        repetition.most() == RowPattern.Repetition.ENDLESS
            ? repetition.least() + 1L
            : repetition.most();
    return copies * parts(repetition.body());
  }
}
