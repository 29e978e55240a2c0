package dev.strum.pubsub.content;

import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.columns.expression.Expression;
import dev.strum.proto.Messages;
import java.util.List;

/**
 * A SQL condition on an event's {@link Fields}, as plain data. A field that is missing, or of
 * another type than its place asks for, is NULL, and an event matches if the condition is TRUE.
 * Immutable, and safe for any thread.
 */
public final class Condition {
  /** What a subscription has that asked for no condition. It reads no field. */
  public static final Condition ALWAYS = new Condition("", Term.ALWAYS);

  private static final int FORMAT = 1;

  private final String text;
  private final Term term;

  private Condition(String text, Term term) {
    this.text = text;
    this.term = term;
  }

  /**
   * A condition that has been parsed.
   *
   * @param text what the subscriber wrote
   * @param test a BOOLEAN whose references number the {@code fields}. A reference reads its field
   *     as a DOUBLE, a STRING or a BOOLEAN, or as a TINYINT that is 1 for any value at all
   * @throws UserException if a field's name, or a constant that it works out, is too long
   */
  public static Condition of(String text, List<String> fields, Expression test) {
    if (fields.stream().anyMatch(name -> name.length() > Fields.MAX_NAME_LENGTH)) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "a field's name in a condition may have " + Fields.MAX_NAME_LENGTH + " characters");
    }
    Constants.check(test);
    return new Condition(text, new Translator(fields).term(test, true));
  }

  /**
   * The condition that was encoded.
   *
   * @throws UserException if a newer Strum encoded it
   */
  public static Condition decode(ByteString bytes) {
    if (bytes.isEmpty()) {
      return ALWAYS;
    }
    var stored = Messages.parse(dev.strum.proto.content.Condition.parser(), bytes);
    if (Integer.compareUnsigned(stored.getFormat(), FORMAT) > 0) {
      throw new UserException(
          Category.UNSUPPORTED,
          "a newer Strum stored this condition in format %d: upgrade this node"
              .formatted(Integer.toUnsignedLong(stored.getFormat())));
    }
    return new Condition(stored.getText(), Codec.decode(stored.getTerm()));
  }

  /** The form to send and store, which for {@link #ALWAYS} is empty. */
  public ByteString encode() {
    return equals(ALWAYS)
        ? ByteString.EMPTY
        : dev.strum.proto.content.Condition.newBuilder()
            .setFormat(FORMAT)
            .setText(text)
            .setTerm(Codec.encode(term))
            .build()
            .toByteString();
  }

  public boolean matches(Fields event) {
    return term.holds(event);
  }

  public String text() {
    return text;
  }

  Term term() {
    return term;
  }

  @Override
  public boolean equals(Object other) {
    return other instanceof Condition that && text.equals(that.text) && term.equals(that.term);
  }

  @Override
  public int hashCode() {
    return text.hashCode();
  }

  @Override
  public String toString() {
    return text;
  }
}
