package dev.strum.pubsub.group;

import com.google.common.collect.ImmutableMap;
import com.google.common.collect.ImmutableSet;
import com.google.common.collect.Maps;
import com.google.common.collect.Sets;
import dev.strum.columns.UserException;
import dev.strum.columns.UserException.Category;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.function.Predicate;

/**
 * A group at one moment, and the rules for changing it.
 *
 * @param members in the order in which they first joined
 * @param leader a member of the highest priority. Absent while several are, until one is elected
 * @param term rises with each new leader
 * @param emptySinceMicros by the ring's clock; it counts only while there are no members
 */
public record Group(
    String name,
    ImmutableMap<UUID, Member> members,
    Optional<UUID> leader,
    long term,
    long emptySinceMicros) {
  public static final int MAX_MEMBERS = 256;
  public static final Duration LIFE_WHEN_EMPTY = Duration.ofSeconds(60);

  static Group empty(String name, long nowMicros) {
    return new Group(name, ImmutableMap.of(), Optional.empty(), 0, nowMicros);
  }

  /**
   * One of the members.
   *
   * @throws UserException if there is none with that id
   */
  public Member member(UUID id) {
    Member member = members.get(id);
    if (member == null) {
      throw new UserException(
          Category.UNKNOWN_NAME, "the group '%s' has no member %s".formatted(name, id));
    }
    return member;
  }

  /** A member that is there already keeps its circuits, and its lead if its priority allows. */
  Group with(Member member) {
    Member earlier = members.get(member.id());
    if (earlier == null && members.size() >= MAX_MEMBERS) {
      throw new UserException(
          Category.LIMIT_EXCEEDED,
          "the group '%s' is full: it may have %d members".formatted(name, MAX_MEMBERS));
    }
    return replacing(earlier == null ? member : member.withCircuits(earlier.circuits()));
  }

  /** Circuits go with either of their ends. */
  Group without(Predicate<Member> isGone, long nowMicros) {
    Map<UUID, Member> rest =
        Maps.newLinkedHashMap(Maps.filterValues(members, isGone.negate()::test));
    if (rest.size() == members.size()) {
      return this;
    }
    rest.replaceAll(
        (id, each) -> each.withCircuits(Sets.intersection(each.circuits(), rest.keySet())));
    return new Group(name, ImmutableMap.copyOf(rest), leader, term, nowMicros).underHighest();
  }

  /** Opens or closes the way from one member to another. */
  Group withCircuit(UUID from, UUID to, boolean isOpen) {
    if (from.equals(to)) {
      throw new UserException(Category.BAD_VALUE, "a circuit joins two different members");
    }
    ImmutableSet<UUID> circuits = member(from).circuits();
    Set<UUID> target = Set.of(member(to).id());
    return replacing(
        member(from)
            .withCircuits(
                isOpen ? Sets.union(circuits, target) : Sets.difference(circuits, target)));
  }

  /** The members of the highest priority. */
  List<Member> contenders() {
    int highest = members.values().stream().mapToInt(Member::priority).max().orElse(0);
    return members.values().stream().filter(each -> each.priority() == highest).toList();
  }

  Group ledBy(Member winner) {
    return new Group(name, members, Optional.of(winner.id()), term + 1, emptySinceMicros);
  }

  /** The same, but if it is empty, as though it had only just become so. */
  Group renewed(long nowMicros) {
    return members.isEmpty() ? new Group(name, members, leader, term, nowMicros) : this;
  }

  /** How long until the group goes, if it is empty. */
  Optional<Duration> lifeLeft(long nowMicros) {
    return members.isEmpty()
        ? Optional.of(LIFE_WHEN_EMPTY.minusMillis((nowMicros - emptySinceMicros) / 1_000))
        : Optional.empty();
  }

  boolean hasExpired(long nowMicros) {
    return lifeLeft(nowMicros).filter(left -> left.toMillis() <= 0).isPresent();
  }

  private Group replacing(Member member) {
    Map<UUID, Member> changed = new LinkedHashMap<>(members);
    changed.put(member.id(), member);
    return new Group(name, ImmutableMap.copyOf(changed), leader, term, emptySinceMicros)
        .underHighest();
  }

  private Group underHighest() {
    List<Member> contenders = contenders();
    if (contenders.stream().anyMatch(each -> leader.equals(Optional.of(each.id())))) {
      return this;
    }
    return contenders.size() == 1
        ? ledBy(contenders.get(0))
        : new Group(name, members, Optional.empty(), term, emptySinceMicros);
  }
}
