package dev.strum.engine.checkpoint;

import com.google.common.collect.Lists;
import dev.strum.engine.query.Places;
import dev.strum.engine.state.KeyGroups;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.SavedIncrement;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.List;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * The saved increments that add up to some key groups' state. Each says which groups it is needed
 * for, so a chain can be cut and joined as tasks are, without touching what is stored.
 *
 * @param links for each key group, oldest first
 */
public record Chain(List<SavedIncrement> links) {
  public static final Chain EMPTY = new Chain(List.of());

  /** What a checkpoint holds of a stage's groups, whichever tasks had them. */
  public static Chain of(Checkpoint checkpoint, int stage, KeyGroups groups) {
    return new Chain(
            checkpoint.getTasksList().stream()
                .filter(task -> task.getStage() == stage)
                .flatMap(task -> task.getChainList().stream())
                .toList())
        .within(groups);
  }

  public Chain within(KeyGroups groups) {
    return new Chain(
        links.stream()
            .flatMap(
                link ->
                    groups.intersection(Places.groups(link.getGroups())).stream()
                        .map(common -> link.toBuilder().setGroups(Places.range(common)).build()))
            .toList());
  }

  /** The links of the checkpoints that followed one. */
  Chain after(long checkpoint) {
    return new Chain(links.stream().filter(link -> link.getCheckpoint() > checkpoint).toList());
  }

  /** This chain and newer links, less those that later copies have made needless. */
  public Chain then(List<SavedIncrement> newer) {
    List<SavedIncrement> needed = new ArrayList<>();
    BitSet copied = new BitSet();
    for (var link : Lists.reverse(Stream.concat(links.stream(), newer.stream()).toList())) {
      KeyGroups groups = Places.groups(link.getGroups());
      if (copied.nextClearBit(groups.first()) <= groups.last()) {
        needed.add(link);
      }
      if (link.getIsCopy()) {
        copied.set(groups.first(), groups.last() + 1);
      }
    }
    return new Chain(List.copyOf(Lists.reverse(needed)));
  }

  /** The links of each checkpoint, oldest first. */
  List<List<SavedIncrement>> byCheckpoint() {
    return List.copyOf(
        links.stream()
            .collect(
                Collectors.groupingBy(
                    SavedIncrement::getCheckpoint, TreeMap::new, Collectors.toList()))
            .values());
  }
}
