package dev.strum.node.door;

/** A subscriber was too slow to keep its place, or a change of a subscription lost to another. */
public final class DisplacedException extends RuntimeException {
  public DisplacedException(String message) {
    super(message);
  }
}
