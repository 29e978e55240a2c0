package dev.strum.ring;

/**
 * So many positions of the ring, clockwise from the first.
 *
 * @param length unsigned. The greatest stands for the whole ring
 */
public record Span(NodeId first, long length) {
  public static final Span WHOLE = new Span(new NodeId(0), -1);

  public boolean contains(NodeId position) {
    return length == WHOLE.length || Long.compareUnsigned(first.distanceTo(position), length) < 0;
  }
}
