package dev.strum.ring.catalog;

import java.util.List;

/** A namespace's entries in order of name, and the place from which to watch for what follows. */
public record Listing(List<Entry> entries, Cursor cursor) {}
