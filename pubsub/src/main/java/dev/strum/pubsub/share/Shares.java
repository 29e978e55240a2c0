package dev.strum.pubsub.share;

import static dev.strum.pubsub.route.Handling.DONE;
import static java.util.concurrent.CompletableFuture.completedFuture;

import dev.strum.proto.pubsub.Consignment;
import dev.strum.proto.pubsub.DirectoryEntry;
import dev.strum.proto.pubsub.DirectoryEntry.KindCase;
import dev.strum.proto.pubsub.Item;
import dev.strum.proto.pubsub.ShareReceipt;
import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.RefusedException;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.Subscription;
import dev.strum.pubsub.directory.Directory;
import dev.strum.pubsub.directory.Notice;
import dev.strum.pubsub.relay.Marks;
import dev.strum.pubsub.relay.Outboxes;
import dev.strum.pubsub.relay.Outboxes.Numbered;
import dev.strum.pubsub.relay.Post;
import dev.strum.pubsub.relay.Wire;
import dev.strum.pubsub.route.Audience;
import dev.strum.pubsub.route.Handling;
import dev.strum.pubsub.route.Routes;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * One node's part in shared groups: its own members, and the ring's nodes and mailboxes in each.
 */
public final class Shares {
  public static final int MAX_GROUPS_OF_NODE = 1000;
  static final String METHOD = "pubsub.share";

  /** A node that has been silent for this long is put out, and its events go to others. */
  private static final Duration SILENCE_LIMIT = Duration.ofSeconds(2);

  private final class Member implements Subscription {
    private final String key;
    private final Subscriber subscriber;
    private final CompletableFuture<Void> established;

    Member(String key, Subscriber subscriber, CompletableFuture<Void> established) {
      this.key = key;
      this.subscriber = subscriber;
      this.established = established;
    }

    @Override
    public CompletableFuture<Void> established() {
      return established;
    }

    @Override
    public Subscription successor(Interest interest, Subscriber next) {
      return subscribe(interest, next);
    }

    @Override
    public void close() {
      leave(this);
    }
  }

  /** Another node's members of one group. */
  private final class Remote implements Recipient {
    private final String key;
    private final Pool pool;
    private final Notice notice;
    private final Peer node;
    private volatile boolean isOut;

    Remote(String key, Pool pool, Notice notice) {
      this.key = key;
      this.pool = pool;
      this.notice = notice;
      node = notice.holder();
    }

    @Override
    public boolean offer(Handling handling) {
      if (isOut) {
        return false;
      }
      Event event = handling.event();
      var dealt = new Dealt(this, event);
      CompletableFuture<Void> sent = outboxes.add(node, dealt, handling.cargo());
      handling.await(event.qos() > 0 ? sent.thenCompose(done -> dealt.onward) : sent);
      return true;
    }
  }

  private static final class Dealt {
    private final Remote remote;
    private final Event event;

    /** Its outcome at another recipient, if this one did not take it. */
    private volatile CompletableFuture<Void> onward = DONE;

    Dealt(Remote remote, Event event) {
      this.remote = remote;
      this.event = event;
    }
  }

  private final Post post;
  private final Directory directory;
  private final Routes routes;
  private final Outboxes<Peer, Dealt> outboxes;
  private final Map<String, Pool> pools = new HashMap<>();
  private final Marks marks = new Marks();

  /** This node's members by group, the one whose turn is next first. This object guards it. */
  private final Map<String, Set<Member>> members = new HashMap<>();

  public Shares(Post post, Directory directory, Routes routes) {
    this.post = post;
    this.directory = directory;
    this.routes = routes;
    outboxes = new Outboxes<>(post, "a shared group", this::carry);
    directory.listen(KindCase.SHARE, this::onShare);
    post.serve(METHOD, Consignment.parser(), post.carrier(), (from, events) -> onEvents(events));
  }

  /** Any thread may call. */
  public synchronized Subscription subscribe(Interest interest, Subscriber subscriber) {
    String key = keyOf(interest);
    if (!members.containsKey(key) && members.size() >= MAX_GROUPS_OF_NODE) {
      throw new RefusedException("a node may have " + MAX_GROUPS_OF_NODE + " shared groups");
    }
    var entry = DirectoryEntry.newBuilder().setShare(Wire.encode(interest.except("")));
    if (entry.getShare().getSerializedSize() > Directory.MAX_CONTENT_BYTES) {
      throw new RefusedException(
          "a shared group's name, filter and condition may have %d bytes in all"
              .formatted(Directory.MAX_CONTENT_BYTES));
    }
    CompletableFuture<Void> spread =
        post.onHost(() -> directory.hold(key, entry, () -> reportMissed(key)));
    var member = new Member(key, subscriber, post.awaitCatalog(spread));
    members.computeIfAbsent(key, absent -> new LinkedHashSet<>()).add(member);
    return member;
  }

