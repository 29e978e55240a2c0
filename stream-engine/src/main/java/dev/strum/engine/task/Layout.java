package dev.strum.engine.task;

import dev.strum.engine.plan.Stage;
import dev.strum.engine.state.KeyGroups;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.function.ToIntFunction;

/**
 * The tasks that run a query's stages, and where.
 *
 * @param slots by stage, and within a keyed stage by key group
 */
public record Layout(List<Slot> slots) {
  /**
   * One task's place.
   *
   * @param task a number that no other task of the query has
   * @param groups what it owns, if its stage has state
   * @param site tells apart the processes that tasks run in
   */
  public record Slot(int task, int stage, Optional<KeyGroups> groups, long site) {}

  /**
   * Shares each stage evenly among tasks, all at site 0.
   *
   * @param parallelism how many tasks share a stage with keys, up to the number of key groups
   * @param sources how many sources share a table
   */
  public static Layout even(
      List<Stage> stages, int parallelism, ToIntFunction<Stage.Read> sources) {
    List<Slot> slots = new ArrayList<>();
    int[] counts = new int[stages.size()];
    for (int index = 0; index < stages.size(); index++) {
      Stage stage = stages.get(index);
      counts[index] = stage.origin() instanceof Stage.Read read ? sources.applyAsInt(read) : 1;
      boolean hasState = false;
      for (Stage.Exchange exchange : stage.exchanges()) {
        if (exchange.routing() instanceof Stage.Forward) {
          counts[index] = Math.max(counts[index], counts[exchange.stage()]);
        } else {
          hasState = true;
          counts[index] = exchange.keyCount() == 0 ? 1 : parallelism;
        }
      }
      for (int share = 0; share < counts[index]; share++) {
        Optional<KeyGroups> groups =
            hasState ? Optional.of(KeyGroups.share(share, counts[index])) : Optional.empty();
        slots.add(new Slot(slots.size(), index, groups, 0));
      }
    }
    return new Layout(List.copyOf(slots));
  }

  public List<Slot> ofStage(int stage) {
    return slots.stream().filter(slot -> slot.stage == stage).toList();
  }

  /** The tasks that give the result. */
  public List<Slot> last() {
    return ofStage(slots.get(slots.size() - 1).stage);
  }

  /** A task's place among those of its stage, which for a source is its share of the table. */
  public int shareOf(Slot slot) {
    return ofStage(slot.stage).indexOf(slot);
  }
}
