package dev.strum.engine.query;

import dev.strum.columns.Schema;
import dev.strum.engine.plan.Stage;
import dev.strum.engine.plan.Stretch;
import dev.strum.engine.plan.Table;
import dev.strum.engine.stream.Streams;
import dev.strum.engine.stream.Transactions;
import dev.strum.ring.NodeId;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;

/**
 * A lasting query, as plain data. Rows that it cannot compute go to its target's rejects.
 *
 * @param sql the statement, for people
 * @param stages they read streams, constants and outside tables, and give the target's stored
 *     columns
 * @param target a stream that exists
 * @param ownsTarget whether CREATE STREAM AS made the two together
 * @param timed whether the result's watermark speaks for the target's event time
 * @param startsNow whether to skip the rows that its streams hold when it is created
 * @param shedding present if its terms have it shed
 * @param export the outside table that the target's rows go on to, if that is what it is for
 * @param stretch that of the target's rows
 */
public record Query(
    String name,
    String sql,
    List<Stage> stages,
    Table target,
    boolean ownsTarget,
    boolean timed,
    int parallelism,
    boolean startsNow,
    Optional<Duration> idleTimeout,
    Terms terms,
    Optional<Shedding> shedding,
    Optional<Export> export,
    Stretch stretch) {

  /** An outside table, and the node that writes to it. */
  public record Export(Table table, NodeId node) {}

  /** A query that any node may run, and whose rows stay in its target. */
  public Query(
      String name,
      String sql,
      List<Stage> stages,
      Table target,
      boolean ownsTarget,
      boolean timed,
      int parallelism,
      boolean startsNow,
      Optional<Duration> idleTimeout) {
    this(
        name,
        sql,
        stages,
        target,
        ownsTarget,
        timed,
        parallelism,
        startsNow,
        idleTimeout,
        Terms.NONE,
        Optional.empty(),
        Optional.empty(),
        Stretch.INSTANT);
  }

  /** Stands for a query whose stored plan cannot be read. It has only a name, and cannot run. */
  static Query outline(String name) {
    Schema none = Schema.of();
    Table target =
        new Table(
            name,
            none,
            List.of(),
            none,
            List.of(),
            Optional.empty(),
            Map.of(),
            OptionalLong.empty());
    return new Query(name, "", List.of(), target, false, false, 1, false, Optional.empty());
  }

  /** The same, with another node to write to its outside table. */
  public Query exportingFrom(NodeId node) {
    return new Query(
        name,
        sql,
        stages,
        target,
        ownsTarget,
        timed,
        parallelism,
        startsNow,
        idleTimeout,
        terms,
        shedding,
        export.map(was -> new Export(was.table, node)),
        stretch);
  }

  public boolean isOutline() {
    return stages.isEmpty();
  }

  public List<Table> streamsRead() {
    return Stage.reads(stages).stream()
        .map(read -> read.scan().table())
        .filter(Table::isStream)
        .toList();
  }

  /** The streams that were made with it, and go with it. */
  public List<Table> streamsOwned() {
    return Stream.concat(
            Stream.of(target).filter(own -> ownsTarget), shedding.map(Shedding::reports).stream())
        .toList();
  }

  public boolean owns(Table stream) {
    return streamsOwned().stream().anyMatch(own -> own.streamId().equals(stream.streamId()));
  }

  /** Where its results go, under its unique name. */
  public Transactions results(Streams streams, String writer) {
    return streams.transactions(target, writer, timed);
  }

  public Transactions rejects(Streams streams, String writer) {
    return streams.transactions(streams.rejectsOf(target), writer, false);
  }
}
