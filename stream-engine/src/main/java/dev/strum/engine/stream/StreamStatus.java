package dev.strum.engine.stream;

import java.util.List;
import java.util.SortedMap;

/**
 * What a stream has been sent in all its life, and what it holds now.
 *
 * @param rows the committed rows, with the late ones and those that retention has freed
 * @param duplicates the rows that {@code 'dedup'} left out
 * @param ignoredColumns names that senders used and the stream has not, each with a count of the
 *     rows that were delivered beside it
 * @param watermark the least of its partitions'
 * @param bytes what one copy of its rows takes now
 * @param primaries the names of the nodes that take its partitions' writes, each once and sorted
 */
public record StreamStatus(
    long rows,
    long late,
    long rejected,
    long duplicates,
    SortedMap<String, Long> ignoredColumns,
    long watermark,
    long bytes,
    List<String> primaries) {}
