package dev.strum.benchmarks.matrix;

import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import java.io.IOException;
import java.io.OutputStream;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import org.apache.kafka.clients.admin.Admin;
import org.apache.kafka.clients.admin.NewTopic;
import org.apache.kafka.clients.consumer.KafkaConsumer;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.apache.kafka.common.serialization.ByteArrayDeserializer;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** The routes through a Kafka topic of one partition, with one row a message. */
final class Topics {
  private static final int PRODUCER_BATCH_BYTES = 256 << 10;

  private Topics() {}

  static Checksum read(Pass pass) throws Exception {
    String table =
        table(pass, fill(pass), pass.cell.in(), ", 'scan.bounded.mode' = 'latest-offset'");
    BatchTally tally = new BatchTally();
    try (SqlSession session = pass.rig.client().session()) {
      pass.time(() -> session.run(table + "SELECT * FROM topic", tally::write));
    }
    return tally.checksum();
  }

  /** Lasts from INSERT until a consumer has every committed row. */
  static Checksum write(Pass pass) throws Exception {
    pass.rig.store();
    String topic = create(pass);
    Inbox inbox = new Inbox(pass.sample.rows);
    StrumClient client = pass.rig.client();
    pass.time(
        () -> {
          client.execute(
              table(pass, topic, pass.cell.out(), "") + "INSERT INTO topic " + Operation.COPY.sql);
          consume(pass, topic, inbox);
        });
    try (var queries = client.query("SHOW QUERIES").open()) {
      queries.forEachRemaining(query -> client.execute("DROP STREAM " + query.get("name")));
    }
    return inbox.checksum(pass.cell.out(), pass.sample.shape.schema);
  }

  static Checksum bareConsumer(Pass pass) throws Exception {
    String topic = fill(pass);
    Inbox inbox = new Inbox(pass.sample.rows);
    pass.timeHere(() -> consume(pass, topic, inbox));
    return inbox.checksum(pass.cell.in(), pass.sample.shape.schema);
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The rows are read back.
  static Checksum bareProducer(Pass pass) throws Exception {
    String topic = create(pass);
    List<ByteString> messages = pass.sample.messages(pass.cell.in());
    Map<String, Object> settings =
        Map.of("bootstrap.servers", pass.rig.kafka(), "batch.size", PRODUCER_BATCH_BYTES);
    pass.timeHere(
        () -> {
          try (var producer =
              new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer())) {
            messages.forEach(
                each -> producer.send(new ProducerRecord<>(topic, each.toByteArray())));
          }
        });
    Inbox inbox = new Inbox(pass.sample.rows);
    consume(pass, topic, inbox);
    return inbox.checksum(pass.cell.in(), pass.sample.shape.schema);
  }

  private static void consume(Pass pass, String topic, Inbox inbox) throws Exception {
    Map<String, Object> settings =
        Map.of(
            "bootstrap.servers",
            pass.rig.kafka(),
            "auto.offset.reset",
            "earliest",
            "isolation.level",
            "read_committed",
            "fetch.max.wait.ms",
            10,
            "receive.buffer.bytes",
            -1);
    try (var consumer =
        new KafkaConsumer<>(settings, new ByteArrayDeserializer(), new ByteArrayDeserializer())) {
      consumer.assign(List.of(new TopicPartition(topic, 0)));
      for (int count = 0; count < pass.sample.rows; ) {
        var records = consumer.poll(Duration.ofMinutes(1));
        if (records.isEmpty() && records.nextOffsets().isEmpty()) {
          throw new IOException("only " + count + " messages came");
        }
        records.forEach(record -> inbox.add(UnsafeByteOperations.unsafeWrap(record.value())));
        count += records.count();
      }
    }
  }

  /** Has the engine write the sample to a new topic, since only it can spell every format. */
  private static String fill(Pass pass) throws Exception {
    String topic = create(pass);
    String script =
        pass.sample.table(Format.COLUMNS)
            + table(pass, topic, pass.cell.in(), "")
            + "INSERT INTO topic "
            + Operation.COPY.sql;
    Queries.session(pass.sample, OutputStream.nullOutputStream())
        .run(script, "matrix", BatchTally::new);
    return topic;
  }

  private static String create(Pass pass) throws Exception {
    String topic = UUID.randomUUID().toString();
    try (Admin admin = Admin.create(Map.of("bootstrap.servers", pass.rig.kafka()))) {
      admin.createTopics(List.of(new NewTopic(topic, 1, (short) 1))).all().get();
    }
    return topic;
  }

  private static String table(Pass pass, String topic, Format format, String options)
      throws Exception {
    return """
    CREATE TABLE topic (%s) WITH ('connector' = 'kafka', 'topic' = '%s', 'format' = '%s',
      'properties.bootstrap.servers' = '%s'%s);
    """
        .formatted(
            Shape.columns(pass.sample.shape.schema), topic, format, pass.rig.kafka(), options);
  }
}
