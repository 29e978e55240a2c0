package dev.strum.pubsub.tree;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;

import com.google.common.collect.LinkedListMultimap;
import com.google.common.collect.ListMultimap;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.TreeAnswer;
import dev.strum.proto.pubsub.TreeBatch;
import dev.strum.proto.pubsub.TreeEdge;
import dev.strum.proto.pubsub.TreeEdges;
import dev.strum.proto.pubsub.TreeReceipt;
import dev.strum.proto.pubsub.TreeRequest;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.route.Audience;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.Async;
import dev.strum.ring.Beat;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** One node's part in all layers. Use it on the host's thread. */
public final class Trees {
  /** A child learns within this that it was given up for dead, or missed its dismissal. */
  private static final Duration ROLL_CALL_PERIOD = Duration.ofSeconds(2);

  private static final TreeAnswer NOTHING = TreeAnswer.getDefaultInstance();

  private record Place(Branch branch, Relay relay) {}

  private final Post post;
  private final Host host;
  private final Directory directory;
  private final Routes routes;
  private final Roots roots;
  private final Entrances entrances;
  private final Forest forest = new Shared();

  /** By layer. The carrier reads it too. */
  private final Map<String, Place> places = new ConcurrentHashMap<>();

  private final Set<TopicFilter> announced = new HashSet<>();
  private boolean isTicking;
  private boolean hasLeft;

  public Trees(Post post, Directory directory, Routes routes) {
    this.post = post;
    this.directory = directory;
    this.routes = routes;
    host = post.host();
    roots = new Roots(post, directory);
    entrances = new Entrances(post, directory, routes, roots);
    directory.listen(KindCase.LAYER, this::onLayer);
    directory.listen(KindCase.LAPSE, (notice, isGone) -> branches().forEach(Branch::onLapse));
    post.serve(Roots.METHOD, TreeRequest.parser(), host, this::onRequest);
    post.serve(Relay.METHOD, TreeBatch.parser(), post.carrier(), this::onBatch);
  }

  /** Completes once the events that an audience, new or grown, now wants will reach this node. */
  public CompletableFuture<Void> widen(Audience audience) {
    return hasLeft ? Directory.stopping() : placeIn(audience.layer()).branch.widen(audience);
  }

  /** Leaves every layer for good, and finds heirs for those of its own that others need. */
  public CompletableFuture<Void> leave() {
    hasLeft = true;
    return Async.whenAll(branches().stream().map(Branch::leave).toList());
  }

  /** An audience has lost a member, and is gone if that was its last. */
  public void narrow(Audience audience, boolean isGone) {
    branchOf(audience.layer().toString()).ifPresent(branch -> branch.narrow(audience, isGone));
  }

  /** This node's children in a layer. Any thread may call. */
  public List<Peer> children(TopicFilter layer) {
    Place place = places.get(layer.toString());
    return place == null
        ? List.of()
        : place.relay.view().children().stream().map(Child::peer).toList();
  }

  private Place placeIn(TopicFilter layer) {
    return places.computeIfAbsent(
        layer.toString(),
        name -> {
          var branch = new Branch(forest, layer);
          return new Place(branch, new Relay(post, routes, layer, branch::lose));
        });
  }

  private List<Branch> branches() {
    return places.values().stream().map(Place::branch).toList();
  }

  private Optional<Branch> branchOf(String layer) {
    return Optional.ofNullable(places.get(layer)).map(Place::branch);
  }

  private void onLayer(Notice notice, boolean isGone) {
    TopicFilter layer = Roots.layerOf(notice);
    if (isGone) {
      announced.remove(layer);
    } else {
      announced.add(layer);
      Peer root = Roots.rootOf(notice);
      if ((root.equals(host.self()) && !hasLeft) || places.containsKey(layer.toString())) {
        placeIn(layer).branch.onRoot(notice);
      }
      if (root.id().equals(host.self().id()) && !root.equals(host.self())) {
        post.insist(() -> roots.claim(layer, notice.revision()), claimed -> {});
      }
    }
    adjustEntrance(layer);
  }

  /** A root with no children has nowhere to send its own publishers' events. */
  private void adjustEntrance(TopicFilter layer) {
    Place place = places.get(layer.toString());
    entrances.setOpen(
        layer, announced.contains(layer) && (place == null || !place.relay.view().isLoneRoot()));
  }

