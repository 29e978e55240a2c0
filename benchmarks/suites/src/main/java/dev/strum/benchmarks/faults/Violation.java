package dev.strum.benchmarks.faults;

/** The ring has broken a promise. */
final class Violation extends RuntimeException {
  Violation(String message) {
    super(message);
  }

  Violation(String message, Throwable cause) {
    super(message + ": " + cause, cause);
  }
}
