package dev.strum.ring.catalog;

import static com.google.common.base.Preconditions.checkArgument;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A place in the catalog's history: a revision for each arc. It is good on any node. */
public record Cursor(List<Long> revisions) {
  /** Before the first write. */
  public static final Cursor BEGINNING = new Cursor(Collections.nCopies(Arcs.COUNT, 0L));

  public Cursor {
    checkArgument(
        revisions.size() == Arcs.COUNT, "a cursor has %s revisions: %s", Arcs.COUNT, revisions);
    revisions = List.copyOf(revisions);
  }

  long revision(int arc) {
    return revisions.get(arc);
  }

  Cursor advance(int arc, long revision) {
    if (revision <= revision(arc)) {
      return this;
    }
    List<Long> advanced = new ArrayList<>(revisions);
    advanced.set(arc, revision);
    return new Cursor(advanced);
  }
}
