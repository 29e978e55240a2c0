package dev.strum.engine.coordinator;

import static java.util.Objects.requireNonNull;

import dev.strum.columns.Schema;
import dev.strum.columns.Watermarks;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Table;
import dev.strum.engine.query.Query;
import dev.strum.engine.stream.Position;
import dev.strum.proto.Checkpoint;
import dev.strum.proto.Cue;
import dev.strum.proto.TaskState;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** How a new version of a query stands to the old one. */
final class Versions {
  /** Saved state is found by its stage, so it can have a number that no task has. */
  private static final int NO_TASK = Integer.MAX_VALUE;

  private final List<Stage> oldStages;
  private final List<Stage> newStages;
  private final Map<List<Integer>, Boolean> compared = new HashMap<>();

  Versions(Query old, Query next) {
    oldStages = old.stages();
    newStages = next.stages();
  }

  /**
   * Whether the new version can go on from the old one's checkpoint. It must read the same tables.
   * Either it has no state, or each of its operators with state is one of the old one's, and is
   * given the same rows.
   */
  boolean keepsState() {
    boolean sameTables =
        sources(newStages).allMatch(index -> oldSourceOf(index).isPresent())
            && streamIds(oldStages).equals(streamIds(newStages));
    return sameTables
        && (keyed(newStages).findAny().isEmpty()
            || (keyed(newStages).allMatch(index -> oldStateOf(index).isPresent())
                && keyed(oldStages)
                    .allMatch(old -> keyed(newStages).anyMatch(next -> sameState(next, old)))));
  }

  /** Whether it also makes the same result of that state. */
  boolean givesSameRows() {
    int next = newStages.size() - 1;
    int old = oldStages.size() - 1;
    return keepsState()
        && newStages.get(next).steps().equals(oldStages.get(old).steps())
        && sameInput(next, old);
  }

  /** The old version's checkpoint as that of the new one's tasks, if it {@link #keepsState}. */
  Checkpoint carryOver(Checkpoint last, Checkpoint origin) {
    Checkpoint.Builder carried =
        Checkpoint.newBuilder().setNumber(last.getNumber()).setLateRows(last.getLateRows());
    for (TaskState source : origin.getTasksList()) {
      TaskState old = twinOf(source, origin, oldSourceOf(source.getStage()).orElseThrow(), last);
      carried.addTasks(
          source.toBuilder()
              .setPosition(old.getPosition())
              .clearBookmark()
              .addAllBookmark(old.getBookmarkList())
              .setInputWatermark(old.getInputWatermark()));
    }
    for (int stage : keyed(newStages).toArray()) {
      for (TaskState old : Ties.tasksOf(oldStateOf(stage).orElseThrow(), last)) {
        carried.addTasks(
            old.toBuilder().setTask(NO_TASK).setStage(stage).setOutputWatermark(Watermarks.NONE));
      }
    }
    return carried.build();
  }

  /**
   * Where the new version's sources meet the old one's at a checkpoint.
   *
   * @param ends of each stream that only the new version reads
   */
  List<Cue.Limit> limitsAt(Checkpoint old, Checkpoint origin, Map<Table, List<Position>> ends) {
    List<Cue.Limit> limits = new ArrayList<>();
    for (TaskState source : origin.getTasksList()) {
      if (newStages.get(source.getStage()).origin() instanceof Stage.Read read
          && read.scan().table().isStream()) {
        Cue.Limit.Builder limit = Cue.Limit.newBuilder().setTask(source.getTask());
        OptionalInt twins = oldSourceOf(source.getStage());
        if (twins.isPresent()) {
          TaskState twin = twinOf(source, origin, twins.getAsInt(), old);
          limit.setPosition(twin.getPosition()).setWatermark(twin.getInputWatermark());
        } else {
          List<Position> partitions = requireNonNull(ends.get(read.scan().table()));
          limit.setPosition(partitions.get(partitionOf(source, origin)).offset());
        }
        limits.add(limit.build());
      }
    }
    return limits;
  }

  /** The streams of the new version in which the old one has no place. */
  List<Table> addedStreams() {
    return tablesOf(sources(newStages).filter(index -> oldSourceOf(index).isEmpty()))
        .filter(Table::isStream)
        .toList();
  }

