package dev.strum.engine.connector.kafka;

import dev.strum.columns.Batch;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.consumer.Consumer;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.Producer;
import org.apache.kafka.common.PartitionInfo;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Opens Kafka's clients with Strum's defaults, under a table's own properties. */
final class Clients {
  /** How long a question to a broker may take, before the broker is taken to be away. */
  static final Duration PATIENCE = Duration.ofSeconds(15);

  private static final Map<String, String> COMMON =
      Map.of(
          "enable.metrics.push", "false",
          "metric.reporters", "",
          // The system sizes the sockets' buffers, which Kafka would hold to 128 KB or less.
          "receive.buffer.bytes", "-1",
          "send.buffer.bytes", "-1");

  private static final Map<String, String> CONSUMER =
      Map.of(
          "allow.auto.create.topics", "false",
          "auto.offset.reset", "none",
          "default.api.timeout.ms", Long.toString(PATIENCE.toMillis()),
          "enable.auto.commit", "false",
          "isolation.level", "read_committed",
          "max.poll.records", Integer.toString(Batch.TARGET_ROWS));

  private static final Map<String, String> PRODUCER =
      Map.of(
          "batch.size",
          Integer.toString(1 << 18),
          "max.block.ms",
          Long.toString(PATIENCE.toMillis()));

  private Clients() {}

  static Consumer<byte[], byte[]> consumer(KafkaTable table, Map<String, String> more) {
    return new KafkaConsumer<>(
        settings(CONSUMER, table, more), new ByteArrayDeserializer(), new ByteArrayDeserializer());
  }

  static Producer<byte[], byte[]> producer(KafkaTable table, Map<String, String> more) {
    return new KafkaProducer<>(
        settings(PRODUCER, table, more), new ByteArraySerializer(), new ByteArraySerializer());
  }

  static Admin admin(KafkaTable table) {
    return Admin.create(settings(Map.of(), table, Map.of()));
  }

  /** Those that there are now. A topic that is missing has none. */
  static List<TopicPartition> partitions(
      KafkaTable table, Consumer<?, ?> consumer, Duration patience) {
    Stream<PartitionInfo> found =
        table.pattern.isPresent()
            ? consumer.listTopics(patience).values().stream()
                .flatMap(List::stream)
                .filter(
                    info ->
                        !info.topic().startsWith("__")
                            && table.pattern.get().matcher(info.topic()).matches())
            : table.topics.stream()
                .flatMap(topic -> consumer.partitionsFor(topic, patience).stream());
    return found.map(info -> new TopicPartition(info.topic(), info.partition())).toList();
  }

  private static Map<String, Object> settings(
      Map<String, String> defaults, KafkaTable table, Map<String, String> more) {
    Map<String, Object> settings = new HashMap<>();
    List.of(COMMON, defaults, table.properties, more).forEach(settings::putAll);
    return settings;
  }
}
