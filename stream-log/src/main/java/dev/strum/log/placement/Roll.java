package dev.strum.log.placement;

import com.google.common.collect.Iterables;
import com.google.protobuf.ByteString;
import dev.strum.proto.LogKeeper;
import dev.strum.proto.LogKeeper.Standing;
import dev.strum.proto.Messages;
import dev.strum.proto.NewerFormatException;
import dev.strum.ring.FailureDetector;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Optional;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * The nodes that keep logs, each as it has entered itself in the catalog, and their health. Chord
 * cannot tell a ring of one from a node that is cut off, and the copies that a write needs depend
 * on which it is. Use this on the host's thread.
 */
public final class Roll implements Nodes {
  private static final String NAMESPACE = "log-keepers";
  private static final int FORMAT_VERSION = 1;

  /** Longer than the failure detector takes to doubt a node that it has just begun to watch. */
  private static final Duration JOIN_GRACE = Duration.ofSeconds(3);

  /** After a whole ring's restart, queries should be running again before any log is moved. */
  private static final Duration RESTART_GRACE = Duration.ofSeconds(15);

  private static final Duration DEATH_GRACE = Duration.ofSeconds(10);
  private static final Duration SHUNNING = Duration.ofSeconds(2);

  /** The failure detector does not say when a node is back, so a doubtful one is polled. */
  private static final Duration TICK = Duration.ofMillis(250);

  /** A node that watches more than so many others stops watching those it no longer asks about. */
  private static final int FREELY_WATCHED = 16;

  private static final Duration WEEDING_PERIOD = Duration.ofSeconds(20);

  private final Host host;
  private final Catalog catalog;
  private final FailureDetector failures;
  private final Mirror<LogKeeper> mirror;
  private final Map<NodeId, Member> members = new LinkedHashMap<>();
  private final NavigableSet<NodeId> staying = new TreeSet<>();
  private final Runnable checkHealth = this::checkHealth;
  private final Runnable listener;
  private LogKeeper own;
  private Standing intent = Standing.STAYING;
  private boolean isVoid;
  private boolean isLoaded;
  private boolean isEntering;
  private boolean isTicking;
  private boolean isWeedingDue;
  private long settlesAfterNanos;

  private static final class Member {
    private final Respite respite;
    private LogKeeper entry;
    private Peer peer;

    /** Null until someone cares, since to watch a node costs messages. */
    private @Nullable Health health;

    private long sinceNanos;
    private boolean isShunned;
    private boolean wasAskedAbout;

    Member(LogKeeper entry, Respite respite) {
      this.respite = respite;
      this.entry = entry;
      this.peer = Peer.from(entry.getPeer());
    }
  }

  /** The listener hears of each change in an entry or in health. */
  public Roll(Site site, Runnable listener) {
    this.listener = listener;
    host = site.host();
    catalog = site.catalog();
    failures = site.failures();
    settlesAfterNanos = host.elapsedNanos();
    mirror = new Mirror<>(host, catalog, NAMESPACE, Roll::decode, this::onEntry);
    own =
        LogKeeper.newBuilder()
            .setFormatVersion(FORMAT_VERSION)
            .setPeer(host.self().toInfo())
            .build();
  }

  /** Completes once the roll is known. */
  public CompletableFuture<Void> load() {
    var loaded = mirror.load();
    Outcomes.onOrStop(
        host,
        loaded,
        done -> {
          isLoaded = true;
          enter();
        });
    return loaded;
  }

  /** Whether the catalog has this node as it now is. */
  public boolean isEntered() {
    return mirror.get(host.self().id().toString()).equals(Optional.of(own));
  }

  /** This node has come back with copies, and counts no other as settled for a while. */
  public void noteRestart() {
    settlesAfterNanos = host.elapsedNanos() + RESTART_GRACE.toNanos();
  }

  public void setLeaving(boolean isLeaving) {
    intent = isLeaving ? Standing.LEAVING : Standing.STAYING;
    declareStanding();
  }

  /** While this node's copies are void, the others are to take it for dead. */
  public void setVoid(boolean isVoid) {
    this.isVoid = isVoid;
    declareStanding();
  }

  public void setFull(boolean isFull) {
    if (isFull != own.getFull()) {
      own = own.toBuilder().setFull(isFull).build();
      enter();
    }
  }

  public void setStopping() {
    own = own.toBuilder().setStopping(true).build();
    enter();
  }

  /** Declares a node dead for good. Should it be running after all, it enters itself again. */
  public CompletableFuture<Void> forget(NodeId node) {
    Member member = members.get(node);
    return member == null
        ? CompletableFuture.completedFuture(null)
        : write(member.entry.toBuilder().setStanding(Standing.FORGOTTEN).build());
  }

  /** Takes a node for silent for a while, although the failure detector does not. */
  public void shun(NodeId node) {
    Member member = members.get(node);
    if (member != null && !member.isShunned) {
      member.isShunned = true;
      host.schedule(SHUNNING, () -> member.isShunned = false);
      checkHealth();
    }
  }

  /** A node's latest start. */
  public Optional<Peer> peer(NodeId node) {
    return Optional.ofNullable(members.get(node)).map(member -> member.peer);
  }

  /** How many nodes have ever entered. */
  public int size() {
    return members.size();
  }

  @Override
  public Iterable<NodeId> stayingFrom(NodeId position) {
    return Iterables.concat(staying.tailSet(position), staying.headSet(position));
  }

  @Override
  public int stayingCount() {
    return staying.size();
  }

