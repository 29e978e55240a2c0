package dev.strum.ring.catalog.arc;

import dev.strum.proto.ArcEntry;
import dev.strum.proto.ArcFilter;
import dev.strum.ring.NodeId;
import dev.strum.ring.Span;

/** What an {@link ArcFilter} means, to an arc and to its clients alike. */
public final class Filters {
  private Filters() {}

  public static boolean admits(ArcFilter filter, ArcEntry entry) {
    for (int index = 0; index < filter.getPositionsCount(); index++) {
      if (filter.getPositions(index) == entry.getPosition()) {
        return true;
      }
    }
    return (filter.getMarked() && entry.getMarked())
        || new Span(new NodeId(filter.getFirst()), filter.getLength())
            .contains(new NodeId(entry.getPosition()));
  }

  /** Has a filter admit all that another does, and perhaps more. */
  public static void widen(ArcFilter.Builder filter, ArcFilter other) {
    other.getPositionsList().forEach(filter::addPositions);
    filter.setMarked(filter.getMarked() || other.getMarked());
    if (other.getLength() == 0) {
      return;
    }
    boolean hasOtherSpan =
        filter.getLength() != 0
            && (filter.getFirst() != other.getFirst() || filter.getLength() != other.getLength());
    filter
        .setFirst(other.getFirst())
        .setLength(hasOtherSpan ? Span.WHOLE.length() : other.getLength());
  }
}
