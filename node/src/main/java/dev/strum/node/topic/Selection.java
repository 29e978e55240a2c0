package dev.strum.node.topic;

import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.engine.rights.Rights;
import dev.strum.node.door.Conditions;
import dev.strum.pubsub.Interest;
import dev.strum.pubsub.topic.TopicFilter;

/**
 * Which messages a client asks for, as it wrote it.
 *
 * @param filter empty for all topics
 * @param where a SQL condition, or empty for none
 */
public record Selection(String filter, String where) {
  /**
   * This may load the SQL grammar, and so is no work for a network thread.
   *
   * @throws UserException if either part is malformed, or the client may not have all of those
   *     topics
   */
  Interest parse(Rights rights) {
    TopicFilter topics = topics();
    rights.require(Grant.Action.SUBSCRIBE, Grant.Kind.TOPIC, topics.toString());
    Interest all = Interest.in(topics);
    return where.isEmpty() ? all : all.where(Conditions.parse(where));
  }

  private TopicFilter topics() {
    try {
      return filter.isEmpty() ? TopicFilter.ALL : TopicFilter.parse(filter);
    } catch (IllegalArgumentException refusal) {
      throw new UserException(
          UserException.Category.BAD_VALUE, String.valueOf(refusal.getMessage()));
    }
  }
}
