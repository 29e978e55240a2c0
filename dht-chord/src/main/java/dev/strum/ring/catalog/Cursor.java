package dev.strum.ring.catalog;

import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/** A place in the catalog's history: a revision for each arc. It is good on any node. */
public record Cursor(List<Long> revisions) {
  public Cursor {
    revisions = List.copyOf(revisions);
  }

  /** Before the first write. */
  public static Cursor beginning(int arcCount) {
    return new Cursor(Collections.nCopies(arcCount, 0L));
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
