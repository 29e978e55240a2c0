package dev.strum.engine.connector.mqtt;

import dev.strum.columns.Type;
import dev.strum.engine.connector.Confinement;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.message.MessageSource;
import dev.strum.engine.plan.Plan;
import dev.strum.engine.plan.Table;
import dev.strum.engine.task.Progress;
import dev.strum.engine.task.Sink;
import dev.strum.engine.task.Source;
import java.time.InstantSource;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Subscribes and publishes to a broker that speaks MQTT 5, and reconnects when it is lost. */
public final class MqttConnector implements Connector {
  private final Confinement confinement;
  private final InstantSource clock;

  public MqttConnector(Confinement confinement, InstantSource clock) {
    this.confinement = confinement;
    this.clock = clock;
  }

  @Override
  public void check(Table table) {
    var unused = new MqttTable(table, confinement);
  }

  @Override
  public boolean isRemote() {
    return true;
  }

  @Override
  public Map<String, Type> metadata() {
    return Map.of(
        MqttTable.TOPIC,
        Type.STRING,
        "qos",
        Type.INT,
        "retained",
        Type.BOOLEAN,
        "timestamp",
        Type.timestamp(6));
  }

  @Override
  public List<Source> read(Plan.Scan scan, boolean timed, int parallelism, Progress progress) {
    return List.of(open(scan, MqttSubscription.newBookmark(), false, progress));
  }

  @Override
  public CompletableFuture<List<List<Long>>> begin(Table table, int parallelism) {
    return MessageSource.aside(
        () -> List.of(MqttSubscription.begin(new MqttTable(table, confinement))));
  }

  @Override
  public Source resume(Plan.Scan scan, boolean timed, List<Long> bookmark) {
    return open(scan, bookmark, true, new Progress());
  }

  @Override
  public List<Sink> write(Table table, int parallelism) {
    return List.of(new MqttSink(writable(table)));
  }

  @Override
  public void checkDeposit(Table table) {
    var unused = writable(table);
  }

  private Source open(Plan.Scan scan, List<Long> bookmark, boolean isLasting, Progress progress) {
    MqttTable table = new MqttTable(scan.table(), confinement);
    return new MessageSource(
        table.envelope,
        bookmark,
        () -> new MqttSubscription(table, scan, bookmark, isLasting, clock),
        progress);
  }

  private MqttTable writable(Table table) {
    MqttTable topic = new MqttTable(table, confinement);
    topic.checkWritable();
    return topic;
  }
}
