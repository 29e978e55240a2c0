package dev.strum.engine.coordinator;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import com.google.common.base.Ascii;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.strum.engine.plan.Move;
import dev.strum.proto.QueryEvent;
import dev.strum.proto.QueryEvent.Kind;
import dev.strum.proto.QueryHistory;
import dev.strum.proto.QueryRecord;
import dev.strum.proto.TaskPlace;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;

/**
 * Notes in a query's entry what is done to its tasks. The note is part of the write that makes the
 * change, so it costs no write of its own, and no coordinator's loss can part the two.
 */
final class History {
  /** All the nodes near a query, or with its tasks, keep its entry in memory. */
  static final int MAX_EVENTS = 32;

  private static final int MAX_CHARACTERS = 300;

  private final QueryRecord.Builder record;
  private final long nowMicros;

  /** Takes the entry as it is before the change. */
  History(QueryRecord.Builder record, long nowMicros) {
    this.record = record;
    this.nowMicros = nowMicros;
  }

  static boolean hasMade(QueryRecord record, long request) {
    return eventOf(record, request).isPresent();
  }

  static Optional<QueryEvent> eventOf(QueryRecord record, long request) {
    return record.getHistory().getEventsList().stream()
        .filter(event -> event.hasRequest() && event.getRequest() == request)
        .findAny();
  }

  /** The merges that would undo automatic splits. A task's later splits must be undone first. */
  static List<Move.Merge> undoable(QueryRecord record) {
    List<Move.Merge> merges = new ArrayList<>();
    Set<Integer> splitSince = new HashSet<>();
    for (int index = record.getHistory().getSplitsCount() - 1; index >= 0; index--) {
      QueryHistory.Split split = record.getHistory().getSplits(index);
      if (splitSince.add(split.getTask()) && !splitSince.contains(split.getNewTask())) {
        merges.add(new Move.Merge(split.getTask(), split.getNewTask()));
      }
    }
    return merges;
  }

  /** The tasks that a user's move touches are theirs from then on. */
  QueryRecord.Builder movedByHand(Move move, List<TaskPlace> after, long request) {
    Set<Integer> touched = new TreeSet<>(added(after));
    touched.addAll(tasksOf(move));
    keepSplitsOfOthersThan(touched);
    touched.addAll(record.getHistory().getPlacedByHandList());
    touched.retainAll(byNumber(after).keySet());
    record.getHistoryBuilder().clearPlacedByHand().addAllPlacedByHand(touched);
    return place(after, describe(move, after).setReason("by hand").setRequest(request));
  }

  QueryRecord.Builder moved(Move move, List<TaskPlace> after, String reason) {
    if (move instanceof Move.Split split) {
      for (int task : added(after)) {
        record.getHistoryBuilder().addSplitsBuilder().setTask(split.task()).setNewTask(task);
      }
    } else if (move instanceof Move.Merge merge) {
      keepSplitsOfOthersThan(Set.of(merge.absorbed()));
    }
    return place(after, describe(move, after).setReason(reason));
  }

  /** For any number of tasks that change only their nodes. */
  QueryRecord.Builder migrated(List<TaskPlace> after, String reason) {
    return place(after, event(Kind.MIGRATE, migrations(after)).setReason(reason));
  }

  /**
   * For a new epoch that is not the first.
   *
   * @param isFailing whether it is one try of many, which would crowd out all other events
   */
  QueryRecord.Builder recovered(List<TaskPlace> after, String reason, boolean isFailing) {
    String moved = migrations(after);
    var event =
        event(Kind.RECOVERY, "all tasks restart" + (moved.isEmpty() ? "" : "; " + moved))
            .setReason(reason);
    int last = record.getHistory().getEventsCount() - 1;
    if (isFailing
        && last >= 0
        && record.getHistory().getEvents(last).getReason().equals(cut(reason))) {
      record.getHistoryBuilder().removeEvents(last);
    }
    return place(after, event);
  }

  QueryRecord.Builder handedOver(String giver, String heir) {
    return add(
        event(Kind.HANDOVER, "coordinator from %s to %s".formatted(giver, heir))
            .setReason(giver + " was stopping"));
  }

