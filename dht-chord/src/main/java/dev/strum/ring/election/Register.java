package dev.strum.ring.election;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.RoleRecord;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Change;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Listing;
import dev.strum.ring.catalog.Watcher;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The catalog's word on who leads each role, mirrored through one watch. A leader's epoch is the
 * revision of the write that named it, so no two can share one.
 */
@SuppressWarnings("FutureReturnValueIgnored") // Each failure is retried.
final class Register {
  private static final String NAMESPACE = "roles";
  private static final int FORMAT_VERSION = 1;
  private static final Duration RETRY = Duration.ofMillis(200);

  private enum State {
    UNUSED,
    LOADING,
    LOADED
  }

  private final Host host;
  private final Catalog catalog;
  private final Consumer<String> onChange;
  private final List<Runnable> awaitingLoad = new ArrayList<>();
  private Map<String, Leadership> leaderships = new HashMap<>();
  private State state = State.UNUSED;

  /**
   * Leaves the catalog alone until {@link #load}.
   *
   * @param onChange is given the name of each role whose record has changed
   */
  Register(Host host, Catalog catalog, Consumer<String> onChange) {
    this.host = host;
    this.catalog = catalog;
    this.onChange = onChange;
  }

  static Key key(String role) {
    return new Key(NAMESPACE, role);
  }

  /** Runs work once the mirror is filled, and never during this call. */
  void load(Runnable then) {
    if (state == State.LOADED) {
      host.execute(then);
      return;
    }
    awaitingLoad.add(then);
    if (state == State.UNUSED) {
      state = State.LOADING;
      list();
    }
  }

  @Nullable Leadership leadership(String role) {
    return leaderships.get(role);
  }

  /** The epoch in which this node is named as leader, or {@link Catalog#ABSENT}. */
  long ownEpoch(String role) {
    Leadership known = leaderships.get(role);
    return known != null && known.leader().equals(host.self()) ? known.epoch() : Catalog.ABSENT;
  }

  /** Succeeds if the catalog answers. */
  CompletableFuture<?> reach(Key key) {
    return catalog.get(key);
  }

  /** Names this node as leader, unless the role has moved on from that epoch. */
  CompletableFuture<?> claim(Key key, long incumbentEpoch) {
    var record =
        RoleRecord.newBuilder().setFormatVersion(FORMAT_VERSION).setLeader(host.self().toInfo());
    return catalog.compareAndSet(key, incumbentEpoch, record.build().toByteString());
  }

  /** Deletes the role's record if it names this node. */
  void resign(String role) {
    long epoch = ownEpoch(role);
    if (epoch != Catalog.ABSENT) {
      delete(key(role), epoch);
    }
  }

  private void delete(Key key, long epoch) {
    catalog
        .compareAndDelete(key, epoch)
        .whenCompleteAsync(
            (outcome, failure) -> {
              if (failure != null) {
                host.schedule(RETRY, () -> delete(key, epoch));
              }
            },
            host);
  }

  private void list() {
    catalog
        .list(NAMESPACE)
        .whenComplete(
            (listing, failure) ->
                host.execute(
                    failure == null
                        ? () -> onListing(listing)
                        : () -> host.schedule(RETRY, this::list)));
  }

  private void onListing(Listing listing) {
    Map<String, Leadership> before = leaderships;
    leaderships = new HashMap<>();
    listing.entries().forEach(entry -> leaderships.put(entry.key().name(), decode(entry)));
    state = State.LOADED;
    catalog.watch(NAMESPACE, listing.cursor(), new Mirror());

    var roles = new TreeSet<>(before.keySet());
    roles.addAll(leaderships.keySet());
    roles.removeIf(role -> Objects.equals(before.get(role), leaderships.get(role)));
    roles.forEach(onChange);
    awaitingLoad.forEach(host::execute);
    awaitingLoad.clear();
  }

  private void apply(Change change) {
    String role = change.key().name();
    leaderships.compute(role, (name, old) -> change.entry().map(Register::decode).orElse(null));
    onChange.accept(role);
  }

  private static Leadership decode(Entry entry) {
    try {
      RoleRecord record = RoleRecord.parseFrom(entry.value());
      NewerFormatException.check(entry.key(), record.getFormatVersion(), FORMAT_VERSION);
      return new Leadership(Peer.from(record.getLeader()), entry.revision());
    } catch (InvalidProtocolBufferException e) {
      throw new IllegalStateException(entry.key() + " in the catalog is not a role's record", e);
    }
  }

  private final class Mirror implements Watcher {
    @Override
    public void changed(Change change) {
      host.execute(() -> apply(change));
    }

    @Override
    public void expired() {
      host.execute(Register.this::list);
    }
  }
}
