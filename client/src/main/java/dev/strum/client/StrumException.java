package dev.strum.client;

/** The ring could not be reached, or could not do what was asked. The caller is not at fault. */
public final class StrumException extends RuntimeException {
  public StrumException(String message) {
    super(message);
  }
}