  /** For a new version, which has tasks of its own. */
  QueryRecord.Builder replaced(long version, String how) {
    record.getHistoryBuilder().clearSplits().clearPlacedByHand();
    return add(event(Kind.REPLACE, how).setReason("by hand").setRequest(version));
  }

  QueryRecord.Builder notReplaced(long version, String cause) {
    return add(
        event(Kind.NOT_REPLACED, "the old version stays").setReason(cause).setRequest(version));
  }

  private QueryEvent.Builder describe(Move move, List<TaskPlace> after) {
    if (move instanceof Move.Split split) {
      return event(
          Kind.SPLIT,
          "task %d, giving %s"
              .formatted(
                  split.task(),
                  added(after).stream().map(task -> name(task, after)).collect(joining(", "))));
    }
    return move instanceof Move.Merge merge
        ? event(
            Kind.MERGE,
            name(merge.absorbed(), record.getTasksList())
                + " into "
                + name(merge.survivor(), after))
        : event(Kind.MIGRATE, migrations(after));
  }

  private String migrations(List<TaskPlace> after) {
    Map<Integer, TaskPlace> before = byNumber(record.getTasksList());
    Map<String, List<String>> tasksByWay =
        after.stream()
            .filter(
                task -> nodeOf(task, before).filter(was -> !was.equals(nodeOf(task))).isPresent())
            .collect(
                groupingBy(
                    task -> " from " + nodeOf(task, before).orElseThrow() + " to " + nodeOf(task),
                    LinkedHashMap::new,
                    mapping(task -> String.valueOf(task.getTask()), toList())));
    List<String> ways = new ArrayList<>();
    tasksByWay.forEach(
        (way, tasks) ->
            ways.add((tasks.size() == 1 ? "task " : "tasks ") + String.join(", ", tasks) + way));
    return String.join("; ", ways);
  }

  private Set<Integer> added(List<TaskPlace> after) {
    return Sets.difference(byNumber(after).keySet(), byNumber(record.getTasksList()).keySet());
  }

  private void keepSplitsOfOthersThan(Collection<Integer> tasks) {
    List<QueryHistory.Split> kept =
        record.getHistory().getSplitsList().stream()
            .filter(split -> !tasks.contains(split.getTask()))
            .filter(split -> !tasks.contains(split.getNewTask()))
            .toList();
    record.getHistoryBuilder().clearSplits().addAllSplits(kept);
  }

  private QueryRecord.Builder place(List<TaskPlace> after, QueryEvent.Builder event) {
    return add(event).clearTasks().addAllTasks(after);
  }

  private QueryRecord.Builder add(QueryEvent.Builder event) {
    QueryHistory.Builder history = record.getHistoryBuilder();
    history.addEvents(event.setDetail(cut(event.getDetail())).setReason(cut(event.getReason())));
    if (history.getEventsCount() > MAX_EVENTS) {
      history.removeEvents(0);
    }
    return record;
  }

  private QueryEvent.Builder event(Kind kind, String detail) {
    return QueryEvent.newBuilder().setKind(kind).setTimeMicros(nowMicros).setDetail(detail);
  }

  private static List<Integer> tasksOf(Move move) {
    if (move instanceof Move.Merge merge) {
      return List.of(merge.survivor(), merge.absorbed());
    }
    return List.of(move instanceof Move.Split split ? split.task() : ((Move.Migrate) move).task());
  }

  private static String name(int task, List<TaskPlace> places) {
    return "task %d on %s"
        .formatted(
            task, nodeOf(byNumber(places).getOrDefault(task, TaskPlace.getDefaultInstance())));
  }

  private static Optional<String> nodeOf(TaskPlace task, Map<Integer, TaskPlace> places) {
    return Optional.ofNullable(places.get(task.getTask())).map(History::nodeOf);
  }

  private static String nodeOf(TaskPlace task) {
    return task.getNode().getName();
  }

  private static Map<Integer, TaskPlace> byNumber(List<TaskPlace> places) {
    return Maps.uniqueIndex(places, TaskPlace::getTask);
  }

  private static String cut(String text) {
    return Ascii.truncate(text, MAX_CHARACTERS, "...");
  }
}
