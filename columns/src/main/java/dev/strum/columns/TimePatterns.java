package dev.strum.columns;

import static com.google.common.base.Preconditions.checkArgument;

import java.time.format.DateTimeFormatterBuilder;
import java.util.regex.Pattern;

/** Users' patterns for times, in the letters of {@link java.time.format.DateTimeFormatter}. */
public final class TimePatterns {
  /** The JDK takes these, and then fails to print by them. */
  private static final Pattern LONG_YEAR = Pattern.compile("([yuY])\\1{10}");

  private TimePatterns() {}

  /** Throws an {@link IllegalArgumentException} that says why, if the pattern cannot be used. */
  public static DateTimeFormatterBuilder append(DateTimeFormatterBuilder builder, String pattern) {
    checkArgument(!LONG_YEAR.matcher(lettersOf(pattern)).find(), "a year has ten letters at most");
    try {
      return builder.appendPattern(pattern);
    } catch (ClassCastException faultOfTheJdk) {
      throw new IllegalArgumentException(
          "a number that is padded with p needs a sign between it and the next", faultOfTheJdk);
    }
  }

  /** The pattern with one quote in place of each quoted text. */
  public static String lettersOf(String pattern) {
    return pattern.replaceAll("'[^']*'", "'");
  }
}
