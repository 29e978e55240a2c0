package dev.strum.engine.query;

/** A move met a failure, and may or may not have been made. Its query goes on either way. */
public final class MoveInterruptedException extends RuntimeException {
  public MoveInterruptedException(String message) {
    super(message);
  }
}
