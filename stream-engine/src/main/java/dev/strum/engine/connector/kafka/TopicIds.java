package dev.strum.engine.connector.kafka;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ExecutionException;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.DescribeTopicsOptions;
import org.apache.kafka.common.KafkaException;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.errors.UnknownTopicOrPartitionException;

/**
 * Tells a topic from an earlier one of the same name. Kafka's consumer does not: it would go on at
 * the old offsets, and pass over the new topic's first messages.
 */
final class TopicIds implements AutoCloseable {
  /** Also what a broker older than 2.8 gives for every topic. */
  static final long UNKNOWN = 0;

  private final Admin admin;

  TopicIds(KafkaTable table) {
    admin = Clients.admin(table);
  }

  /** Half of each id, which is random. A topic that the broker does not have is left out. */
  Map<String, Long> of(Set<String> topics, Duration patience) throws InterruptedException {
    var options = new DescribeTopicsOptions().timeoutMs(Math.toIntExact(patience.toMillis()));
    Map<String, Long> ids = new HashMap<>();
    for (var answer : admin.describeTopics(topics, options).topicNameValues().entrySet()) {
      try {
        Uuid id = answer.getValue().get().topicId();
        ids.put(answer.getKey(), id.getLeastSignificantBits());
      } catch (ExecutionException failed) {
        if (!(failed.getCause() instanceof UnknownTopicOrPartitionException)) {
          throw failed.getCause() instanceof KafkaException own ? own : new KafkaException(failed);
        }
      }
    }
    return ids;
  }

  @Override
  public void close() {
    admin.close(Duration.ZERO);
  }
}
