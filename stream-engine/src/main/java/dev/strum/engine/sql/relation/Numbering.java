package dev.strum.engine.sql.relation;

import java.util.List;

/** Numbers things in the order in which they first appear. */
public final class Numbering {
  private Numbering() {}

  /** Where an element is in a list, to which it is added if need be. */
  public static <T> int indexAdding(T element, List<T> list) {
    if (!list.contains(element)) {
      list.add(element);
    }
    return list.indexOf(element);
  }
}
