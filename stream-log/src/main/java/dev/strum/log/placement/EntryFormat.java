package dev.strum.log.placement;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.ring.catalog.Entry;

/** The format version of the values that this package keeps in the catalog. */
final class EntryFormat {
  static final int VERSION = 1;

  private EntryFormat() {}

  static void check(Entry entry, int version) {
    checkState(
        version <= VERSION,
        "%s in the catalog was written by a newer Strum, in format %s; upgrade this node",
        entry.key(),
        version);
  }
}
