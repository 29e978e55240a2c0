package dev.strum.ring.catalog;

/**
 * What came of a conditional write.
 *
 * @param revision the key's revision just afterwards, applied or not, or {@link Catalog#ABSENT}
 */
public record Outcome(boolean applied, long revision) {}
