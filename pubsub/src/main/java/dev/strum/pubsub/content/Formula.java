package dev.strum.pubsub.content;

import dev.strum.columns.Batch;
import dev.strum.columns.Type;
import dev.strum.columns.UserException;
import dev.strum.columns.Values;
import dev.strum.columns.expression.Evaluator;
import dev.strum.columns.expression.Expression;
import dev.strum.columns.expression.Expressions;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * An operand that the kernels of SQL work out from fields. Where they fail, as when a cast does, it
 * is NULL: one event's bad value is no reason to end a subscription.
 */
final class Formula implements Operand {
  /**
   * Kernels remember texts and their results, by the megabyte, and a node may have thousands of
   * formulas. So an evaluator is made afresh once it has seen this many characters, and some more
   * for each of the formula's own, which take time to compile.
   */
  private static final int CHARACTERS_OF_EVALUATOR = 4_096;

  private static final int CHARACTERS_FOR_EACH_OWN = 32;

  /** What an event counts for beside its texts. */
  private static final int CHARACTERS_OF_EVENT = 32;

  private final List<Field> fields;
  private final Expression expression;
  private final List<Type> types;
  private final String label;
  private @Nullable Evaluator evaluator;
  private long charactersLeft;

  /** Takes a DOUBLE, STRING or BOOLEAN expression whose references number the fields. */
  Formula(List<Field> fields, Expression expression) {
    this.fields = List.copyOf(fields);
    this.expression = expression;
    types = fields.stream().map(field -> field.kind().type()).toList();
    label = "=" + expression.describe(fields.stream().map(Field::label).toList());
  }

  List<Field> fields() {
    return fields;
  }

  Expression expression() {
    return expression;
  }

  @Override
  public @Nullable Object value(Fields event) {
    List<@Nullable Object> row = new ArrayList<>();
    long characters = CHARACTERS_OF_EVENT;
    for (Field field : fields) {
      Object argument = field.value(event);
      row.add(argument);
      characters += argument instanceof String text ? text.length() : 0;
    }
    Object value = evaluate(Values.toBatch(types, List.of(row)), characters);
    return value == null ? null : Keys.canonical(value);
  }

  private synchronized @Nullable Object evaluate(Batch row, long characters) {
    try {
      if (evaluator == null) {
        evaluator = Expressions.evaluator(expression);
        charactersLeft = CHARACTERS_OF_EVALUATOR + (long) CHARACTERS_FOR_EACH_OWN * label.length();
      }
      return Values.get(evaluator.evaluate(row), expression.type(), 0);
    } catch (UserException noValue) {
      return null;
    } finally {
      charactersLeft -= characters;
      if (charactersLeft < 0) {
        evaluator = null;
      }
    }
  }

  @Override
  public String label() {
    return label;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Formula that
        && fields.equals(that.fields)
        && expression.equals(that.expression);
  }

  @Override
  public int hashCode() {
    return label.hashCode();
  }

  @Override
  public String toString() {
    return label;
  }
}
