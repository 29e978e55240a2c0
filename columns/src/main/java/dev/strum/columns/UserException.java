package dev.strum.columns;

/**
 * A fault in the user's SQL, data or flags. Its message names the place and the cause, and is shown
 * without a stack trace. Every other exception is a fault of Strum or of its surroundings.
 */
public final class UserException extends RuntimeException {
  /** What went wrong, for programs that react to errors. */
  public enum Category {
    SYNTAX,
    UNKNOWN_NAME,
    INVALID_QUERY,
    UNSUPPORTED,
    BAD_OPTION,
    BAD_FILE,
    BAD_ROW,
    BAD_VALUE,
    OVERFLOW,
    LIMIT_EXCEEDED,
    /** The token is missing, wrong, expired or revoked. */
    UNAUTHENTICATED,
    /** The token is good, and lacks a grant. */
    FORBIDDEN
  }

  private final Category category;

  public UserException(Category category, String message) {
    super(message);
    this.category = category;
  }

  public Category category() {
    return category;
  }
}
