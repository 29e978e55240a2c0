package dev.strum.engine.rights;

import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant.Action;
import dev.strum.engine.rights.Grant.Kind;
import dev.strum.pubsub.topic.TopicFilter;
import java.util.List;

/** All that one client may do. It is immutable, and quick enough to ask about each message. */
public final class Rights {
  /** Those of an administrator, and of everybody on a ring that is not secured. */
  public static final Rights ALL = new Rights("", List.of(Grant.ALL));

  public static final Rights NONE = new Rights("", List.of());

  private final String holder;
  private final List<Grant> grants;
  private final boolean isAll;
  private final List<TopicFilter> published;
  private final List<TopicFilter> subscribed;

  /** Takes the name of the client's token, which has no slash. */
  public Rights(String holder, List<Grant> grants) {
    this.holder = holder;
    this.grants = List.copyOf(grants);
    isAll = grants.contains(Grant.ALL);
    published = filters(Action.PUBLISH);
    subscribed = filters(Action.SUBSCRIBE);
  }

  /**
   * Comes before the names that a client chooses for its sessions, subscriptions and deliveries, so
   * that it can neither read nor displace another's. An administrator has none, and so sees them
   * all.
   */
  public String prefix() {
    return isAll ? "" : holder + "/";
  }

  /** The name of a topic may be a valid filter. */
  public boolean allows(Action action, Kind kind, String name) {
    if (isAll) {
      return true;
    }
    if (kind == Kind.TOPIC) {
      TopicFilter wanted = TopicFilter.parse(name);
      return filters(action).stream().anyMatch(filter -> filter.covers(wanted));
    }
    return grants.stream().anyMatch(grant -> grant.gives(action, kind) && grant.names(name));
  }

  public boolean allows(Grant needed) {
    return allows(needed.action(), needed.kind(), needed.pattern());
  }

  /** Whether there is any grant for a stream or a group, or for watching the whole ring. */
  public boolean knows(Kind kind, String name) {
    return allows(Grant.onRing(Action.QUERY))
        || grants.stream().anyMatch(grant -> grant.kind() == kind && grant.names(name));
  }

  public boolean mayPublish(String topic) {
    return isAll || matches(published, topic);
  }

  public boolean mayReceive(String topic) {
    return isAll || matches(subscribed, topic);
  }

  /** Throws {@link #refusal} unless it is allowed. */
  public void require(Action action, Kind kind, String name) {
    require(new Grant(action, kind, name));
  }

  public void require(Grant needed) {
    if (!allows(needed)) {
      throw refusal(needed);
    }
  }

  /** Throws unless that action is allowed on something. */
  public void requireAny(Action action, Kind kind) {
    if (!isAll && grants.stream().noneMatch(grant -> grant.gives(action, kind))) {
      throw refusal(new Grant(action, kind, "NAME"));
    }
  }

  /** Throws unless some grant is of use in SQL, whose sessions are few and whose work is costly. */
  public void requireSql() {
    if (!allows(Grant.onRing(Action.QUERY))
        && grants.stream()
            .noneMatch(
                grant -> grant.kind() == Kind.STREAM || grant.gives(Action.ADMIN, Kind.TOPIC))) {
      throw refusal(new Grant(Action.QUERY, Kind.STREAM, "NAME"));
    }
  }

  public UserException refusal(Grant needed) {
    return new UserException(
        UserException.Category.FORBIDDEN,
        "this needs the grant %s, which the token '%s' lacks".formatted(needed, holder));
  }

  private List<TopicFilter> filters(Action action) {
    return grants.stream()
        .filter(grant -> grant.gives(action, Kind.TOPIC))
        .map(grant -> TopicFilter.parse(grant.pattern()))
        .toList();
  }

  private static boolean matches(List<TopicFilter> filters, String topic) {
    for (TopicFilter filter : filters) {
      if (filter.matches(topic)) {
        return true;
      }
    }
    return false;
  }
}
