package dev.strum.ring.election;

import static com.google.common.base.Preconditions.checkState;

import dev.strum.proto.ElectionMessage;
import dev.strum.proto.Parcel;
import dev.strum.ring.FailureDetector;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import dev.strum.ring.Vicinity;
import dev.strum.ring.catalog.Catalog;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/**
 * A node's part in any number of roles. A role with a live leader costs no timer, message or
 * catalog operation of its own. Make and use this on the host's thread.
 */
public final class Elections {
  private final Host host;
  private final Algorithm algorithm;
  private final Vicinity vicinity;
  private final Liveness liveness;
  private final Register register;
  private final Map<String, Role> roles = new HashMap<>();

  /** For a node that may as well know of every role. */
  public Elections(Host host, Catalog catalog, Algorithm algorithm) {
    this(host, catalog, Vicinity.WHOLE, algorithm);
  }

  /**
   * Joins in elections.
   *
   * @param algorithm for the rounds that this node opens. In others' rounds it uses theirs.
   */
  public Elections(Host host, Catalog catalog, Vicinity vicinity, Algorithm algorithm) {
    this.vicinity = vicinity;
    this.host = host;
    this.algorithm = algorithm;
    this.liveness = new Liveness(host);
    this.register = new Register(host, catalog, vicinity, this::onRecord);
    host.listen(Parcel.ProtocolCase.ELECTION, this::receive);
  }

  /**
   * Runs a role until it is closed. While this node is not among the members, it only follows who
   * leads. A leader stays one for as long as it lives and runs the role, a member or not.
   *
   * @param listener hears each change on the host's thread, never during this call. Empty means
   *     that the leader has resigned. Whatever it hears, the epoch that it heard of before is over.
   */
  public Role open(String name, Members members, Consumer<Optional<Leadership>> listener) {
    return open(name, algorithm, members, listener);
  }

  /** As the other {@code open}, for a role that has an algorithm of its own. */
  public Role open(
      String name, Algorithm algorithm, Members members, Consumer<Optional<Leadership>> listener) {
    checkState(!roles.containsKey(name), "the role %s is open already", name);
    var role =
        new Role(name, members, listener, host, algorithm, liveness, register, () -> forget(name));
    roles.put(name, role);
    register.follow(name, role::begin);
    return role;
  }

  /** Who the catalog says leads a role, for a node that does not run it. Any thread may ask. */
  public CompletableFuture<Optional<Leadership>> lookUp(String name) {
    return register.read(name);
  }

  /**
   * The roles in the vicinity that the catalog names a leader for. It completes on the host's
   * thread.
   */
  public CompletableFuture<List<String>> recorded() {
    return register.roles();
  }

  /** Clears the record of a role that is over, whose leader did not live to resign. */
  public void abolish(String name) {
    register.abolish(name);
  }

  /** The detector that watches the leaders, for others to share. */
  public FailureDetector failureDetector() {
    return liveness;
  }

  /** The vicinity whose roles are known, for others to share. */
  public Vicinity vicinity() {
    return vicinity;
  }

  private void forget(String name) {
    roles.remove(name);
    register.unfollow(name);
  }

  private void onRecord(String name) {
    Role role = roles.get(name);
    if (role == null) {
      // A claim can land after its role has closed.
      register.resign(name);
    } else {
      role.onRecord();
    }
  }

  private void receive(Peer sender, Parcel parcel) {
    ElectionMessage message = parcel.getElection();
    liveness.heard(sender);
    if (message.hasProbe()) {
      liveness.onProbe(sender, message.getProbe());
      return;
    }
    Role role = roles.get(message.getRound().getRole());
    if (role != null) {
      role.receive(sender, message);
    } else if (message.hasBallot()) {
      host.send(
          sender, Parcel.newBuilder().setElection(message.toBuilder().setAbsent(true)).build());
    }
  }
}
