package dev.strum.pubsub.route;

import dev.strum.pubsub.topic.TopicFilter;
import java.util.Collection;

/** Where one topic's events go. */
public final class Route {
  private final Audience[] audiences;
  private final Outlet[] outlets;

  Route(Collection<Audience> audiences, Collection<Outlet> outlets) {
    this.audiences = audiences.toArray(Audience[]::new);
    this.outlets = outlets.toArray(Outlet[]::new);
  }

  public boolean isEmpty() {
    return audiences.length == 0 && outlets.length == 0;
  }

  /** Gives the event to this node's subscribers. */
  public void deliver(Handling handling) {
    for (Audience audience : audiences) {
      audience.deliver(handling);
    }
  }

  /** Gives it to those whose events come by one layer. */
  public void deliver(Handling handling, TopicFilter layer) {
    for (Audience audience : audiences) {
      if (audience.layer().equals(layer)) {
        audience.deliver(handling);
      }
    }
  }

  /** Sends an event that was published on this node everywhere else. */
  public void forward(Handling handling) {
    for (Outlet outlet : outlets) {
      outlet.take(handling);
    }
  }
}
