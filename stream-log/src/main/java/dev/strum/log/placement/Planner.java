package dev.strum.log.placement;

import static java.util.function.Predicate.not;

import dev.strum.ring.NodeId;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * Chooses lineups. It adds a copy before it removes one, and never goes down to one in sync while
 * two nodes stay.
 */
public final class Planner {
  private static final int COPIES = 3;
  private static final int LEAST_IN_SYNC = 2;

  private final Nodes nodes;

  public Planner(Nodes nodes) {
    this.nodes = nodes;
  }

  /** For a new log, whose copies are all empty and thus in sync. Empty if no node will have it. */
  public Optional<Lineup> first(NodeId position) {
    List<NodeId> chosen = new ArrayList<>();
    fillWithRoomy(chosen, position, List.of(), this::isDependable);
    fill(chosen, leastInSync(), position, nodes::isUp);
    fill(chosen, leastInSync(), position, node -> true);
    return chosen.isEmpty() ? Optional.empty() : Optional.of(new Lineup(chosen, List.of()));
  }

  /** The node that is the primary, or should take over since the primary is not up. */
  public Optional<NodeId> leader(Lineup lineup) {
    return lineup.inSync().stream().filter(nodes::isUp).findFirst();
  }

  /** The lineup with which an in-sync node begins a term. */
  public Lineup takeOver(Lineup lineup, NodeId heir) {
    List<NodeId> inSync = withFirst(heir, lineup.inSync());
    shed(inSync, node -> !nodes.isUp(node));
    return new Lineup(inSync, lineup.all().stream().filter(not(inSync::contains)).toList());
  }

  /**
   * A primary's next step toward the nodes that follow the log's position, which may be none.
   *
   * @param caughtUp the lagging nodes that have every record that may be durable
   */
  public Lineup next(NodeId position, Lineup lineup, Collection<NodeId> caughtUp) {
    List<NodeId> wanted = wanted(position, lineup);
    List<NodeId> inSync = new ArrayList<>(lineup.inSync());
    caughtUp.stream().filter(this::isDependable).forEach(inSync::add);
    shed(inSync, node -> !nodes.isUp(node));
    shed(inSync, nodes::isStopping);
    if (inSync.containsAll(wanted)) {
      shed(inSync, node -> !wanted.contains(node) && (!nodes.isStaying(node) || isEnough(wanted)));
    }
    List<NodeId> lagging = lagging(lineup, inSync, wanted);
    Optional<NodeId> heir = heir(lineup.primary(), wanted, inSync);
    return new Lineup(heir.map(node -> withFirst(node, inSync)).orElse(inSync), lagging);
  }

  /** Whether fewer in-sync copies are up than the ring has room for. */
  public boolean isShort(Lineup lineup) {
    long up = lineup.inSync().stream().filter(nodes::isUp).count();
    return up < Math.min(COPIES, nodes.stayingCount());
  }

  /** A log can do without one node that stops, until it is back. More must be replaced. */
  private List<NodeId> wanted(NodeId position, Lineup lineup) {
    Predicate<NodeId> isFit = node -> nodes.health(node) != Health.DEAD;
    // A node is watched once it is asked about. Looking past the silent ones lets a run of dead
    // nodes serve their grace together, and not three at a time.
    fill(new ArrayList<>(), COPIES, position, nodes::isUp);
    List<NodeId> wanted = new ArrayList<>();
    fillWithRoomy(wanted, position, lineup.inSync(), isFit);
    if (wanted.stream().filter(nodes::isStopping).count() > 1) {
      wanted.removeIf(nodes::isStopping);
      fillWithRoomy(wanted, position, lineup.inSync(), isFit.and(node -> !nodes.isStopping(node)));
    }
    return wanted;
  }

  /** A node that has dropped out keeps its copy until it is replaced, for it may come back. */
  private List<NodeId> lagging(Lineup before, List<NodeId> inSync, List<NodeId> wanted) {
    boolean needsCopies = !isEnough(inSync);
    boolean isUnreplaced = !inSync.containsAll(wanted);
    Stream<NodeId> kept =
        Stream.concat(before.lagging().stream(), before.inSync().stream())
            .filter(
                node ->
                    wanted.contains(node)
                        || (needsCopies && (isUnreplaced || nodes.isStaying(node))));
    Stream<NodeId> recruits =
        wanted.stream().filter(node -> needsCopies ? nodes.isUp(node) : isSettled(node));
    return Stream.concat(kept, recruits).distinct().filter(not(inSync::contains)).toList();
  }

  /** A primary that is wanted yields only to the nearest node, so that the role moves once. */
  private Optional<NodeId> heir(NodeId primary, List<NodeId> wanted, List<NodeId> inSync) {
    if (nodes.isStopping(primary)) {
      return inSync.stream().filter(this::isDependable).findFirst();
    }
    boolean isReplaced = !wanted.contains(primary) && inSync.containsAll(wanted);
    return wanted.stream()
        .findFirst()
        .filter(this::isDependable)
        .filter(node -> inSync.contains(node) && (isReplaced || isSettled(node)));
  }

  /** Removes backups, the last first, but never so many that a write would reach too few disks. */
  private void shed(List<NodeId> inSync, Predicate<NodeId> isUnfit) {
    for (int index = inSync.size() - 1; index > 0 && inSync.size() > leastInSync(); index--) {
      if (isUnfit.test(inSync.get(index))) {
        inSync.remove(index);
      }
    }
  }

  /** Passes over full nodes, and if it can, those that lately were. Holders need no more room. */
  private void fillWithRoomy(
      List<NodeId> chosen, NodeId position, List<NodeId> holders, Predicate<NodeId> isFit) {
    Predicate<NodeId> hasRoom = isFit.and(node -> holders.contains(node) || !nodes.isFull(node));
    fill(
        chosen,
        COPIES,
        position,
        hasRoom.and(node -> holders.contains(node) || !nodes.wasLatelyFull(node)));
    fill(chosen, COPIES, position, hasRoom);
  }

  private void fill(List<NodeId> chosen, int count, NodeId position, Predicate<NodeId> isFit) {
    for (NodeId node : nodes.stayingFrom(position)) {
      if (chosen.size() >= count) {
        return;
      }
      if (!chosen.contains(node) && isFit.test(node)) {
        chosen.add(node);
      }
    }
  }

  private int leastInSync() {
    return Math.min(LEAST_IN_SYNC, nodes.stayingCount());
  }

  private static boolean isEnough(List<NodeId> copies) {
    return copies.size() >= COPIES;
  }

  private boolean isDependable(NodeId node) {
    return nodes.isUp(node) && !nodes.isStopping(node);
  }

  private boolean isSettled(NodeId node) {
    return nodes.health(node) == Health.SETTLED;
  }

  private static List<NodeId> withFirst(NodeId first, List<NodeId> all) {
    List<NodeId> ordered = new ArrayList<>(all);
    ordered.remove(first);
    ordered.add(0, first);
    return ordered;
  }
}
