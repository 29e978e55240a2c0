package dev.strum.engine.stream;

/** Rows were refused for want of room. They may be sent again once there is some. */
public final class DiskFullException extends RuntimeException {
  public DiskFullException(String message) {
    super(message);
  }
}
