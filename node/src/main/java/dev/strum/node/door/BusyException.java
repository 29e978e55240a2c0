package dev.strum.node.door;

/** This node has no room for a request just now. It may have later, and so may another. */
public final class BusyException extends RuntimeException {
  BusyException(String message) {
    super(message);
  }
}