  private CompletableFuture<TreeAnswer> onRequest(Peer sender, TreeRequest request) {
    TreeEdge edge = request.getEdge();
    Optional<Branch> branch = branchOf(edge.getLayer());
    switch (request.getKindCase()) {
      case REPORT -> {
        return branch
            .map(parent -> parent.onReport(sender, edge, request.getReport()))
            .orElse(completedFuture(NOTHING));
      }
      case CLAIM -> {
        return hasLeft
            ? Directory.stopping()
            : roots
                .claim(TopicFilter.parse(edge.getLayer()), request.getClaim())
                .thenApply(claimed -> NOTHING);
      }
      case ROLL_CALL -> {
        return completedFuture(onRollCall(sender, request.getRollCall()));
      }
      case LEAVE -> branch.ifPresent(parent -> parent.onLeave(sender, edge));
      case DESERT -> branch.ifPresent(parent -> parent.onDesert(sender, edge));
      case DISMISS -> branch.ifPresent(child -> child.onForgotten(edge));
      case KIND_NOT_SET -> {}
    }
    return completedFuture(NOTHING);
  }

  private TreeAnswer onRollCall(Peer sender, TreeEdges edges) {
    var answer = TreeAnswer.newBuilder();
    for (TreeEdge edge : edges.getEdgesList()) {
      branchOf(edge.getLayer())
          .filter(branch -> branch.hasChild(sender, edge))
          .ifPresentOrElse(
              branch -> answer.putOutlasted(edge.getLayer(), branch.outlasted()),
              () -> answer.getForgottenBuilder().addEdges(edge));
    }
    return answer.build();
  }

  private CompletableFuture<TreeReceipt> onBatch(Peer sender, TreeBatch batch) {
    Place place = places.get(batch.getLayer());
    return place == null
        ? completedFuture(TreeReceipt.getDefaultInstance())
        : place
            .relay
            .pass(sender, batch)
            .thenApply(outcome -> TreeReceipt.newBuilder().setOutcome(outcome).build());
  }

  private void keepTicking(View view) {
    if (!isTicking && (view.parent() != null || !view.children().isEmpty())) {
      isTicking = true;
      host.schedule(Beat.untilNext(ROLL_CALL_PERIOD, host.systemMicros()), this::tick);
    }
  }

  private void tick() {
    isTicking = false;
    ListMultimap<Peer, TreeEdge> edges = LinkedListMultimap.create();
    for (Place place : List.copyOf(places.values())) {
      place.branch.checkNeighbours();
      keepTicking(place.relay.view());
      Uplink uplink = place.branch.attachment();
      if (uplink != null) {
        edges.put(requireNonNull(uplink.parent()), uplink.edge());
      }
    }
    edges.asMap().forEach(this::callRoll);
  }

  private void callRoll(Peer parent, Iterable<TreeEdge> edges) {
    var request = TreeRequest.newBuilder().setRollCall(TreeEdges.newBuilder().addAllEdges(edges));
    Outcomes.on(
        host,
        roots.call(parent, request),
        answer -> {
          for (TreeEdge edge : answer.getForgotten().getEdgesList()) {
            branchOf(edge.getLayer()).ifPresent(branch -> branch.onForgotten(edge));
          }
          for (TreeEdge edge : edges) {
            long lapse = answer.getOutlastedOrDefault(edge.getLayer(), 0);
            branchOf(edge.getLayer()).ifPresent(branch -> branch.onRemembered(edge, lapse));
          }
        },
        silence -> {});
  }

  private final class Shared implements Forest {
    private long serial;

    @Override
    public Post post() {
      return post;
    }

    @Override
    public Directory directory() {
      return directory;
    }

    @Override
    public Roots roots() {
      return roots;
    }

    @Override
    public long nextSerial() {
      return ++serial;
    }

    @Override
    public void viewChanged(TopicFilter layer, View view) {
      requireNonNull(places.get(layer.toString())).relay.see(view);
      adjustEntrance(layer);
      keepTicking(view);
    }

    @Override
    public void retire(TopicFilter layer) {
      places.remove(layer.toString());
    }
  }
}
