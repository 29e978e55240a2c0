package dev.strum.client;

/** A call has broken off. It may be made again, on this node or another. */
final class NodeLost extends Exception {
  private final String address;
  private final boolean silent;

  NodeLost(String address, String cause, boolean silent) {
    super(address + " (" + cause + ")");
    this.address = address;
    this.silent = silent;
  }

  String address() {
    return address;
  }

  /** Whether the node said nothing at all, as one does that is paused or very busy. */
  boolean isSilent() {
    return silent;
  }
}
