package dev.strum.ring.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import com.google.common.base.Utf8;
import dev.strum.ring.NodeId;

/** A name within a namespace. Each has from 1 to {@link #MAX_BYTES} bytes as UTF-8. */
public record Key(String namespace, String name) {
  public static final int MAX_BYTES = 1024;

  public Key {
    check("namespace", namespace);
    check("name", name);
  }

  /** Which of so many arcs holds it. Stored data depends on this, so it must never change. */
  public int arc(int count) {
    return Arcs.containing(NodeId.ofName(namespace + '\0' + name), count);
  }

  @Override
  public String toString() {
    return namespace + "/" + name;
  }

  static void check(String part, String text) {
    int bytes = Utf8.encodedLength(text);
    checkArgument(
        bytes >= 1 && bytes <= MAX_BYTES,
        "a catalog %s has from 1 to %s bytes, but this has %s",
        part,
        MAX_BYTES,
        bytes);
  }
}
