package dev.strum.pubsub.tree;

import static dev.strum.proto.pubsub.TreeReceipt.Outcome.COMPLETE;
import static dev.strum.proto.pubsub.TreeReceipt.Outcome.STRANGER;
import static dev.strum.proto.pubsub.TreeReceipt.Outcome.UNRECORDED;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.proto.pubsub.TreeBatch;
import dev.strum.proto.pubsub.TreeReceipt;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Outboxes.Numbered;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.UndeliverableException;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.route.Handling;
import dev.strum.pubsub.route.Outlet;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.topic.TopicFilter;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Takes this node's publishers' events to the roots of the layers that may want them. */
final class Entrances {
  /** More than a root waits for its children, so that their silence is not taken for its own. */
  private static final Duration ROOT_LIMIT = Relay.CHILD_LIMIT.plusSeconds(1);

  private record Destination(TopicFilter layer, String name) {}

  private final class Entrance implements Outlet {
    private final Destination destination;

    Entrance(TopicFilter layer) {
      destination = new Destination(layer, Roots.nameOf(layer));
    }

    @Override
    public void take(Handling handling) {
      handling.await(outboxes.add(destination, handling.event(), handling.cargo()));
    }

    @Override
    public Kind kind() {
      return Kind.TREE;
    }
  }

  private final Post post;
  private final Directory directory;
  private final Routes routes;
  private final Roots roots;
  private final Outboxes<Destination, Event> outboxes;
  private final Map<TopicFilter, Entrance> open = new HashMap<>();

  Entrances(Post post, Directory directory, Routes routes, Roots roots) {
    this.post = post;
    this.directory = directory;
    this.routes = routes;
    this.roots = roots;
    outboxes = new Outboxes<>(post, "the subscribers' nodes", this::carry);
  }

  /** On the host's thread. */
  void setOpen(TopicFilter layer, boolean isOpen) {
    if (isOpen) {
      routes.add(layer, open.computeIfAbsent(layer, Entrance::new));
    } else if (open.containsKey(layer)) {
      routes.remove(layer, open.remove(layer));
    }
  }

  private CompletableFuture<Boolean> carry(
      Destination to, List<Numbered<Event>> events, Duration failing) {
    Notice notice = directory.get(to.name);
    if (notice == null) {
      return completedFuture(true);
    }
    if (failing.compareTo(Roots.TOLERANCE) >= 0) {
      // The directory is read too, in case this node's copy has missed an heir.
      return roots
          .nominate(to.layer, notice)
          .thenCompose(answer -> directory.read(to.name))
          .handle((read, failure) -> false);
    }
    TreeBatch batch =
        TreeBatch.newBuilder()
            .setLayer(to.layer.toString())
            .setConsignment(Wire.consign(post.self(), events, Wire::encode))
            .build();
    return post.call(Roots.rootOf(notice), Relay.METHOD, batch, TreeReceipt.parser(), ROOT_LIMIT)
        .thenApply(
            receipt -> {
              if (receipt.getOutcome() == STRANGER) {
                throw new UncheckedIOException(new IOException(to.layer + " has no root"));
              }
              if (receipt.getOutcome() == UNRECORDED) {
                throw new UndeliverableException(
                    "a subscriber's node is lost, and the catalog does not answer");
              }
              return receipt.getOutcome() == COMPLETE;
            });
  }
}
