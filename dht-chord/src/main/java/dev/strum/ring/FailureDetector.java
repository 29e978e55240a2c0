package dev.strum.ring;

/**
 * Watches nodes, at a cost that depends only on how many are watched. It gives up on one after two
 * seconds of silence, and may be wrong. Use it on the host's thread.
 */
public interface FailureDetector {
  /**
   * Runs the watcher whenever the node falls silent or starts afresh. One that nobody watched
   * before is taken to be alive at first.
   */
  void watch(Peer peer, Runnable watcher);

  void unwatch(Peer peer, Runnable watcher);

  /** Whether this very start of the node is, as far as is known. */
  boolean isAlive(Peer peer);
}
