package dev.strum.engine.state;

import dev.strum.columns.Batch;
import java.util.List;

/**
 * All that one operator held for some key groups, as of a watermark. Only an operator that has
 * reached the same watermark, or one that has yet to start, may restore it.
 *
 * @param tables what {@link Block#export} gave; none if the groups held nothing
 */
public record Snapshot(KeyGroups groups, List<Batch> tables) {}
