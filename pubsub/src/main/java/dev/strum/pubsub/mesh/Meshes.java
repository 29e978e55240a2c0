package dev.strum.pubsub.mesh;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import com.google.common.collect.Lists;
import com.google.protobuf.Empty;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.MeshNote;
import dev.strum.proto.pubsub.MeshNotes;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Mode;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Outboxes.Numbered;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.UndeliverableException;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.route.Cargo;
import dev.strum.pubsub.route.Handling;
import dev.strum.pubsub.route.Outlet;
import dev.strum.pubsub.route.Routes;
import dev.strum.pubsub.topic.TopicFilter;
import dev.strum.ring.Async;
import dev.strum.ring.FailureDetector;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentSkipListMap;
import org.jspecify.annotations.Nullable;

/**
 * One node's part in all meshes. It is a member of each that a subscriber here has a filter for.
 * Use it on the host's thread.
 */
public final class Meshes {
  public static final int MAX_COUNT = 1000;
  static final String METHOD = "pubsub.mesh";

  private static final Duration ANSWER_LIMIT = Duration.ofSeconds(1);

  /** A member that has failed its neighbour for this long is put out. It comes back if it lives. */
  private static final Duration ABSENCE_LIMIT = Duration.ofSeconds(3);

  /** Members stay this long after their mesh has ended, for the events that are still in it. */
  private static final Duration LINGER = Duration.ofSeconds(5);

  /** The members of a mesh that was there so lately are sure to be there still. */
  private static final Duration RECENT = LINGER.dividedBy(2);

  private static final int NOTE_OVERHEAD_BYTES = 64;

  private record Link(Topic topic, Peer peer) {}

  /** It is there while the mesh exists, or the directory has any member of it. */
  private final class Topic implements Outlet {
    private final String name;
    private final Mesh mesh;
    private final NavigableMap<NodeId, Notice> members = new TreeMap<>();
    private final Runnable watcher = this::checkSuccessor;

    /** Whether the directory has the mesh, or had it within the {@link #LINGER}. */
    private boolean exists;

    /** That of the entry by which events last took the mesh. Publishers read it. */
    private volatile long revision;

    private @Nullable CompletableFuture<Optional<Notice>> lookup;
    private long lookupNanos;
    private Host.@Nullable Alarm ending;
    private @Nullable Notice successor;

    Topic(String name) {
      this.name = name;
      mesh =
          new Mesh(
              post, routes, (peer, note) -> links.add(new Link(this, peer), note, cargoOf(note)));
    }

    @Override
    public void take(Handling handling) {
      long routedBy = revision;
      long beganNanos = post.host().elapsedNanos();
      CompletableFuture<Void> taken = intakes.add(this, handling.event(), handling.cargo());
      handling.await(
          handling.cargo().wantsReceipt()
              ? taken.thenCompose(done -> vouch(routedBy, beganNanos))
              : taken);
    }

    @Override
    public Kind kind() {
      return Kind.MESH;
    }

    /** Each member watches the next, so that a dead one is out before a second can cut the mesh. */
    void watchSuccessor() {
      if (successor != null) {
        failures.unwatch(successor.holder(), watcher);
        successor = null;
      }
      NodeId self = post.self().id();
      if (members.containsKey(self) && members.size() > 1) {
        var next = members.higherEntry(self);
        successor = (next == null ? members.firstEntry() : next).getValue();
        failures.watch(successor.holder(), watcher);
      }
    }

    /** A late receipt is worth nothing if the mesh has ended, for the members may have left. */
    private CompletableFuture<Void> vouch(long routedBy, long beganNanos) {
      if (isRecent(beganNanos)) {
        return Handling.DONE;
      }
      return lookUp()
          .thenAccept(
              found -> {
                if (found.filter(notice -> notice.revision() == routedBy).isEmpty()) {
                  throw new UndeliverableException(
                      "the topic's mode changed while an event was held up: publish again");
                }
              });
    }

    /** Events that were held up together share one read of the catalog. */
    private synchronized CompletableFuture<Optional<Notice>> lookUp() {
      if (lookup == null || !isRecent(lookupNanos)) {
        lookupNanos = post.host().elapsedNanos();
        lookup = post.awaitCatalog(directory.read(Notice.nameOf(KindCase.MESH, name)));
      }
      return lookup;
    }

    private boolean isRecent(long nanos) {
      return post.host().elapsedNanos() - nanos < RECENT.toNanos();
    }

    private void checkSuccessor() {
      if (successor != null && !failures.isAlive(successor.holder())) {
        directory.discard(successor);
      }
    }
  }

  private final Post post;
  private final Directory directory;
  private final Routes routes;
  private final FailureDetector failures;
  private final Outboxes<Topic, Event> intakes;
  private final Outboxes<Link, MeshNote> links;

  /** The carrier reads it too. */
  private final Map<String, Topic> topics = new ConcurrentSkipListMap<>();

  public Meshes(Post post, Directory directory, Routes routes) {
    this.post = post;
    this.directory = directory;
    this.routes = routes;
    failures = post.site().failures();
    intakes =
        new Outboxes<>(
            post,
            "the mesh",
            (topic, events, failing) ->
                topic.mesh.originate(Wire.consign(post.self(), events, Wire::encode)));
    links = new Outboxes<>(post, "a neighbour in the mesh", this::carry);
    directory.listen(KindCase.MESH, this::onMesh);
    directory.listen(KindCase.MESH_MEMBER, this::onMember);
    post.serve(METHOD, MeshNotes.parser(), post.carrier(), this::onNotes);
  }

