package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Futures;
import java.io.OutputStream;
import java.io.PrintStream;
import java.io.StringReader;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.stream.Stream;
import kafka.server.KafkaConfig;
import kafka.server.KafkaRaftServer;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.AlterConfigOp;
import org.apache.kafka.clients.admin.ConfigEntry;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.ConsumerRecord;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.config.ConfigResource;
import org.apache.kafka.common.security.plain.PlainLoginModule;
import org.apache.kafka.common.serialization.StringDeserializer;
import org.apache.kafka.common.serialization.StringSerializer;
import org.apache.kafka.common.utils.Time;
import org.apache.kafka.metadata.storage.Formatter;

/** A real broker in this process, on 127.0.0.1, and clients of it. */
final class TestKafka implements AutoCloseable {
  static final String PASSWORD = "opens3same";

  final String address = "127.0.0.1:" + TestRing.freePort();

  /** Lets in the user {@code strum} alone. */
  final String guardedAddress = "127.0.0.1:" + TestRing.freePort();

  final Admin admin;
  private final KafkaProducer<String, String> producer;
  private final KafkaConfig settings;
  private KafkaRaftServer server;

  TestKafka(Path folder) throws Exception {
    String controller = "127.0.0.1:" + TestRing.freePort();
    Properties properties = new Properties();
    properties.load(
        new StringReader(
            """
        node.id=0
        process.roles=broker,controller
        controller.listener.names=CONTROLLER
        controller.quorum.voters=0@%s
        listeners=CONTROLLER://%1$s,PLAINTEXT://%s,SASL_PLAINTEXT://%s
        listener.security.protocol.map=CONTROLLER:PLAINTEXT,PLAINTEXT:PLAINTEXT,SASL_PLAINTEXT:SASL_PLAINTEXT
        sasl.enabled.mechanisms=PLAIN
        listener.name.sasl_plaintext.plain.sasl.jaas.config=%s required user_strum="%s";
        auto.create.topics.enable=false
        log.cleaner.enable=false
        # Retention goes by timestamps, and those of the tests are years old.
        log.retention.ms=-1
        offsets.topic.num.partitions=1
        offsets.topic.replication.factor=1
        transaction.state.log.num.partitions=1
        transaction.state.log.replication.factor=1
        transaction.state.log.min.isr=1
        """
                .formatted(
                    controller,
                    address,
                    guardedAddress,
                    PlainLoginModule.class.getName(),
                    PASSWORD)));
    properties.setProperty("log.dirs", folder.toString());
    settings = KafkaConfig.fromProps(properties);
    new Formatter()
        .setPrintStream(new PrintStream(OutputStream.nullOutputStream()))
        .setClusterId(Uuid.randomUuid().toString())
        .setNodeId(0)
        .setControllerListenerName("CONTROLLER")
        .addDirectory(folder.toString())
        .setMetadataLogDirectory(folder.toString())
        .run();
    start();
    admin = Admin.create(Map.of("bootstrap.servers", address));
    producer = producer(Map.of("metadata.max.age.ms", "200", "linger.ms", "20"));
  }

  void start() {
    server = new KafkaRaftServer(settings, Time.SYSTEM);
    server.startup();
  }

  void stop() {
    server.shutdown();
    server.awaitShutdown();
  }

  void create(String topic, int partitions) {
    admin
        .createTopics(List.of(new NewTopic(topic, partitions, (short) 1)))
        .all()
        .toCompletionStage()
        .toCompletableFuture()
        .join();
    eventually(() -> assertThat(producer.partitionsFor(topic)).hasSize(partitions));
  }

  void delete(String topic) {
    Futures.getUnchecked(admin.deleteTopics(List.of(topic)).all());
  }

  void limitMessages(String topic, int bytes) {
    var limit = new ConfigEntry("max.message.bytes", Integer.toString(bytes));
    Futures.getUnchecked(
        admin
            .incrementalAlterConfigs(
                Map.of(
                    new ConfigResource(ConfigResource.Type.TOPIC, topic),
                    List.of(new AlterConfigOp(limit, AlterConfigOp.OpType.SET))))
            .all());
  }

  /** The start of a WITH clause. */
  String options(String connector, String topic) {
    return "'connector' = '%s', 'properties.bootstrap.servers' = '%s', 'topic' = '%s'"
        .formatted(connector, address, topic);
  }

  KafkaProducer<String, String> producer(Map<String, String> more) {
    Map<String, Object> all = new HashMap<>(more);
    all.put("bootstrap.servers", address);
    return new KafkaProducer<>(all, new StringSerializer(), new StringSerializer());
  }

  /** Waits until they are stored. */
  void send(String topic, int partition, String... values) {
    send(
        Stream.of(values)
            .map(value -> new ProducerRecord<String, String>(topic, partition, null, value))
            .toList());
  }

  void send(List<ProducerRecord<String, String>> records) {
    records.stream().map(producer::send).toList().forEach(Futures::getUnchecked);
  }

  /** All that is committed in a topic now. */
  List<ConsumerRecord<String, String>> read(String topic) {
    Map<String, Object> properties =
        Map.of(
            "bootstrap.servers",
            address,
            "isolation.level",
            "read_committed",
            "auto.offset.reset",
            "earliest",
            "fetch.max.wait.ms",
            "20");
    try (var consumer =
        new KafkaConsumer<>(properties, new StringDeserializer(), new StringDeserializer())) {
      consumer.assign(
          consumer.partitionsFor(topic).stream()
              .map(info -> new TopicPartition(topic, info.partition()))
              .toList());
      Map<TopicPartition, Long> ends = consumer.endOffsets(consumer.assignment());
      List<ConsumerRecord<String, String>> records = new ArrayList<>();
      while (ends.keySet().stream().anyMatch(each -> consumer.position(each) < ends.get(each))) {
        consumer.poll(Duration.ofMillis(50)).forEach(records::add);
      }
      return records;
    }
  }

  List<String> values(String topic) {
    return read(topic).stream().map(ConsumerRecord::value).toList();
  }

  @Override
  public void close() {
    producer.close(Duration.ZERO);
    admin.close(Duration.ZERO);
    stop();
  }
}
