package dev.strum.node.limits;

/** What a node said when it turned a client down, with the status or code first. */
final class Refused extends Exception {
  Refused(String message) {
    super(message);
  }
}
