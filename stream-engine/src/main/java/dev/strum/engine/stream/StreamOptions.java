package dev.strum.engine.stream;

import dev.strum.columns.Names;
import dev.strum.columns.Schema;
import dev.strum.columns.UserException;
import dev.strum.columns.text.TextFormat;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.plan.Table;
import dev.strum.engine.state.KeyGroups;
import dev.strum.pubsub.topic.TopicFilter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * A stream's WITH clause, read.
 *
 * @param key the columns of its schema that pick a row's partition. With none, deliveries take
 *     turns
 * @param dedup the columns of its schema that identify a row
 * @param owner the query whose result it is
 */
public record StreamOptions(
    int partitions,
    List<Integer> key,
    List<Integer> dedup,
    Optional<Long> retentionMicros,
    Optional<Long> idleTimeoutMicros,
    Optional<String> owner) {
  public static final String REJECTS_SUFFIX = "_rejects";
  public static final String TOPIC = "topic";

  /** How the topics of queries' results begin. */
  public static final String RESULT_TOPICS = "streams/";

  private static final int MAX_PARTITIONS = KeyGroups.COUNT / 4;
  public static final int MAX_NAME_LENGTH = 200;

  /**
   * Reads the options of a stream.
   *
   * @throws UserException if one is malformed
   */
  public static StreamOptions of(Table stream) {
    TableOptions options = new TableOptions(stream);
    List<Integer> dedup = columns(stream, "dedup");
    List<Integer> key = columns(stream, "key");
    return new StreamOptions(
        options.integer("partitions", 1, MAX_PARTITIONS).orElse(1L).intValue(),
        Stream.of(key, dedup)
            .filter(columns -> !columns.isEmpty())
            .findFirst()
            .orElse(stream.primaryKey()),
        dedup,
        positiveDuration(options, "retention"),
        positiveDuration(options, "idle-timeout"),
        options.text(Table.OWNER));
  }

  /**
   * The topics whose messages a stream stores, if it has any.
   *
   * @throws UserException if the option is no filter that a stream may have
   */
  public static Optional<TopicFilter> topicOf(Table stream) {
    TableOptions options = new TableOptions(stream);
    Optional<String> filter = options.text(TOPIC).filter(text -> !text.isEmpty());
    if (filter.isPresent() && filter.get().startsWith(RESULT_TOPICS)) {
      throw options.error("'topic' cannot be a query's result; SELECT from its stream instead");
    }
    try {
      return filter.map(TopicFilter::parse);
    } catch (IllegalArgumentException malformed) {
      throw options.error("option 'topic': " + malformed.getMessage());
    }
  }

  /** The columns for which a later row replaces an earlier: the PRIMARY KEY, or else 'key'. */
  public static List<Integer> versionKey(Table table) {
    return table.isStream() && table.primaryKey().isEmpty()
        ? columns(table, "key")
        : table.primaryKey();
  }

  /** The options that a user may give a stream. */
  public static Set<String> keys() {
    Set<String> keys =
        new TreeSet<>(
            List.of("partitions", "key", "dedup", "retention", "idle-timeout", TOPIC, "format"));
    TextFormat.NAMES.forEach(format -> keys.addAll(TextFormat.optionKeys(format)));
    keys.removeIf(key -> key.endsWith(".ignore-parse-errors"));
    return keys;
  }

  /**
   * Checks a stream as a user declared it.
   *
   * @throws UserException if its name, an option or a computed column cannot be served
   */
  public static void check(Table declared) {
    TableOptions options = new TableOptions(declared);
    checkName(declared.name(), options);
    if (options.text("connector").isPresent()) {
      throw options.error("a stream is stored on the ring; for a 'connector', use CREATE TABLE");
    }
    options.allowOnly(keys());
    TextFormat.NAMES.forEach(options::textFormat);
    options.text("format").ifPresent(options::textFormat);
    var unused = topicOf(declared);
    StreamOptions read = of(declared);
    if (read.partitions > 1 && !read.dedup.isEmpty() && !read.dedup.containsAll(read.key)) {
      throw options.error(
          "'dedup' must name every column of 'key', so that a resent row meets the first");
    }
    if (read.idleTimeoutMicros.isPresent() && declared.eventTime().isEmpty()) {
      throw options.error("'idle-timeout' moves the watermark, so it needs a WATERMARK clause");
    }
    for (int column = 0; column < declared.schema().size() - Table.HIDDEN.size(); column++) {
      if (Hidden.LATE.isReadBy(declared, column)) {
        throw options.error(
            "column %s cannot be computed from _late; use a view"
                .formatted(declared.schema().field(column).name()));
      }
    }
  }

  /**
   * Checks what ALTER makes of a stream.
   *
   * @throws UserException if rows that are stored would no longer fit it
   */
  public static void checkChange(Table before, Table after) {
    TableOptions options = new TableOptions(after);
    StreamOptions old = of(before);
    StreamOptions changed = of(after);
    if (!old.owner.equals(changed.owner)) {
      throw options.error("option '%s' cannot be set".formatted(Table.OWNER));
    }
    check(withOwner(after, Optional.empty()));
    if (old.partitions != changed.partitions
        || (old.partitions > 1 && !keyNames(before, old).equals(keyNames(after, changed)))) {
      throw options.error(
          "'partitions', and the columns that pick one, are fixed when a stream is created");
    }

    if (old.owner.isPresent() && topicOf(after).isPresent()) {
      throw options.error(
          "only query %s writes to it, so it has no 'topic'".formatted(old.owner.get()));
    }
    if (!before.notNull().equals(after.notNull())) {
      throw options.error("an added column cannot be NOT NULL, since older rows have no value");
    }
  }

  /**
   * The same stream as a query's result: clients cannot write to it, and its time is the query's.
   */
  public static Table ownedBy(Table declared, String query) {
    return withOwner(declared, Optional.of(query));
  }

  /**
   * A query's result, with the further columns and the options that a new version gives it.
   *
   * @throws UserException if rows that are stored would no longer fit it
   */
  public static Table replaced(Table result, Table declared) {
    Table after =
        withOwner(widened(result, declared).withOptions(declared.options()), of(result).owner());
    checkChange(result, after);
    return after;
  }

  /** A query's result, with only the further columns of a new version. */
  public static Table widened(Table result, Table declared) {
    Table after = result;
    for (int column = result.stored().size(); column < declared.stored().size(); column++) {
      after = after.withColumn(declared.stored().field(column));
    }
    return after;
  }

  /** A stream that tells about another's rows. It has no time, and that one's retention. */
  public static Table beside(Table stream, String name, Schema stored, long streamId) {
    Map<String, String> options = new TreeMap<>(stream.options());
    options.keySet().retainAll(List.of("retention", Table.OWNER));
    return Table.plainStream(name, stored, Optional.empty(), options, streamId);
  }

  private static Table withOwner(Table stream, Optional<String> owner) {
    Map<String, String> options = new TreeMap<>(stream.options());
    options.compute(Table.OWNER, (key, old) -> owner.orElse(null));
    return new Table(
        stream.name(),
        stream.stored(),
        stream.notNull(),
        stream.schema(),
        stream.definitions(),
        stream.eventTime(),
        options,
        stream.streamId());
  }

  private static void checkName(String name, TableOptions options) {
    if (name.isEmpty() || name.length() > MAX_NAME_LENGTH) {
      throw options.error("a stream's name has from 1 to %d characters".formatted(MAX_NAME_LENGTH));
    }
    if (name.toLowerCase(Locale.ROOT).endsWith(REJECTS_SUFFIX)) {
      throw options.error(
          "names that end in %s are kept for the bad rows of streams".formatted(REJECTS_SUFFIX));
    }
  }

  private static List<String> keyNames(Table stream, StreamOptions options) {
    return options.key.stream().map(stream.schema().names()::get).toList();
  }

  private static Optional<Long> positiveDuration(TableOptions options, String key) {
    if (options.text(key).filter("none"::equalsIgnoreCase).isPresent()) {
      return Optional.empty();
    }
    Optional<Long> micros = options.durationMicros(key);
    if (micros.equals(Optional.of(0L))) {
      throw options.malformed(key, "longer than 0");
    }
    return micros;
  }

  private static List<Integer> columns(Table stream, String key) {
    TableOptions options = new TableOptions(stream);
    List<Integer> columns = new ArrayList<>();
    for (String name : options.text(key).map(text -> text.split(",", -1)).orElse(new String[0])) {
      int column = column(stream, key, name.strip());
      if (Hidden.ARRIVED.isReadBy(stream, column) || Hidden.LATE.isReadBy(stream, column)) {
        throw options.error(
            "option '%s' cannot use %s, which depends on when a row arrives"
                .formatted(key, name.strip()));
      }
      columns.add(column);
    }
    return List.copyOf(columns);
  }

  private static int column(Table stream, String key, String name) {
    List<String> names = stream.schema().names();
    return IntStream.range(0, names.size())
        .filter(column -> names.get(column).equalsIgnoreCase(name))
        .findFirst()
        .orElseThrow(
            () ->
                new TableOptions(stream)
                    .error(
                        "option '%s' names '%s', which is not a column; %s"
                            .formatted(
                                key,
                                name,
                                Names.nearest(name, names)
                                    .map("did you mean %s?"::formatted)
                                    .orElse("the columns are " + String.join(", ", names)))));
  }
}
