package dev.strum.engine.plan;

import com.google.common.base.Joiner;
import dev.strum.columns.RowKind;
import dev.strum.columns.Schema;
import dev.strum.columns.Type;
import dev.strum.columns.expression.Expression;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Outside data, as CREATE TABLE declares it, or a stream, as CREATE STREAM does.
 *
 * <p>A stream has the {@link #HIDDEN} columns too. They end its {@code schema}, and its {@code
 * definitions} see them after the stored ones.
 *
 * @param stored the columns that the connector reads or writes
 * @param notNull those of the stored columns that are declared NOT NULL
 * @param schema the columns that queries see: stored and computed ones, in declared order
 * @param definitions each column of {@code schema} as an expression over {@code stored}
 * @param options the WITH clause, with its keys in lower case
 * @param streamId present for a stream, and never shared with another of the same name. It is 0
 *     until the stream has been created
 */
public record Table(
    String name,
    Schema stored,
    List<Integer> notNull,
    Schema schema,
    List<Expression> definitions,
    Optional<EventTime> eventTime,
    Map<String, String> options,
    OptionalLong streamId) {

  /** When a row was stored, the topic that it came by if any, and whether it was late. */
  public static final Schema HIDDEN =
      new Schema(
          List.of(
              new Schema.Field("_arrived", Type.instant(6)),
              new Schema.Field("_topic", Type.STRING),
              new Schema.Field("_late", Type.BOOLEAN)));

  /** The option of a stream that names the query whose result it is. */
  public static final String OWNER = "query";

  /** With a column's name after them, these give what that column holds of a message. */
  private static final String METADATA = "metadata of ";

  private static final String VIRTUAL = "virtual metadata of ";

  private static final String BY_ARRIVAL = "by arrival";
  private static final String PRIMARY_KEY = "primary key";
  private static final String REFERENCE = "as reference";

  /** The options that the engine notes for itself, and that no user may give. */
  private static final Set<String> NOTES = Set.of(BY_ARRIVAL, PRIMARY_KEY, REFERENCE);

  /** Outside data. */
  public Table(
      String name,
      Schema stored,
      List<Integer> notNull,
      Schema schema,
      List<Expression> definitions,
      Optional<EventTime> eventTime,
      Map<String, String> options) {
    this(name, stored, notNull, schema, definitions, eventTime, options, OptionalLong.empty());
  }

  /** A stream that computes no column, and refuses no NULL. */
  public static Table plainStream(
      String name,
      Schema stored,
      Optional<EventTime> eventTime,
      Map<String, String> options,
      long streamId) {
    Schema schema =
        new Schema(Stream.concat(stored.fields().stream(), HIDDEN.fields().stream()).toList());
    List<Expression> definitions =
        IntStream.range(0, schema.size())
            .<Expression>mapToObj(at -> new Expression.Reference(at, schema.field(at).type()))
            .toList();
    return new Table(
        name,
        stored,
        List.of(),
        schema,
        definitions,
        eventTime,
        options,
        OptionalLong.of(streamId));
  }

  public boolean isStream() {
    return streamId.isPresent();
  }

  /** Whether it holds an updating result, with each row's kind as its last stored column. */
  public boolean isChangelog() {
    return isStream() && options.containsKey(OWNER) && RowKind.endsWithKinds(stored);
  }

  /** How many of the schema's columns {@code *} stands for. They come first. */
  public int visibleColumns() {
    return schema.size() - (isStream() ? HIDDEN.size() : 0);
  }

  /**
   * This table with the clock as its watermark. A stream then has {@code _arrived} as its event
   * time, and other rows arrived at the watermark that they carry.
   */
  public Table byArrival() {
    if (!isStream()) {
      return withOptions(Map.of(BY_ARRIVAL, "true"));
    }
    EventTime arrival = new EventTime(visibleColumns(), 0);
    return new Table(
            name, stored, notNull, schema, definitions, Optional.of(arrival), options, streamId)
        .withOptions(Map.of(BY_ARRIVAL, "true"));
  }

  public boolean goesByArrival() {
    return options.containsKey(BY_ARRIVAL);
  }

  /** An outside table as it was before {@link #byArrival}. */
  public Table byOwnTime() {
    Map<String, String> own = new LinkedHashMap<>(options);
    own.remove(BY_ARRIVAL);
    return new Table(name, stored, notNull, schema, definitions, eventTime, own, streamId);
  }

  public Table withDefinitions(List<Expression> others) {
    return new Table(name, stored, notNull, schema, others, eventTime, options, streamId);
  }

  /** The columns of the schema that its PRIMARY KEY names, if it has one. */
  public List<Integer> primaryKey() {
    return Stream.ofNullable(options.get(PRIMARY_KEY))
        .flatMap(columns -> Stream.of(columns.split(",")))
        .map(Integer::valueOf)
        .toList();
  }

  /** The stored columns of its PRIMARY KEY. A computed one is -1. */
  public List<Integer> storedKey() {
    return primaryKey().stream().map(schema::field).map(stored.fields()::indexOf).toList();
  }

  /** Whether an option is one that Strum keeps for itself, and not one of the WITH clause. */
  public static boolean isNote(String key) {
    return NOTES.contains(key) || key.startsWith(METADATA) || key.startsWith(VIRTUAL);
  }

  public List<Metadata> metadata() {
    List<Metadata> found = new ArrayList<>();
    for (String column : stored.names()) {
      String key = options.getOrDefault(METADATA + column, options.get(VIRTUAL + column));
      if (key != null) {
        found.add(new Metadata(column, key, options.containsKey(VIRTUAL + column)));
      }
    }
    return found;
  }

  public Table withMetadata(List<Metadata> columns) {
    Map<String, String> added = new LinkedHashMap<>();
    columns.forEach(
        each -> added.put((each.isVirtual ? VIRTUAL : METADATA) + each.column, each.key));
    return withOptions(added);
  }

  /** This table as INSERT sees it, with no VIRTUAL column. */
  public Table asWritten() {
    Schema kept =
        new Schema(
            stored.fields().stream()
                .filter(field -> !options.containsKey(VIRTUAL + field.name()))
                .toList());
    if (kept.equals(stored)) {
      return this;
    }
    List<Integer> all = IntStream.range(0, kept.size()).boxed().toList();
    return new Table(
            name,
            kept,
            all.stream()
                .filter(i -> notNull.contains(stored.fields().indexOf(kept.field(i))))
                .toList(),
            kept,
            all.stream()
                .<Expression>map(i -> new Expression.Reference(i, kept.field(i).type()))
                .toList(),
            Optional.empty(),
            options)
        .withPrimaryKey(
            primaryKey().stream().map(schema::field).map(kept.fields()::indexOf).toList());
  }

  /** Options may hold passwords, and are left out. */
  @Override
  public String toString() {
    return name + schema;
  }

  public Table withPrimaryKey(List<Integer> columns) {
    return columns.isEmpty()
        ? this
        : withOptions(Map.of(PRIMARY_KEY, Joiner.on(',').join(columns)));
  }

  /**
   * This table as a {@link JoinBound.Lookup} reads it. That is apart from any other reading of it,
   * since those may be kept waiting until this one is done.
   */
  public Table asReference() {
    return withOptions(Map.of(REFERENCE, options.getOrDefault(REFERENCE, "") + "+"));
  }

  public boolean isReference() {
    return options.containsKey(REFERENCE);
  }

  /** This table with these options in place of, or beside, its own. */
  public Table withOptions(Map<String, String> changes) {
    Map<String, String> merged = new LinkedHashMap<>(options);
    merged.putAll(changes);
    return new Table(name, stored, notNull, schema, definitions, eventTime, merged, streamId);
  }

  /** This table with one more stored column, after all but the hidden ones. */
  public Table withColumn(Schema.Field column) {
    int place = visibleColumns();
    List<Schema.Field> storedFields = new ArrayList<>(stored.fields());
    storedFields.add(column);
    List<Schema.Field> fields = new ArrayList<>(schema.fields());
    fields.add(place, column);
    List<Expression> moved = new ArrayList<>();
    for (Expression definition : definitions) {
      moved.add(
          definition.substitute(
              read ->
                  read.index() < stored.size()
                      ? read
                      : new Expression.Reference(read.index() + 1, read.type())));
    }
    moved.add(place, new Expression.Reference(stored.size(), column.type()));
    return new Table(
        name,
        new Schema(storedFields),
        notNull,
        new Schema(fields),
        List.copyOf(moved),
        eventTime.map(
            time -> time.column < place ? time : new EventTime(time.column + 1, time.delayMicros)),
        options,
        streamId);
  }

  /**
   * A column that holds a fact about a message, and no part of its payload.
   *
   * @param key the connector's name for that fact
   * @param isVirtual whether it is only read
   */
  public record Metadata(String column, String key, boolean isVirtual) {}

  /**
   * The WATERMARK clause.
   *
   * @param column a TIMESTAMP column of the table's {@code schema}
   * @param delayMicros how far a live stream's watermark stays behind its newest row
   * @param laterColumns in a query's result, other columns of the same window that never come
   *     before {@code column}, so that the watermark speaks for them too
   */
  public record EventTime(int column, long delayMicros, List<Integer> laterColumns) {
    public EventTime(int column, long delayMicros) {
      this(column, delayMicros, List.of());
    }
  }
}
