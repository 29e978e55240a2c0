package dev.strum.engine.stream;

/**
 * A place in a partition. It means the same on every node, and for ever.
 *
 * @param offset that of the next record to read
 * @param watermark the watermark that the reader had reached
 */
public record Position(long offset, long watermark) {}
