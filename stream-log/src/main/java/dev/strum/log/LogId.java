package dev.strum.log;

import static com.google.common.base.Preconditions.checkArgument;

import dev.strum.ring.NodeId;

/**
 * A log's name, which is never used again once the log is dropped.
 *
 * @param kind says which steward serves it, and has no slash
 */
public record LogId(String kind, String name) {
  public LogId {
    checkArgument(kind.indexOf('/') < 0, "a log's kind has a slash: %s", kind);
  }

  /** Undoes {@link #toString}. */
  public static LogId parse(String text) {
    int slash = text.indexOf('/');
    return new LogId(text.substring(0, slash), text.substring(slash + 1));
  }

  /** The log's copies are on the nodes that follow this. It must never change. */
  public NodeId position() {
    return NodeId.ofName(toString());
  }

  @Override
  public String toString() {
    return kind + "/" + name;
  }
}
