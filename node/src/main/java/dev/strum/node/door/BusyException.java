package dev.strum.node.door;

/** This node cannot serve a request just now. It may later, and so may another. */
public final class BusyException extends RuntimeException {
  public BusyException(String message) {
    super(message);
  }
}
