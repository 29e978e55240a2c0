package dev.strum.client;

/** The ring could not be reached, or could not do what was asked. The caller is not at fault. */
public sealed class StrumException extends RuntimeException {
  /** A subscriber has lost its place, by being too slow or to another reader. */
  static final class Displaced extends StrumException {
    Displaced(String message) {
      super(message);
    }
  }

  public StrumException(String message) {
    super(message);
  }
}
