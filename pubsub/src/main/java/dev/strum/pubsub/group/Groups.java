package dev.strum.pubsub.group;

import com.google.common.collect.ImmutableSet;
import com.google.protobuf.ByteString;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import dev.strum.proto.group.ClockReading;
import dev.strum.proto.group.SeatRequest;
import dev.strum.ring.Outcomes;
import dev.strum.ring.site.Site;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A node's door to the ring's device groups. Any thread may call, and one thread's requests about a
 * group take effect in order. A refusal is a {@link UserException}, thrown or in the future. Until
 * its first request, this has no timer and sends nothing.
 */
public final class Groups {
  public static final int MAX_GROUPS = 1_000;
  public static final int MAX_PAYLOAD_BYTES = 64 << 10;

  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9][A-Za-z0-9._-]{0,127}");

  /**
   * What came of a message.
   *
   * @param missed the recipients that have no port, or whose node did not confirm it
   */
  public record Delivery(int delivered, List<UUID> missed) {}

  /** What a member must add to its clock to have its leader's time, and how wrong that can be. */
  public record Correction(long offsetMicros, long errorMicros, UUID leader, long term) {}

  /** How many ports were told to act, and at what time. */
  public record Firing(int triggered, OptionalLong atMicros) {}

  private final Site site;
  private final Records records;
  private final Seats seats;
  private final Sweeper sweeper;
  private final Elector elector;
  private final Messenger messenger;
  private final Clocks clocks;
  private final Volleys volleys;

  public Groups(Site site) {
    this.site = site;
    records = new Records(site, this::review);
    seats = new Seats(site, this::review);
    sweeper = new Sweeper(site, records, seats);
    elector = new Elector(site, records);
    messenger = new Messenger(site, seats);
    clocks = new Clocks(site);
    volleys = new Volleys(site, seats);
  }

  /** In order of name. */
  public CompletableFuture<List<Group>> list() {
    return Outcomes.begin(site.host(), records::list)
        .thenApply(all -> all.stream().sorted(Comparator.comparing(Group::name)).toList());
  }

  /** Makes a group unless there is one of that name. An empty one begins its life again. */
  public CompletableFuture<Group> create(String name) {
    return about(
            name,
            () ->
                records.change(
                    name,
                    old ->
                        Optional.of(
                            old.map(group -> group.renewed(nowMicros()))
                                .orElseGet(() -> fresh(name)))))
        .thenApply(Optional::orElseThrow);
  }

  public CompletableFuture<?> delete(String name) {
    return about(
        name,
        () ->
            records.change(
                name,
                old -> {
                  if (old.isEmpty()) {
                    throw Records.unknown(name);
                  }
                  return Optional.empty();
                }));
  }

  public CompletableFuture<Group> get(String name) {
    return about(name, () -> records.read(name));
  }

  /** As {@link #get}, but waits for an election that is under way. */
  public CompletableFuture<Group> getSettled(String name) {
    return about(name, () -> elector.settled(name));
  }

  /**
   * Adds a member, or takes the place of its earlier join.
   *
   * @param port with none, the member hears nothing, and stays only while it is {@linkplain #renew
   *     renewed}
   */
  public CompletableFuture<Group> join(String name, UUID id, int priority, @Nullable Port port) {
    return about(
        name,
        () -> {
          long seat = site.host().random().nextLong();
          Member member =
              new Member(id, priority, site.self(), seat, port != null, ImmutableSet.of());
          seats.reserve(name, member, port);
          return records
              .edit(name, group -> group.with(member))
              .whenComplete(
                  (joined, failure) -> {
                    seats.settle(seat, failure == null);
                    review(name);
                  })
              // The port's notices go on from the latest record, which may be past this join.
              .thenApply(joined -> records.known(name).orElse(joined));
        });
  }

  public CompletableFuture<Group> leave(String name, UUID id) {
    return about(
        name,
        () -> records.edit(name, group -> group.without(group.member(id)::equals, nowMicros())));
  }

  /** Opens or closes the circuit from one member to another, and perhaps the one back. */
  public CompletableFuture<Group> setCircuit(
      String name, UUID from, UUID to, boolean bothWays, boolean isOpen) {
    return about(
        name,
        () ->
            records.edit(
                name,
                group -> {
                  Group oneWay = group.withCircuit(from, to, isOpen);
                  return bothWays ? oneWay.withCircuit(to, from, isOpen) : oneWay;
                }));
  }

  /** Counts as a sign of life from a member, at whichever node it is. */
  public CompletableFuture<?> renew(String name, UUID id) {
    return about(
        name,
        () ->
            records
                .read(name)
                .thenApply(group -> group.member(id))
                .thenCompose(
                    member ->
                        GroupCalls.RENEW.call(
                            site.calls(),
                            site.host(),
                            member.node(),
                            SeatRequest.newBuilder().setSeat(member.seat()).build())));
  }

  /**
   * Sends a message, which is not stored.
   *
   * @param from a member, which reaches only those that it has circuits to; with none, the message
   *     may go to any
   * @param to with none, it goes to all that it may
   */
  public CompletableFuture<Delivery> send(
      String name, Optional<UUID> from, Optional<UUID> to, ByteString payload) {
    checkSize(payload);
    return about(
        name,
        () ->
            records
                .read(name)
                .thenApply(group -> recipients(group, from, to))
                .thenCompose(
                    all ->
                        messenger
                            .send(from, all, payload)
                            .thenApply(
                                missed -> new Delivery(all.size() - missed.size(), missed))));
  }

  /** Compares a member's clock with its leader's, by pinging both. */
  public CompletableFuture<Correction> synchronize(String name, UUID id) {
    return about(
        name,
        () ->
            elector
                .settled(name)
                .thenCompose(
                    group -> clocks.correction(group.member(id), leaderOf(group), group.term())));
  }

  /** Tells all members that have ports to act, a delay from now by the leader's clock. */
  public CompletableFuture<Firing> fire(String name, Duration delay, ByteString payload) {
    checkSize(payload);
    return about(
        name, () -> elector.settled(name).thenCompose(group -> fire(group, delay, payload)));
  }

  /** Answers a {@link Notice.Ping}, with the device's time if it has a clock. */
  public void pong(Port port, String name, long number, Optional<ClockReading> reading) {
    site.host().execute(() -> seats.pong(port, name, number, reading));
  }

  /** Removes the members that joined through a port, which is gone. */
  public void close(Port port) {
    site.host().execute(() -> seats.close(port));
  }

  /**
   * A group's leader.
   *
   * @throws UserException if it has none
   */
  public static Member leaderOf(Group group) {
    return group.member(
        group
            .leader()
            .orElseThrow(
                () ->
                    new UserException(
                        Category.UNKNOWN_NAME,
                        "the group '%s' has no members, and so no leader"
                            .formatted(group.name()))));
  }

  private CompletableFuture<Firing> fire(Group group, Duration delay, ByteString payload) {
    List<Member> ported = group.members().values().stream().filter(Member::hasPort).toList();
    return clocks
        .nowMicros(leaderOf(group))
        .handle(
            (nowMicros, failure) ->
                failure == null
                    ? OptionalLong.of(nowMicros + delay.toNanos() / 1_000)
                    : OptionalLong.empty())
        .thenCompose(
            at -> volleys.fire(ported, at, payload).thenApply(count -> new Firing(count, at)));
  }

  private static List<Member> recipients(Group group, Optional<UUID> from, Optional<UUID> to) {
    ImmutableSet<UUID> allowed =
        from.map(id -> group.member(id).circuits()).orElse(group.members().keySet());
    if (to.isEmpty()) {
      return allowed.stream().map(group::member).toList();
    }
    Member recipient = group.member(to.get());
    if (!allowed.contains(recipient.id())) {
      throw new UserException(
          Category.BAD_VALUE,
          "there is no circuit from %s to %s: connect them first"
              .formatted(from.orElseThrow(), to.get()));
    }
    return List.of(recipient);
  }

  private Group fresh(String name) {
    if (records.allKnown().size() >= MAX_GROUPS) {
      throw new UserException(Category.LIMIT_EXCEEDED, "a ring may have " + MAX_GROUPS + " groups");
    }
    return Group.empty(name, nowMicros());
  }

  private void review(String name) {
    seats.onRecord(name, records.known(name));
    sweeper.review(name);
    elector.review(name);
  }

  private long nowMicros() {
    return site.nowMicros().getAsLong();
  }

  private static void checkSize(ByteString payload) {
    if (payload.size() > MAX_PAYLOAD_BYTES) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "a payload in a group may have %d bytes, and this has %d"
              .formatted(MAX_PAYLOAD_BYTES, payload.size()));
    }
  }

  private <T> CompletableFuture<T> about(String name, Supplier<CompletableFuture<T>> work) {
    if (!NAME.matcher(name).matches()) {
      throw new UserException(
          Category.BAD_VALUE,
          "a group's name has up to 128 letters, digits, '.', '_' and '-', and starts with a letter or a digit");
    }
    return Outcomes.begin(site.host(), work);
  }
}
