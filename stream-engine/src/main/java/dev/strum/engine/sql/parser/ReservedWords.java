package dev.strum.engine.sql.parser;

import java.util.Set;
import org.apache.calcite.sql.parser.impl.Token;

/**
 * Finds the words that Calcite reserves and that are names here. Sensor data is full of columns
 * such as {@code power}, {@code time} and {@code hour}, and the words beside one tell what is
 * meant.
 */
final class ReservedWords {
  private static final Set<String> ALWAYS =
      words(
          """
          CLOSE CONDITION CORR CYCLE DATETIME FRIDAY MATCHES MEASURE METHOD MODULE MONDAY OPEN
          ORDINAL PARAMETER PERCENT REGR_AVGX REGR_AVGY REGR_INTERCEPT REGR_R2 REGR_SLOPE REGR_SXY
          RESULT SAFE_CAST SAFE_OFFSET SAFE_ORDINAL SATURDAY START SUNDAY THURSDAY
          TUESDAY UNSIGNED USER UUID VALUE VARIANT WEDNESDAY""");

  private static final Set<String> FUNCTIONS =
      words(
          """
          ABS AVG CEILING COUNT EXP FLOOR LAG LEAD LOWER MAX MIN MOD PERIOD POSITION POWER RANK SUM
          SYSTEM UPPER""");

  private static final Set<String> TYPES = words("DATE TIME TIMESTAMP");
  private static final Set<String> TIME_ZONE_WORDS = words("WITH WITHOUT LOCAL");
  private static final Set<String> AFTER_A_VALUE =
      words("YEAR MONTH DAY HOUR MINUTE SECOND RANGE ROWS");
  private static final Set<String> BEFORE_A_NAME =
      words(
          """
          ( [ , . + - * / % = <> != < <= > >= || AND AS BETWEEN BY CASE DISTINCT ELSE FOR FROM HAVING
          NOT ON OR SELECT THEN WHEN WHERE""");

  private ReservedWords() {}

  /** Whether the token that follows {@code before} is such a name. */
  static boolean isNameAfter(Token before) {
    String previous = Tokens.upperCase(before);
    String word = Tokens.upperCase(before.next);
    String next = Tokens.upperCase(before.next.next);
    if (TYPES.contains(word)) {
      // A bare type is read as a name too, which DataTypes knows.
      return !next.equals("(")
          && !next.startsWith("'")
          && !TIME_ZONE_WORDS.contains(previous)
          && !TIME_ZONE_WORDS.contains(next);
    }
    return ALWAYS.contains(word)
        || (FUNCTIONS.contains(word) && !next.equals("("))
        || (AFTER_A_VALUE.contains(word) && precedesName(before))
        || (word.equals("CURRENT") && !next.equals("ROW"))
        || (word.equals("ASOF") && !next.equals("JOIN"));
  }

  /** Whether a value, and so perhaps a name, starts after this token. */
  static boolean precedesName(Token token) {
    return token.image.isEmpty() || BEFORE_A_NAME.contains(Tokens.upperCase(token));
  }

  private static Set<String> words(String text) {
    return Set.of(text.split("\\s+", -1));
  }
}
