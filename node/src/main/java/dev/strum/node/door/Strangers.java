package dev.strum.node.door;

import io.netty.channel.Channel;
import io.netty.util.AttributeKey;

/**
 * The connections that have yet to show a good token. Anybody can open them, so they get little
 * memory, and make way when their places are needed. Any thread may call.
 */
public final class Strangers {
  private static final AttributeKey<Boolean> ACCEPTED = AttributeKey.valueOf("strum.accepted");

  private Strangers() {}

  public static boolean include(Channel connection) {
    return !connection.hasAttr(ACCEPTED);
  }

  /** The connection is a stranger no longer. */
  public static void accept(Channel connection) {
    connection.attr(ACCEPTED).set(true);
  }
}
