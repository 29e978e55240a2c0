package dev.strum.ring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.Hashing;
import java.util.HexFormat;

/**
 * A position on the ring of 2<sup>64</sup>: a node's identity, or the place that a name hashes to.
 * All arithmetic that wraps around is here.
 */
public record NodeId(long bits) implements Comparable<NodeId> {
  public static final int BITS = Long.SIZE;

  /** Where a name lives. Stored data depends on this, so it must never change. */
  public static NodeId ofName(String name) {
    return new NodeId(Hashing.sha256().hashString(name, UTF_8).asLong());
  }

  /** The position so many steps clockwise, read as unsigned. */
  public NodeId plus(long steps) {
    return new NodeId(bits + steps);
  }

  /** The steps clockwise from here to there, as an unsigned number. */
  public long distanceTo(NodeId other) {
    return other.bits - bits;
  }

  /** Whether this is strictly between the two, going clockwise. Equal ends enclose all the rest. */
  public boolean isBetween(NodeId from, NodeId to) {
    return Long.compareUnsigned(from.distanceTo(this) - 1, from.distanceTo(to) - 1) < 0;
  }

  /** Whether this is after {@code from} and up to {@code to}. Equal ends enclose the whole ring. */
  public boolean isWithin(NodeId from, NodeId to) {
    return equals(to) || isBetween(from, to);
  }

  /** Orders clockwise from 0. */
  @Override
  public int compareTo(NodeId other) {
    return Long.compareUnsigned(bits, other.bits);
  }

  @Override
  public String toString() {
    return HexFormat.of().toHexDigits(bits);
  }
}
