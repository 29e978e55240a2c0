package dev.strum.node.group;

import dev.strum.engine.rights.Grant.Action;
import java.util.Locale;

/** What a client can ask about groups. */
public enum Operation {
  PING(Action.SUBSCRIBE),
  LIST(Action.SUBSCRIBE),
  CREATE(Action.ADMIN),
  DELETE(Action.ADMIN),
  JOIN(Action.SUBSCRIBE),
  LEAVE(Action.SUBSCRIBE),
  MEMBERS(Action.SUBSCRIBE),
  CONNECT(Action.PUBLISH),
  DISCONNECT(Action.PUBLISH),
  SEND(Action.PUBLISH),
  LEADER(Action.SUBSCRIBE),
  SYNC(Action.SUBSCRIBE),
  FIRE(Action.PUBLISH);

  /** What the client must be allowed on the group, if the request names one. */
  final Action action;

  Operation(Action action) {
    this.action = action;
  }

  /** Its {@code op} on a WebSocket. */
  String wireName() {
    return "group." + name().toLowerCase(Locale.ROOT);
  }
}
