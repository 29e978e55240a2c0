package dev.strum.log.replication;

import java.util.OptionalDouble;

/**
 * How one node's logs fare.
 *
 * @param isFull whether it refuses new rows, which it does while some room is still free
 * @param daysUntilFull at the pace of the last hour; empty if the logs do not grow, or if it is too
 *     soon to tell
 * @param logs how many it has a copy of
 * @param logsShortOfCopies how many of those have fewer current copies on live nodes than three, or
 *     than a smaller ring has nodes
 */
public record LogStatus(
    long usedBytes,
    long freeBytes,
    boolean isFull,
    OptionalDouble daysUntilFull,
    int logs,
    int logsShortOfCopies) {}
