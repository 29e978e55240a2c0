package dev.strum.pubsub;

import dev.strum.pubsub.content.Condition;
import dev.strum.pubsub.topic.TopicFilter;

/**
 * Which events a subscription wants.
 *
 * @param condition over the event's payload, or {@link Condition#ALWAYS}
 * @param group if not empty, each event goes to just one of the ring's subscriptions, live or in a
 *     mailbox, that have this group, filter and condition
 * @param exceptPublisher if not empty, that publisher's events are left out, as by MQTT's no-local.
 *     A shared subscription ignores it
 */
public record Interest(
    TopicFilter filter, Condition condition, String group, String exceptPublisher) {
  /**
   * The most live subscriptions of a node, and the most filters of a ring's durable ones, each by
   * its {@link #weight}.
   */
  public static final long MAX_HELD = Runtime.getRuntime().maxMemory() / (16 << 10);

  // Each of these takes about as much heap as a plain subscription, which is 2 KB.
  private static final int LEVELS_AS_ONE = 8;
  private static final int CHARACTERS_AS_ONE = 256;
  private static final int CHARACTERS_OF_CONDITION_AS_ONE = 64;

  public static Interest in(TopicFilter filter) {
    return new Interest(filter, Condition.ALWAYS, "", "");
  }

  public Interest where(Condition newCondition) {
    return new Interest(filter, newCondition, group, exceptPublisher);
  }

  public Interest sharedBy(String newGroup) {
    return new Interest(filter, condition, newGroup, exceptPublisher);
  }

  public Interest except(String publisher) {
    return new Interest(filter, condition, group, publisher);
  }

  public boolean isShared() {
    return !group.isEmpty();
  }

  /** As how many subscriptions it counts toward a limit. */
  public int weight() {
    return 1
        + filter.levels().size() / LEVELS_AS_ONE
        + (filter.toString().length() + group.length()) / CHARACTERS_AS_ONE
        + condition.text().length() / CHARACTERS_OF_CONDITION_AS_ONE;
  }

  public boolean excludes(Event event) {
    return !exceptPublisher.isEmpty() && exceptPublisher.equals(event.publisher());
  }
}
