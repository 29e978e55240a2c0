package dev.strum.log;

/** The log was dropped, or never made. */
public final class NoSuchLogException extends RuntimeException {
  public NoSuchLogException(LogId log) {
    super("there is no log " + log);
  }
}
