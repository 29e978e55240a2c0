package dev.strum.ring.catalog;

import java.util.Optional;

/**
 * A write to a key.
 *
 * @param entry empty if the key was deleted
 * @param cursor where a new watch would carry on from, just after this change
 */
public record Change(Key key, long revision, Optional<Entry> entry, Cursor cursor) {}
