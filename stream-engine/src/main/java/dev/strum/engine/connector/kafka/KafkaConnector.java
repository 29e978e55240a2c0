package dev.strum.engine.connector.kafka;

import dev.strum.columns.Type;
import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.Deposit;
import dev.strum.engine.connector.TableOptions;
import dev.strum.engine.connector.message.MessageSource;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import java.io.IOException;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Reads and writes topics. No class of Kafka's is loaded until a query uses one. */
public final class KafkaConnector implements Connector {
  /** Its other name, under which a table's PRIMARY KEY is the key of its messages. */
  public static final String UPSERT = "upsert-kafka";

  private final Confinement confinement;
  private final InstantSource clock;

  public KafkaConnector(Confinement confinement, InstantSource clock) {
    this.confinement = confinement;
    this.clock = clock;
  }

  @Override
  public void check(Table table) {
    var unused = new KafkaTable(table, confinement);
  }

  @Override
  public boolean isBounded(Table table) {
    return ScanRange.ends(new TableOptions(table));
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Map<String, Type> metadata() {
    return RecordAnatomy.METADATA;
  }

  @Override
  public boolean upserts(Table table) {
    return KafkaTable.upserts(table);
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    return Beginnings.find(new KafkaTable(scan.table(), confinement), parallelism).stream()
        .map(bookmark -> open(scan, bookmark, progress))
        .toList();
  }

  @Override
  public CompletableFuture<List<List<Long>>> begin(Table table, int parallelism) {
    return MessageSource.aside(
        () -> Beginnings.find(new KafkaTable(table, confinement), parallelism));
  }

  @Override
  public Source resume(Plan.Scan scan, boolean timed, List<Long> bookmark) {
    return open(scan, bookmark, new Progress());
  }

  @Override
  public List<Sink> write(Table table, int parallelism) {
    return List.of(KafkaSink.open(writable(table), Map.of()));
  }

  @Override
  public void checkDeposit(Table table) {
    var unused = writable(table);
  }

  @Override
  public Deposit deposit(Table table, String writer, long firstOffset) throws IOException {
    KafkaTable topic = writable(table);
    return topic.isTransactional()
        ? KafkaDeposit.open(topic, writer, firstOffset)
        : Connector.super.deposit(table, writer, firstOffset);
  }

  private Source open(Plan.Scan scan, List<Long> bookmark, Progress progress) {
    KafkaTable table = new KafkaTable(scan.table(), confinement);
    return new MessageSource(
        table.envelope,
        bookmark,
        () -> KafkaSubscription.open(table, scan, bookmark, clock),
        progress);
  }

  private KafkaTable writable(Table table) {
    KafkaTable topic = new KafkaTable(table, confinement);
    topic.checkWritable();
    return topic;
  }
}
