package dev.strum.engine.stream.access;

import dev.strum.columns.UserException;
import dev.strum.engine.stream.DiskFullException;
import dev.strum.proto.stream.Refusal;
import dev.strum.proto.stream.Refusal.Cause;

/** What a steward refuses, and how the asker's user hears of it. */
public final class Refusals {
  private Refusals() {}

  public static Refusal of(Cause cause, String message) {
    return Refusal.newBuilder().setCause(cause).setMessage(message).build();
  }

  public static Refusal invalid(String message) {
    return of(Cause.INVALID, message);
  }

  public static Refusal gone(String stream) {
    return of(Cause.GONE, "stream %s has been dropped".formatted(stream));
  }

  public static RuntimeException toException(Refusal refusal) {
    String message = refusal.getMessage();
    return switch (refusal.getCause()) {
      case DISK_FULL -> new DiskFullException(message);
      case GONE -> new UserException(UserException.Category.UNKNOWN_NAME, message);
      case INVALID -> new UserException(UserException.Category.INVALID_QUERY, message);
      default -> new UserException(UserException.Category.UNSUPPORTED, message);
    };
  }
}
