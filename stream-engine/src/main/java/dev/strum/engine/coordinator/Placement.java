package dev.strum.engine.coordinator;

import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.protobuf.Empty;
import dev.strum.engine.query.Errands;
import dev.strum.engine.query.Method;
import dev.strum.engine.query.Places;
import dev.strum.engine.query.Query;
import dev.strum.engine.query.StoredQuery;
import dev.strum.engine.task.Layout;
import dev.strum.proto.TaskPlace;
import dev.strum.ring.Async;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import dev.strum.ring.Ring;
import dev.strum.ring.site.Site;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * Finds a node for each task of a query. A task stays where it was if that node answers. The others
 * go round the nodes that follow the query's name, so queries spread over the ring by name, and the
 * tasks of one stage over neighbours.
 */
final class Placement {
  private final Site site;
  private final Errands errands;

  Placement(Site site, Errands errands) {
    this.site = site;
    this.errands = errands;
  }

  CompletableFuture<List<TaskPlace>> place(StoredQuery stored, Query query) {
    List<TaskPlace> places = stored.record().getTasksList();
    NodeId position = NodeId.ofName(stored.key().name());
    int wanted = Math.min(query.parallelism() + 1, Ring.MAX_FOLLOWERS);
    return errands
        .insist(() -> site.ring().followers(position, wanted))
        .thenCompose(followers -> rollCall(followers, places))
        .thenApply(present -> assign(places, present, query.parallelism()));
  }

  /** Those that answer, as of their latest starts: the followers first, in order. */
  private CompletableFuture<List<Peer>> rollCall(List<Peer> followers, List<TaskPlace> places) {
    Map<NodeId, CompletableFuture<Optional<Peer>>> answers = new LinkedHashMap<>();
    followers.forEach(node -> answers.put(node.id(), call(node)));
    for (Peer node : Places.nodes(places.stream().filter(TaskPlace::hasNode).toList())) {
      answers.computeIfAbsent(node.id(), id -> call(site.ring().peer(id).orElse(node)));
    }
    return errands
        .insist(() -> Async.whenAll(answers.values()))
        .thenApply(all -> answers.values().stream().flatMap(each -> each.join().stream()).toList());
  }

  private CompletableFuture<Optional<Peer>> call(Peer node) {
    if (!site.failures().isAlive(node)) {
      return completedFuture(Optional.empty());
    }
    return Method.ROLL_CALL
        .call(site.calls(), node, Empty.getDefaultInstance())
        .handle((info, failure) -> Optional.ofNullable(info).map(Peer::from));
  }

  private List<TaskPlace> assign(List<TaskPlace> places, List<Peer> present, int parallelism) {
    List<Peer> nodes = present.isEmpty() ? List.of(site.self()) : present;
    int used = Math.min(parallelism, nodes.size());
    Layout layout = Places.layout(places);
    List<TaskPlace> assigned = new ArrayList<>();
    for (TaskPlace place : places) {
      Peer usual = nodes.get(layout.shareOf(layout.slots().get(assigned.size())) % used);
      Peer node =
          nodes.stream()
              .filter(peer -> place.hasNode() && peer.id().bits() == place.getNode().getId())
              .findAny()
              .orElse(usual);
      assigned.add(place.toBuilder().setNode(node.toInfo()).build());
    }
    return assigned;
  }
}
