package dev.strum.ring.catalog.raft;

import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;

/**
 * What a leader knows of its members, and the one step that it should take next. A step adds or
 * removes one node, so that old and new majorities always overlap, and it adds before it removes.
 *
 * @param wanted the nodes that should keep the arc, nearest first
 */
record Roster(int arc, NodeId leader, List<Seat> seats, List<NodeId> wanted) {
  enum Health {
    ANSWERING,
    /** It may yet come back. */
    SILENT,
    DEAD,
    /** Dead as a member, though its node answers: its copy is lost or will not run. */
    UNUSABLE
  }

  record Seat(NodeId node, Health health, boolean leaving) {
    boolean answers() {
      return health == Health.ANSWERING;
    }

    boolean stays() {
      return answers() && !leaving;
    }
  }

  enum Action {
    ADD,
    REMOVE,
    /** Makes the node the leader, so that it can remove this one or take its share. */
    PASS_LEAD
  }

  /** A step that only moves a healthy copy, or the lead, to a better place is not urgent. */
  record Step(Action action, NodeId node, boolean urgent) {}

  Optional<Step> next() {
    if (seats.size() > Arcs.COPIES) {
      return shed();
    }
    if (seats.stream().anyMatch(seat -> seat.health() == Health.SILENT)) {
      return Optional.empty();
    }
    Optional<NodeId> recruit =
        wanted.stream().filter(node -> !members().contains(node)).findFirst();
    if (recruit.isPresent()) {
      boolean urgent = seats.stream().filter(Seat::stays).count() < Arcs.COPIES;
      return Optional.of(new Step(Action.ADD, recruit.get(), urgent));
    }
    if (wanted.size() == Arcs.COPIES && seats.stream().allMatch(Seat::stays)) {
      // Neighbouring arcs have much the same members, who thus share the work of leading.
      return Optional.of(wanted.get(arc % Arcs.COPIES))
          .filter(heir -> !heir.equals(leader))
          .map(heir -> new Step(Action.PASS_LEAD, heir, false));
    }
    // With nobody to take its place, a dead member keeps its seat unless another wants to go. A
    // node whose copy is unusable gives its seat up, so that it can be recruited afresh.
    boolean shrinks =
        seats.stream().anyMatch(seat -> seat.leaving() || seat.health() == Health.UNUSABLE);
    return seats.size() > 1 && shrinks ? shed() : Optional.empty();
  }

  List<NodeId> members() {
    return seats.stream().map(Seat::node).toList();
  }

  private Optional<Step> shed() {
    Comparator<Seat> worth =
        Comparator.comparing(Seat::answers)
            .thenComparing(seat -> !seat.leaving())
            .thenComparing(seat -> wanted.contains(seat.node()))
            .thenComparing(seat -> seat.node().equals(leader));
    List<Seat> ranked = seats.stream().sorted(worth).toList();
    List<Seat> kept = ranked.subList(1, ranked.size());
    if (kept.stream().filter(Seat::answers).count() <= kept.size() / 2) {
      return Optional.empty();
    }
    NodeId worst = ranked.get(0).node();
    return Optional.of(
        worst.equals(leader)
            ? new Step(Action.PASS_LEAD, kept.get(kept.size() - 1).node(), true)
            : new Step(Action.REMOVE, worst, true));
  }
}