  /** Adds a recipient to a group, or replaces the one with that id. On the host's thread. */
  public void enlist(Interest interest, String id, Recipient recipient) {
    poolOf(interest).put(id, recipient);
  }

  /** On the host's thread. */
  public void discharge(Interest interest, String id) {
    Pool pool = poolOf(interest);
    pool.remove(id);
    if (pool.isEmpty()) {
      pools.remove(keyOf(interest));
      routes.remove(interest.filter(), pool);
    }
  }

  private static String keyOf(Interest interest) {
    return Notice.nameOf(
        KindCase.SHARE,
        String.join(
            "\0", interest.group(), interest.filter().toString(), interest.condition().text()));
  }

  private Pool poolOf(Interest interest) {
    Pool pool = pools.computeIfAbsent(keyOf(interest), key -> new Pool(interest.condition()));
    routes.add(interest.filter(), pool);
    return pool;
  }

  private synchronized void leave(Member member) {
    Set<Member> group = members.get(member.key);
    if (group != null && group.remove(member) && group.isEmpty()) {
      members.remove(member.key);
      post.host().execute(() -> directory.release(KindCase.SHARE, member.key));
    }
  }

  private void onShare(Notice notice, boolean isGone) {
    Interest interest = Wire.decode(notice.entry().getShare());
    String key = keyOf(interest);
    if (isGone) {
      discharge(interest, notice.name());
    } else if (notice.holder().id().equals(post.self().id())) {
      enlist(interest, notice.name(), handling -> deliver(key, handling.event()));
    } else {
      enlist(interest, notice.name(), new Remote(key, poolOf(interest), notice));
    }
  }

  private boolean deliver(String key, Event event) {
    Member member;
    synchronized (this) {
      Set<Member> group = members.get(key);
      if (group == null) {
        return false;
      }
      member = group.iterator().next();
      group.remove(member);
      group.add(member);
    }
    member.subscriber.deliver(event);
    return true;
  }

  /** While this node was out of the group, there may have been no other to deal events to. */
  private void reportMissed(String key) {
    List<Member> group;
    synchronized (this) {
      group = List.copyOf(members.getOrDefault(key, Set.of()));
    }
    group.forEach(member -> member.subscriber.missed(Audience.CUT_OFF));
  }

  private synchronized boolean isVacant(String key) {
    return !members.containsKey(key);
  }

  private CompletableFuture<ShareReceipt> onEvents(Consignment events) {
    long seen = marks.seenFrom(events.getOrigin());
    marks.raise(events.getOrigin());
    Set<String> vacant = new LinkedHashSet<>();
    for (Item item : events.getItemsList()) {
      String key = item.getAddressees(0);
      // The receipt for an earlier try may have been lost.
      if (item.getSequence() <= seen ? isVacant(key) : !deliver(key, Wire.decode(item))) {
        vacant.add(key);
      }
    }
    return completedFuture(ShareReceipt.newBuilder().addAllVacant(vacant).build());
  }

  private CompletableFuture<Boolean> carry(
      Peer node, List<Numbered<Dealt>> batch, Duration failing) {
    if (failing.compareTo(SILENCE_LIMIT) >= 0
        || batch.stream().allMatch(dealt -> dealt.item().remote.isOut)) {
      return completedFuture(dealAgain(batch, key -> true));
    }
    Consignment events =
        Wire.consign(
            post.self(), batch, dealt -> Wire.encode(dealt.event).addAddressees(dealt.remote.key));
    return post.call(node, METHOD, events, ShareReceipt.parser(), SILENCE_LIMIT)
        .thenApplyAsync(
            receipt -> dealAgain(batch, receipt.getVacantList()::contains), post.carrier());
  }

  /** A node that is wrongly put out of a group sees its entry go, and puts it back. */
  private boolean dealAgain(List<Numbered<Dealt>> batch, Predicate<String> isVacant) {
    for (Numbered<Dealt> numbered : batch) {
      Dealt dealt = numbered.item();
      Remote remote = dealt.remote;
      if (isVacant.test(remote.key)) {
        if (!remote.isOut) {
          remote.isOut = true;
          post.host().execute(() -> directory.discard(remote.notice));
        }
        var handling = new Handling(dealt.event);
        remote.pool.take(handling);
        dealt.onward = handling.outcome();
      }
    }
    return true;
  }
}