  /** The outside tables that both versions read. */
  Stream<Table> sharedOutsideTables() {
    return tablesOf(sources(newStages).filter(index -> oldSourceOf(index).isPresent()))
        .filter(table -> !table.isStream());
  }

  /** The time up to which the old version has closed its windows, if it has any state. */
  OptionalLong oldClosedUntil(Checkpoint old) {
    return closedUntil(oldStages, old);
  }

  OptionalLong newClosedUntil(Checkpoint next) {
    return closedUntil(newStages, next);
  }

  private static OptionalLong closedUntil(List<Stage> stages, Checkpoint checkpoint) {
    return Stage.lastKeyed(stages).stream()
        .mapToLong(
            stage ->
                Ties.tasksOf(stage, checkpoint).stream()
                    .mapToLong(TaskState::getInputWatermark)
                    .min()
                    .orElse(Watermarks.NONE))
        .min();
  }

  private static TaskState twinOf(TaskState source, Checkpoint origin, int stage, Checkpoint old) {
    return byPartition(stage, old).get(partitionOf(source, origin));
  }

  private static int partitionOf(TaskState source, Checkpoint origin) {
    return byPartition(source.getStage(), origin).indexOf(source);
  }

  private static List<TaskState> byPartition(int stage, Checkpoint checkpoint) {
    return Ties.tasksOf(stage, checkpoint).stream()
        .sorted(Comparator.comparing(TaskState::getTask))
        .toList();
  }

  private Stream<Table> tablesOf(IntStream newSources) {
    return Stage.reads(newSources.mapToObj(newStages::get).toList()).stream()
        .map(read -> read.scan().table());
  }

  private OptionalInt oldSourceOf(int index) {
    Stage.Origin origin = newStages.get(index).origin();
    return sources(oldStages)
        .filter(old -> sameTable(origin, oldStages.get(old).origin()))
        .findFirst();
  }

  private OptionalInt oldStateOf(int index) {
    return keyed(oldStages).filter(old -> sameState(index, old)).findFirst();
  }

  private boolean sameState(int next, int old) {
    return newStages.get(next).steps().get(0).equals(oldStages.get(old).steps().get(0))
        && sameInput(next, old);
  }

  private boolean sameInput(int next, int old) {
    List<Integer> pair = List.of(next, old);
    Boolean same = compared.get(pair);
    if (same == null) {
      same = sameOrigin(newStages.get(next), oldStages.get(old));
      compared.put(pair, same);
    }
    return same;
  }

  private boolean sameOrigin(Stage next, Stage old) {
    if (next.exchanges().isEmpty()) {
      return sameTable(next.origin(), old.origin()) && columnsOf(next).equals(columnsOf(old));
    }
    return next.exchanges().size() == old.exchanges().size()
        && IntStream.range(0, next.exchanges().size())
            .allMatch(i -> sameRows(next.exchanges().get(i), old.exchanges().get(i)));
  }

  private boolean sameRows(Stage.Exchange next, Stage.Exchange old) {
    return next.input() == old.input()
        && next.routing().equals(old.routing())
        && newStages.get(next.stage()).steps().equals(oldStages.get(old.stage()).steps())
        && sameInput(next.stage(), old.stage());
  }

  /** A stream is the same one when it has gained columns or other options. */
  private static boolean sameTable(Stage.Origin one, Stage.Origin other) {
    if (!(one instanceof Stage.Read first && other instanceof Stage.Read second)) {
      return one.equals(other);
    }
    Table table = first.scan().table();
    return table.isStream()
        ? table.streamId().equals(second.scan().table().streamId())
            && table.goesByArrival() == second.scan().table().goesByArrival()
        : table.equals(second.scan().table());
  }

  private static List<Schema> columnsOf(Stage source) {
    return Stage.reads(List.of(source)).stream().map(read -> read.scan().schema()).toList();
  }

  private static Set<OptionalLong> streamIds(List<Stage> stages) {
    return Stage.reads(stages).stream()
        .map(read -> read.scan().table().streamId())
        .filter(OptionalLong::isPresent)
        .collect(Collectors.toSet());
  }

  private static IntStream sources(List<Stage> stages) {
    return IntStream.range(0, stages.size()).filter(i -> stages.get(i).exchanges().isEmpty());
  }

  private static IntStream keyed(List<Stage> stages) {
    return IntStream.range(0, stages.size()).filter(i -> stages.get(i).isKeyed());
  }
}
