package dev.strum.engine.rights;

import com.google.common.base.Ascii;
import com.google.common.base.Splitter;
import dev.strum.columns.UserException;
import dev.strum.pubsub.topic.TopicFilter;
import java.util.Arrays;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/**
 * One thing that a client may do, written as {@code publish:topic:plant/#} or {@code admin:ring}.
 *
 * @param pattern a filter of topics, or a name that may end in {@code *}. Empty for the ring
 */
public record Grant(Action action, Kind kind, String pattern) {
  /** {@link #ADMIN} of something includes all other actions on it. */
  public enum Action {
    PUBLISH,
    SUBSCRIBE,
    INGEST,
    QUERY,
    JOIN,
    ADMIN
  }

  /** What there are rights to, and the actions that each has besides {@link Action#ADMIN}. */
  public enum Kind {
    TOPIC(Action.PUBLISH, Action.SUBSCRIBE),
    STREAM(Action.INGEST, Action.QUERY),
    GROUP(Action.PUBLISH, Action.SUBSCRIBE),
    RING(Action.QUERY, Action.JOIN);

    @SuppressWarnings("ImmutableEnumChecker") // Set.of gives an immutable one.
    private final Set<Action> actions;

    Kind(Action... actions) {
      this.actions = Set.of(actions);
    }

    private boolean has(Action action) {
      return action == Action.ADMIN || actions.contains(action);
    }
  }

  /** Includes every other. */
  public static final Grant ALL = onRing(Action.ADMIN);

  private static final String ANY_REST = "*";

  public static Grant onRing(Action action) {
    return new Grant(action, Kind.RING, "");
  }

  /** Throws a {@link UserException} that says why, if the text is no grant. */
  public static Grant parse(String text) {
    List<String> parts = Splitter.on(':').limit(3).splitToList(text);
    Kind kind =
        Optional.of(parts)
            .filter(given -> given.size() > 1)
            .flatMap(given -> named(Kind.values(), given.get(1)))
            .orElseThrow(
                () -> fault(text, "write ACTION:KIND:NAME, with topic, stream or group as KIND"));
    Action[] actions = Arrays.stream(Action.values()).filter(kind::has).toArray(Action[]::new);
    String choices = Arrays.stream(actions).map(Grant::word).collect(Collectors.joining(", "));
    Action action =
        named(actions, parts.get(0))
            .orElseThrow(() -> fault(text, "a " + word(kind) + " has the actions " + choices));
    String pattern = parts.size() == 3 ? parts.get(2) : "";
    if (pattern.isEmpty() != (kind == Kind.RING)) {
      throw fault(text, pattern.isEmpty() ? "it needs a name at its end" : "the ring has no name");
    }
    if (kind == Kind.TOPIC) {
      try {
        var unused = TopicFilter.parse(pattern);
      } catch (IllegalArgumentException malformed) {
        throw fault(text, String.valueOf(malformed.getMessage()));
      }
    } else if (pattern.replaceFirst("\\*$", "").contains(ANY_REST)) {
      throw fault(text, "a * can only end a name");
    }
    return new Grant(action, kind, pattern);
  }

  /** Whether it gives that action on whatever its pattern stands for. */
  boolean gives(Action wanted, Kind wantedKind) {
    return kind == wantedKind && (action == wanted || action == Action.ADMIN);
  }

  /** For a stream, whose name ignores case, or a group. */
  boolean names(String name) {
    String own = fold(pattern);
    return own.endsWith(ANY_REST)
        ? fold(name).startsWith(own.substring(0, own.length() - 1))
        : fold(name).equals(own);
  }

  @Override
  public String toString() {
    return word(action) + ":" + word(kind) + (kind == Kind.RING ? "" : ":" + pattern);
  }

  private String fold(String name) {
    return kind == Kind.STREAM ? name.toLowerCase(Locale.ROOT) : name;
  }

  private static <T extends Enum<T>> Optional<T> named(T[] constants, String word) {
    return Arrays.stream(constants)
        .filter(each -> Ascii.equalsIgnoreCase(each.name(), word))
        .findAny();
  }

  private static String word(Enum<?> constant) {
    return Ascii.toLowerCase(constant.name());
  }

  private static UserException fault(String text, String cause) {
    return new UserException(
        UserException.Category.BAD_OPTION, "'%s' is not a grant: %s".formatted(text, cause));
  }
}
