package dev.strum.ring.election;

import com.google.protobuf.InvalidProtocolBufferException;
import dev.strum.proto.NewerFormatException;
import dev.strum.proto.RoleRecord;
import dev.strum.ring.Host;
import dev.strum.ring.Outcomes;
import dev.strum.ring.Peer;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.Catalog;
import dev.strum.ring.catalog.Entry;
import dev.strum.ring.catalog.Key;
import dev.strum.ring.catalog.Mirror;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The catalog's word on who leads each role, mirrored for the open roles and for the vicinity. A
 * leader's epoch is the revision of the write that named it, so no two can share one.
 */
final class Register {
  private static final String NAMESPACE = "roles";
  private static final int FORMAT_VERSION = 1;
  private static final Duration RETRY = Duration.ofMillis(200);

  private final Host host;
  private final Catalog catalog;
  private final Mirror<Leadership> mirror;

  /**
   * Leaves the catalog alone until {@link #follow}.
   *
   * @param onChange is given the name of each role whose record has changed
   */
  Register(Host host, Catalog catalog, Vicinity vicinity, Consumer<String> onChange) {
    this.host = host;
    this.catalog = catalog;
    mirror = new Mirror<>(host, catalog, NAMESPACE, vicinity, Register::decode, onChange);
  }

  static Key key(String role) {
    return new Key(NAMESPACE, role);
  }

  /** Follows a role's record, and runs work once that is known, never during this call. */
  void follow(String role, Runnable then) {
    mirror.pin(role);
    Outcomes.onOrStop(host, mirror.whenKnown(role), known -> then.run());
  }

  /** The record is followed a while longer, so that a claim which lands late is still seen. */
  void unfollow(String role) {
    mirror.unpin(role);
  }

  /** Asks the catalog itself. Any thread may call. */
  CompletableFuture<Optional<Leadership>> read(String role) {
    return catalog.get(key(role)).thenApply(entry -> entry.map(Register::decode));
  }

  @Nullable Leadership leadership(String role) {
    return mirror.get(role).orElse(null);
  }

  /** The epoch in which this node is named as leader, or {@link Catalog#ABSENT}. */
  long ownEpoch(String role) {
    Leadership known = leadership(role);
    return known != null && known.leader().equals(host.self()) ? known.epoch() : Catalog.ABSENT;
  }

  /** Succeeds if the catalog answers. */
  CompletableFuture<?> reach(Key key) {
    return catalog.get(key);
  }

  /** Names this node as leader, unless the role has moved on from that epoch. */
  CompletableFuture<?> claim(Key key, long incumbentEpoch) {
    return appoint(key, incumbentEpoch, host.self());
  }

  /** As {@link #claim}, for any node. */
  CompletableFuture<?> appoint(Key key, long incumbentEpoch, Peer leader) {
    var record =
        RoleRecord.newBuilder().setFormatVersion(FORMAT_VERSION).setLeader(leader.toInfo());
    return catalog.compareAndSet(key, incumbentEpoch, record.build().toByteString());
  }

  /** Deletes the role's record if it names this node. */
  void resign(String role) {
    long epoch = ownEpoch(role);
    if (epoch != Catalog.ABSENT) {
      delete(key(role), epoch);
    }
  }

  /** The roles nearby that have a record, once the mirror is filled. */
  CompletableFuture<List<String>> roles() {
    return Outcomes.map(host, mirror.load(), loaded -> mirror.names());
  }

  /** Deletes the role's record, whomever it names. */
  void abolish(String role) {
    follow(
        role,
        () -> {
          mirror.get(role).ifPresent(known -> delete(key(role), known.epoch()));
          unfollow(role);
        });
  }

  private void delete(Key key, long epoch) {
    Outcomes.on(
        host,
        catalog.compareAndDelete(key, epoch),
        outcome -> {},
        failure -> host.schedule(RETRY, () -> delete(key, epoch)));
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
}
