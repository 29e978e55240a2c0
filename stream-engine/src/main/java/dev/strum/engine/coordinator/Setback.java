package dev.strum.engine.coordinator;

import com.google.common.base.Throwables;

/** Ends an epoch through no fault of the query, so that the next can begin at once. */
final class Setback extends RuntimeException {
  Setback(String message) {
    super(message);
  }

  static boolean isCauseOf(Throwable failure) {
    return Throwables.getRootCause(failure) instanceof Setback;
  }
}
