package dev.strum.pubsub.broker;

import static dev.strum.pubsub.route.Handling.DONE;

import dev.strum.log.Logs;
import dev.strum.pubsub.Archive;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Mode;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import dev.strum.pubsub.TopicInfo;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.durable.RingMailboxes;
import dev.strum.pubsub.durable.Shelves;
import dev.strum.pubsub.mesh.Meshes;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.route.Handling;
import dev.strum.pubsub.route.Route;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.share.Shares;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.pubsub.topic.Topics;
import dev.strum.pubsub.tree.Trees;
import dev.strum.ring.Peer;
import dev.strum.ring.site.Site;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;

/**
 * A node's broker. Until it is first used it has no timer and sends nothing. It ends with its host.
 */
public final class RingBroker implements Broker {
  private final Post post;
  private final Routes routes = new Routes();
  private final Directory directory;
  private final Trees trees;
  private final Meshes meshes;
  private final Shares shares;
  private final Shelves shelves;
  private final RingMailboxes mailboxes;
  private final Audiences audiences;
  private final Roll roll = new Roll();
  private final Listing listing;
  private final Anteroom anteroom;
  private final AtomicBoolean isEntering = new AtomicBoolean();
  private volatile Archive archive = events -> DONE;

  /**
   * Any thread may make it.
   *
   * @param carrier handles the events that pass between nodes, and delivers other nodes' events. It
   *     runs one task at a time, in order, and stops the node if one throws
   */
  public RingBroker(Site site, Logs logs, Executor carrier) {
    post = new Post(site, carrier);
    directory = new Directory(post);
    trees = new Trees(post, directory, routes);
    meshes = new Meshes(post, directory, routes);
    shares = new Shares(post, directory, routes);
    shelves = new Shelves(post, directory, logs);
    mailboxes = new RingMailboxes(post, directory, routes, shares, logs);
    audiences = new Audiences(post, directory, routes, trees, meshes);
    listing = new Listing(post, directory, routes);
    anteroom = new Anteroom(post, this::forward);
  }

  @Override
  public CompletableFuture<Void> publish(Event event) {
    return publish(List.of(event));
  }

  @Override
  public CompletableFuture<Void> publish(List<Event> events) {
    if (events.isEmpty()) {
      return DONE;
    }
    boolean wantsReceipt = false;
    for (int index = 0; index < events.size() && !wantsReceipt; index++) {
      wantsReceipt = events.get(index).qos() > 0;
    }
    var handling = new Handling(events.get(0));
    boolean isOpen = anteroom.isOpen();
    if (!isOpen) {
      var unused = enter();
    } else if (wantsReceipt) {
      handling.await(directory.confirm());
    }
    for (int index = 0; index < events.size(); index++) {
      Event event = events.get(index);
      handling.moveTo(event);
      Route route = routes.of(event.topic());
      // Others come first, so that what a subscriber publishes in answer follows this event.
      if (isOpen) {
        forward(handling, route);
      } else {
        handling.await(anteroom.admit(event));
      }
      route.deliver(handling);
    }
    CompletableFuture<Void> stored = archive.store(events);
    handling.await(wantsReceipt || stored == DONE ? stored : stored.exceptionally(lost -> null));
    return handling.outcome();
  }

  @Override
  public Subscription subscribe(Interest interest, Subscriber subscriber) {
    var unused = enter();
    return roll.enrol(
        interest,
        () ->
            interest.isShared()
                ? shares.subscribe(interest, subscriber)
                : audiences.subscribe(interest, subscriber));
  }

  @Override
  public CompletableFuture<Void> retained(
      Interest interest, Function<List<Event>, CompletableFuture<?>> pages) {
    return post.awaitCatalog(enter()).thenCompose(entered -> shelves.find(interest, pages));
  }

  @Override
  public RingMailboxes mailboxes() {
    return mailboxes;
  }

  @Override
  public CompletableFuture<Void> setMode(String topic, Mode mode) {
    Topics.check(topic);
    return post.awaitCatalog(enter().thenCompose(entered -> meshes.setMode(topic, mode)));
  }

  /** Completes once every node goes by an entry that a restore has put in the directory. */
  public CompletableFuture<Void> announce(String entryName) {
    return post.awaitCatalog(
        enter()
            .thenCompose(entered -> directory.read(entryName))
            .thenComposeAsync(found -> found.map(directory::spread).orElse(DONE), post.host()));
  }

  @Override
  public CompletableFuture<List<TopicInfo>> topics() {
    return listing.topics();
  }

  @Override
  public void archiveIn(Archive newArchive) {
    archive = newArchive;
  }

  @Override
  public boolean mayBeWanted(String topic) {
    if (!anteroom.isOpen()) {
      var unused = enter();
      return true;
    }
    return !routes.of(topic).isEmpty();
  }

  /**
   * Takes a node that is about to stop out of pub/sub, so that nobody waits to find it silent. It
   * acknowledges nothing from then on. Without the catalog, the future may never complete.
   */
  public CompletableFuture<Void> leave() {
    return post.onHost(() -> CompletableFuture.allOf(directory.leave(), trees.leave()));
  }

  /** The nodes that this one passes a layer's events on to. */
  public List<Peer> children(TopicFilter layer) {
    return trees.children(layer);
  }

  private CompletableFuture<Void> enter() {
    if (!isEntering.getAndSet(true)) {
      var unused = directory.enter().thenRun(() -> post.carrier().execute(anteroom::open));
    }
    return anteroom.opened();
  }

  private CompletableFuture<Void> forward(Event event) {
    var handling = new Handling(event);
    if (event.qos() > 0) {
      handling.await(directory.confirm());
    }
    forward(handling, routes.of(event.topic()));
    return handling.outcome();
  }

  private void forward(Handling handling, Route route) {
    if (handling.event().retain()) {
      shelves.retain(handling);
    }
    route.forward(handling);
  }
}
