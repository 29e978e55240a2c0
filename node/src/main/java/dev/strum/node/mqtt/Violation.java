package dev.strum.node.mqtt;

import dev.strum.pubsub.topic.Topics;

/** A client has broken the protocol or passed a limit, which ends its connection. */
final class Violation extends RuntimeException {
  private final Reason reason;

  Violation(Reason reason, String cause) {
    super(cause, null, false, false);
    this.reason = reason;
  }

  static void require(boolean isKept, Reason reason, String rule) {
    if (!isKept) {
      throw new Violation(reason, rule);
    }
  }

  /** The cause begins with the place, such as "in the will". */
  static void requireTopic(String topic, Reason reason, String place) {
    try {
      Topics.check(topic);
    } catch (IllegalArgumentException wrong) {
      throw new Violation(reason, place + ", " + wrong.getMessage());
    }
  }

  Reason reason() {
    return reason;
  }
}