  /** A filter has come or gone here. Completes once this node is in each mesh that it matches. */
  public CompletableFuture<Void> reconsider(TopicFilter filter) {
    List<CompletableFuture<Void>> joined = new ArrayList<>();
    for (Topic topic : topics.values()) {
      if (filter.matches(topic.name)) {
        joined.add(joinOrLeave(topic));
      }
    }
    return Async.whenAll(joined);
  }

  /** Either way it goes by a stage in which the members are there, and events take the trees. */
  public CompletableFuture<Void> setMode(String topic, Mode mode) {
    String name = Notice.nameOf(KindCase.MESH, topic);
    return directory
        .read(name)
        .thenCompose(
            found -> {
              if (found.isEmpty() && mode == Mode.TREE) {
                return completedFuture(null);
              }
              if (found.isEmpty() && directory.all(KindCase.MESH).size() >= MAX_COUNT) {
                throw new RefusedException("a ring may have " + MAX_COUNT + " meshes");
              }
              return mode == Mode.TREE
                  ? announce(name, topic, true).thenAcceptAsync(directory::discard, post.host())
                  : form(name, topic, found.filter(it -> !isForming(it)).isPresent());
            });
  }

  private CompletableFuture<Void> form(String name, String topic, boolean isFormed) {
    return announce(name, topic, !isFormed)
        .thenCompose(directory::awaitHoldings)
        .thenCompose(joined -> announce(name, topic, false))
        .thenApply(notice -> null);
  }

  private CompletableFuture<Notice> announce(String name, String topic, boolean isForming) {
    var mesh = DirectoryEntry.Mesh.newBuilder().setTopic(topic).setIsForming(isForming);
    return directory
        .put(name, DirectoryEntry.newBuilder().setMesh(mesh))
        .thenComposeAsync(
            notice -> directory.spread(notice).thenApply(done -> notice), post.host());
  }

  private static boolean isForming(Notice notice) {
    return notice.entry().getMesh().getIsForming();
  }

  private static Cargo cargoOf(MeshNote note) {
    return new Cargo(NOTE_OVERHEAD_BYTES + note.getSerializedSize(), true);
  }

  private void onMesh(Notice notice, boolean isGone) {
    String name = notice.entry().getMesh().getTopic();
    Topic topic = topics.computeIfAbsent(name, Topic::new);

    if (isGone || isForming(notice)) {
      routes.remove(TopicFilter.parse(name), topic);
    } else {
      topic.revision = notice.revision();
      routes.add(TopicFilter.parse(name), topic);
    }
    if (topic.ending != null) {
      topic.ending.cancel();
    }
    topic.ending = isGone ? post.host().schedule(LINGER, () -> setExists(topic, false)) : null;
    setExists(topic, true);
  }

  private void setExists(Topic topic, boolean exists) {
    topic.exists = exists;
    var unused = joinOrLeave(topic);
    forgetIfUnused(topic);
  }

  private void onMember(Notice notice, boolean isGone) {
    Topic topic = topics.computeIfAbsent(notice.entry().getMeshMember(), Topic::new);
    if (isGone) {
      topic.members.remove(notice.holder().id());
    } else {
      topic.members.put(notice.holder().id(), notice);
    }
    topic.watchSuccessor();
    List<Peer> members = topic.members.values().stream().map(Notice::holder).toList();
    post.carrier().execute(() -> topic.mesh.setMembers(members));
    forgetIfUnused(topic);
  }

  private void forgetIfUnused(Topic topic) {
    if (!topic.exists && topic.members.isEmpty()) {
      topics.remove(topic.name);
    }
  }

  private CompletableFuture<Void> joinOrLeave(Topic topic) {
    if (topic.exists && routes.hasAudience(topic.name)) {
      return directory.hold(
          topic.name,
          DirectoryEntry.newBuilder().setMeshMember(topic.name),
          () -> routes.reportMissed(topic.name));
    }
    directory.release(KindCase.MESH_MEMBER, topic.name);
    return completedFuture(null);
  }

  private CompletableFuture<Boolean> carry(
      Link link, List<Numbered<MeshNote>> batch, Duration failing) {
    if (!link.topic.mesh.has(link.peer)) {
      return failedFuture(new UndeliverableException(link.peer.name() + " has left the mesh"));
    }
    if (failing.compareTo(ABSENCE_LIMIT) >= 0) {
      post.host().execute(() -> expel(link));
    }
    MeshNotes notes =
        MeshNotes.newBuilder()
            .setTopic(link.topic.name)
            .addAllNotes(Lists.transform(batch, Numbered::item))
            .build();
    return post.call(link.peer, METHOD, notes, Empty.parser(), ANSWER_LIMIT)
        .thenApply(answer -> true);
  }

  private void expel(Link link) {
    Notice notice = link.topic.members.get(link.peer.id());
    if (notice != null && notice.holder().equals(link.peer)) {
      var unused = directory.remove(notice);
    }
  }

  private CompletableFuture<Empty> onNotes(Peer sender, MeshNotes notes) {
    Topic topic = topics.get(notes.getTopic());
    if (topic == null || !topic.mesh.has(post.self())) {
      return failedFuture(new IOException("it is not in the mesh"));
    }
    notes.getNotesList().forEach(note -> topic.mesh.receive(sender, note));
    return completedFuture(Empty.getDefaultInstance());
  }
}
