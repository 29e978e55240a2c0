package dev.strum.ring.catalog;

import com.google.protobuf.ByteString;
import dev.strum.ring.NodeId;

/** Hears of a namespace. Calls come one at a time, on any thread, and must not block. */
public interface Watcher {
  void changed(Change change);

  /**
   * The watch has ended, because changes that it has yet to report are forgotten, or because this
   * watcher threw. List the namespace again, and watch from there.
   */
  void expired();

  /** A multicast. */
  default void received(NodeId sender, ByteString message) {}
}
