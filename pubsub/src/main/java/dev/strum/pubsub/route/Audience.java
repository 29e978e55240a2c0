package dev.strum.pubsub.route;

import dev.strum.pubsub.Event;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.Subscriber;
import dev.strum.pubsub.content.Condition;
import dev.strum.pubsub.content.ConditionIndex;
import dev.strum.pubsub.content.Summary;
import dev.strum.pubsub.topic.TopicFilter;
import java.util.ArrayList;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** A node's subscriptions that have one filter. Any thread may call. */
public final class Audience {
  public static final String CUT_OFF =
      "the subscriber's node was cut off from the ring, and messages may have been lost";

  /** One subscription. */
  public static final class Member {
    private final Interest interest;
    private final Subscriber subscriber;
    private final long firstEra;
    private volatile long lastEra = Long.MAX_VALUE;

    private Member(Interest interest, Subscriber subscriber, long firstEra) {
      this.interest = interest;
      this.subscriber = subscriber;
      this.firstEra = firstEra;
    }

    private void offer(Event event, long era) {
      if (firstEra <= era && era <= lastEra && !interest.excludes(event)) {
        subscriber.deliver(event);
      }
    }
  }

  private final TopicFilter filter;
  private final TopicFilter layer;
  private final Set<Member> unconditional = new LinkedHashSet<>();

  /** Of the unconditional, made at the first event after a change. */
  private volatile Member @Nullable [] snapshot;

  private volatile @Nullable ConditionIndex<Member> conditional;

  /**
   * Rises as one member replaces another. A delivery reads it first and once, and so serves exactly
   * one of the two, though it holds no lock.
   */
  private volatile long era;

  /** Other nodes' events come by that one layer, so those that several carry come once. */
  public Audience(TopicFilter filter, TopicFilter layer) {
    this.filter = filter;
    this.layer = layer;
  }

  public TopicFilter filter() {
    return filter;
  }

  public TopicFilter layer() {
    return layer;
  }

  /** A member that is replaced gets no more, but counts in the summary until it is removed. */
  public synchronized Member add(
      Interest interest, Subscriber subscriber, @Nullable Member replaced) {
    var member = new Member(interest, subscriber, replaced == null ? era : era + 1);
    if (interest.condition().equals(Condition.ALWAYS)) {
      unconditional.add(member);
      snapshot = null;
    } else {
      ConditionIndex<Member> index = conditional == null ? new ConditionIndex<>() : conditional;
      index.put(member, interest.condition());
      conditional = index;
    }
    if (replaced != null) {
      replaced.lastEra = era;
      era = member.firstEra;
    }
    return member;
  }

  /** Tells whether it was there. */
  public synchronized boolean remove(Member member) {
    if (unconditional.remove(member)) {
      snapshot = null;
      return true;
    }
    ConditionIndex<Member> index = conditional;
    if (index == null || !index.remove(member)) {
      return false;
    }
    conditional = index.isEmpty() ? null : index;
    return true;
  }

  public synchronized boolean isEmpty() {
    return unconditional.isEmpty() && conditional == null;
  }

  public synchronized Summary summary() {
    if (!unconditional.isEmpty()) {
      return Summary.ALL;
    }
    return conditional == null ? Summary.NONE : conditional.summary();
  }

  /** Holds no lock while subscribers run. */
  public void deliver(Handling handling) {
    Event event = handling.event();
    long now = era;
    Member[] members = snapshot;
    for (Member member : members == null ? takeSnapshot() : members) {
      member.offer(event, now);
    }
    ConditionIndex<Member> index = conditional;
    if (index != null) {
      index.match(handling.fields(), member -> member.offer(event, now));
    }
  }

  /** Tells every subscriber that its node has been out of touch. Holds no lock while they run. */
  public void reportMissed() {
    List<Member> members = new ArrayList<>();
    synchronized (this) {
      members.addAll(unconditional);
      if (conditional != null) {
        members.addAll(conditional.subscribers());
      }
    }
    members.forEach(member -> member.subscriber.missed(CUT_OFF));
  }

  private synchronized Member[] takeSnapshot() {
    Member[] members = unconditional.toArray(Member[]::new);
    snapshot = members;
    return members;
  }
}