  @Override
  public boolean isStaying(NodeId node) {
    return staying.contains(node);
  }

  @Override
  public boolean isFull(NodeId node) {
    Member member = members.get(node);
    return member != null && member.entry.getFull();
  }

  @Override
  public boolean wasLatelyFull(NodeId node) {
    Member member = members.get(node);
    return member != null && member.respite.isOn();
  }

  @Override
  public boolean isStopping(NodeId node) {
    Member member = members.get(node);
    return member != null && member.entry.getStopping();
  }

  @Override
  public Health health(NodeId node) {
    if (node.equals(host.self().id())) {
      return Health.SETTLED;
    }
    Member member = members.get(node);
    if (member == null) {
      return Health.SILENT;
    }
    if (member.entry.getStanding() == Standing.FORGOTTEN) {
      return Health.DEAD;
    }
    if (member.health == null) {
      failures.watch(member.peer, checkHealth);
      member.health = failures.isAlive(member.peer) ? Health.FRESH : Health.SILENT;
      member.sinceNanos = host.elapsedNanos();
      keepTicking();
      weedLater();
    }
    member.wasAskedAbout = true;
    return member.health;
  }

  private void declareStanding() {
    own = own.toBuilder().setStanding(isVoid ? Standing.FORGOTTEN : intent).build();
    enter();
  }

  private void onEntry(String name) {
    LogKeeper entry = mirror.get(name).orElse(null);
    if (entry != null) {
      Peer peer = Peer.from(entry.getPeer());
      Member member =
          members.computeIfAbsent(peer.id(), id -> new Member(entry, new Respite(host, listener)));
      if (!peer.equals(member.peer)) {
        member.respite.forget();
      } else if (member.entry.getFull() && !entry.getFull()) {
        member.respite.begin();
      }
      if (!peer.equals(member.peer) || entry.getStanding() != member.entry.getStanding()) {
        unwatch(member);
        member.isShunned = false;
      }
      member.entry = entry;
      member.peer = peer;
      if (entry.getStanding() == Standing.STAYING) {
        staying.add(peer.id());
      } else {
        staying.remove(peer.id());
      }
      listener.run();
    }
    enter();
  }

  private void enter() {
    if (!isLoaded || isEntering || isEntered()) {
      return;
    }
    isEntering = true;
    Runnable again =
        () -> {
          isEntering = false;
          enter();
        };
    Outcomes.on(
        host, write(own), done -> again.run(), failure -> host.schedule(Clerk.RETRY_DELAY, again));
  }

  private CompletableFuture<Void> write(LogKeeper entry) {
    NodeId node = new NodeId(entry.getPeer().getId());
    Key key = new Key(NAMESPACE, node.toString());
    ByteString value = entry.toByteString();
    return Outcomes.map(
        host,
        catalog.put(key, value),
        revision -> {
          mirror.offer(new Entry(key, value, revision, node));
          return null;
        });
  }

  private void checkHealth() {
    boolean hasChanged = false;
    for (Member member : members.values()) {
      Health before = member.health;
      if (before == null) {
        continue;
      }
      Health now = judge(member, before);
      if (now != before) {
        member.health = now;
        member.sinceNanos = host.elapsedNanos();
        hasChanged = true;
      }
      if (now != Health.SETTLED) {
        keepTicking();
      }
    }
    if (hasChanged) {
      listener.run();
    }
  }

  private Health judge(Member member, Health before) {
    boolean isUp = !member.isShunned && failures.isAlive(member.peer);
    if (isUp != before.isUp()) {
      return isUp ? Health.FRESH : Health.SILENT;
    }
    Duration grace = isUp ? JOIN_GRACE : DEATH_GRACE;
    long nowNanos = host.elapsedNanos();
    if (nowNanos - member.sinceNanos < grace.toNanos()
        || (isUp && nowNanos - settlesAfterNanos < 0)) {
      return before;
    }
    return isUp ? Health.SETTLED : Health.DEAD;
  }

  private void weedLater() {
    if (!isWeedingDue) {
      isWeedingDue = true;
      host.schedule(WEEDING_PERIOD, this::weed);
    }
  }

  /**
   * A node must not probe for ever those that have retired, nor the whole ring because it once
   * asked logs all round it. The listener looks at all its logs again, and so asks about each node
   * that still matters to one.
   */
  private void weed() {
    isWeedingDue = false;
    List<Member> watched = members.values().stream().filter(each -> each.health != null).toList();
    List<Member> dispensable =
        watched.stream()
            .filter(each -> watched.size() > FREELY_WATCHED || !isStaying(each.peer.id()))
            .toList();
    if (dispensable.isEmpty()) {
      return;
    }
    for (Member member : dispensable) {
      if (!member.wasAskedAbout) {
        unwatch(member);
      }
      member.wasAskedAbout = false;
    }
    listener.run();
    weedLater();
  }

  private void unwatch(Member member) {
    failures.unwatch(member.peer, checkHealth);
    member.health = null;
  }

  private void keepTicking() {
    if (!isTicking) {
      isTicking = true;
      host.schedule(
          TICK,
          () -> {
            isTicking = false;
            checkHealth();
          });
    }
  }

  private static LogKeeper decode(Entry entry) {
    LogKeeper keeper = Messages.parse(LogKeeper.parser(), entry.value());
    NewerFormatException.check(entry.key(), keeper.getFormatVersion(), FORMAT_VERSION);
    return keeper;
  }
}
