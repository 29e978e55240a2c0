package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.apache.kafka.clients.admin.NewPartitions;
import org.apache.kafka.clients.admin.RecordsToDelete;
import org.apache.kafka.clients.consumer.OffsetAndMetadata;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.TopicPartition;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Scripts that read and write the topics of a real broker. */
@Tag("long")
@Timeout(value = 90, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class KafkaScriptsTest {
  private static final String ENDS = ", 'scan.bounded.mode' = 'latest-offset'";
  private static final String LOOKS_OFTEN =
      ", 'scan.topic-partition-discovery.interval' = '100 ms'";
  private static TestKafka kafka;

  @BeforeAll
  static void start(@TempDir Path folder) throws Exception {
    kafka = new TestKafka(folder);
  }

  @AfterAll
  static void stop() {
    kafka.close();
  }

  @Test
  void keysAndMetadataGoOutAndComeBack() {
    kafka.create("keyed", 3);
    String table =
        table(
            """
            k_id INT, note STRING, sent TIMESTAMP(3) METADATA FROM 'timestamp',
            headers MAP<STRING, BYTES> METADATA, topic STRING METADATA VIRTUAL
            """,
            "keyed",
            """
            , 'key.format' = 'json', 'key.fields' = 'k_id', 'key.fields-prefix' = 'k_',
            'value.format' = 'csv', 'value.fields-include' = 'EXCEPT_KEY'
            """
                + ENDS);
    List<String> rows =
        LocalScript.run(
            table
                + """
            INSERT INTO t VALUES (1, 'a,b', TIMESTAMP '2026-03-01 12:00:00.5', MAP['z', x'01', 'a', x'02']),
              (2, 'c', TIMESTAMP '2026-03-01 12:00:01', NULL);
            SELECT * FROM t ORDER BY k_id
            """);
    assertThat(rows)
        .containsExactly(
            "1|a,b|2026-03-01T12:00:00.500|[[a, 02], [z, 01]]|keyed",
            "2|c|2026-03-01T12:00:01|[]|keyed");
    assertThat(kafka.read("keyed"))
        .map(record -> record.key() + " " + record.value())
        .containsExactlyInAnyOrder("{\"id\":1} \"a,b\"", "{\"id\":2} c");
  }

  @Test
  void startsAndEndsWhereItIsTold() throws Exception {
    kafka.create("range", 1);
    kafka.send(
        IntStream.range(0, 5)
            .mapToObj(n -> new ProducerRecord<String, String>("range", 0, 1000L * n, null, "" + n))
            .toList());
    kafka
        .admin
        .alterConsumerGroupOffsets(
            "old", Map.of(new TopicPartition("range", 0), new OffsetAndMetadata(4)))
        .all()
        .get();
    Function<String, List<String>> read =
        options ->
            LocalScript.run(table("n INT", "range", ", 'format' = 'csv', " + options) + "TABLE t");

    assertThat(read.apply("'properties.group.id' = 'old'" + ENDS)).containsExactly("4");
    assertThat(read.apply("'properties.group.id' = 'new'" + ENDS)).hasSize(5);
    assertThat(read.apply("'scan.startup.mode' = 'latest-offset'" + ENDS)).isEmpty();
    assertThat(
            read.apply(
                """
        'scan.startup.mode' = 'timestamp', 'scan.startup.timestamp-millis' = '500',
        'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:3'
        """))
        .containsExactly("1", "2");

    kafka
        .admin
        .deleteRecords(Map.of(new TopicPartition("range", 0), RecordsToDelete.beforeOffset(3)))
        .all()
        .get();
    assertThatThrownBy(
            () ->
                read.apply(
                    "'scan.startup.mode' = 'specific-offsets', 'scan.startup.specific-offsets' = 'partition:0,offset:1'"
                        + ENDS))
        .hasMessageContaining("does not have the offsets {range-0=1}");
    assertThatThrownBy(
            () -> LocalScript.run(table("n INT", "missing", ", 'format' = 'csv'") + "TABLE t"))
        .hasMessage("table t: Kafka has no topic 'missing'");
  }

  @Test
  void readsOnlyWhatIsCommittedAndEndsAtAMarker() {
    kafka.create("marked", 1);
    try (var producer = kafka.producer(Map.of("transactional.id", "test"))) {
      producer.initTransactions();
      for (int n = 1; n <= 2; n++) {
        producer.beginTransaction();
        var unused = producer.send(new ProducerRecord<>("marked", "" + n));
        producer.flush();
        (n == 1 ? (Runnable) producer::commitTransaction : (Runnable) producer::abortTransaction)
            .run();
      }
    }
    assertThat(LocalScript.run(table("n INT", "marked", ", 'format' = 'csv'" + ENDS) + "TABLE t"))
        .containsExactly("1");
  }

  @Test
  void aBadMessageStopsASelectAndGoesToALastingQuerysRejects() {
    kafka.create("mixed", 1);
    kafka.send("mixed", 0, "{\"n\":1}", "{\"n\":\"x\"}", null, "{\"n\":3}");
    String table = table("n INT", "mixed", ", 'format' = 'json'" + ENDS);

    assertThatThrownBy(() -> LocalScript.run(table + "TABLE t"))
        .hasMessageContainingAll("topic mixed, partition 0, offset 1", "json.ignore-parse-errors");
    assertThat(
            LocalScript.run(
                table + "SELECT * FROM t /*+ OPTIONS('json.ignore-parse-errors' = 'true') */"))
        .containsExactly("1", "3");
    assertThat(
            LocalScript.run(
                table + "CREATE STREAM s AS SELECT * FROM t; TABLE s; SELECT text FROM s_rejects"))
        .containsExactly("1", "3", "{\"n\":\"x\"}");
  }

  @Test
  void aWindowWaitsForEveryPartition() {
    kafka.create("timed", 3);
    for (int partition = 0; partition < 3; partition++) {
      kafka.send("timed", partition, at(0), at(partition == 2 ? 10 : 50));
    }
    try (LocalScript script = new LocalScript(counts("timed", ""))) {
      eventually(() -> assertThat(script.rows).containsExactly("0|3"));
      kafka.send("timed", 2, at(11), at(20));
      eventually(() -> assertThat(script.rows).containsExactly("0|3", "10|2"));
    }
  }

  @Test
  void partitionsAndTopicsAreFoundAsTheyAreAdded() throws Exception {
    kafka.create("grown-a", 2);
    String options = ", 'format' = 'csv', 'scan.startup.mode' = 'latest-offset'" + LOOKS_OFTEN;
    String table = table("n INT, topic STRING METADATA", "grown-a", options);
    kafka.send("grown-a", 0, "0");
    try (LocalScript named = new LocalScript(table + "TABLE t").awaitStart();
        LocalScript matched =
            new LocalScript(
                    table.replace("'topic' = 'grown-a'", "'topic-pattern' = 'grown-.*'")
                        + "TABLE t")
                .awaitStart()) {
      kafka.admin.createPartitions(Map.of("grown-a", NewPartitions.increaseTo(4))).all().get();
      kafka.create("grown-b", 1);
      kafka.send("grown-a", 2, "2");
      kafka.send("grown-a", 3, "3");
      kafka.send("grown-b", 0, "4");
      eventually(() -> assertThat(named.rows).containsExactlyInAnyOrder("2|grown-a", "3|grown-a"));
      eventually(
          () ->
              assertThat(matched.rows)
                  .containsExactlyInAnyOrder("2|grown-a", "3|grown-a", "4|grown-b"));
    }
  }

  @Test
  void aDeletedTopicOfAPatternHoldsNoWindowOpenAndIsReadAfreshIfItComesBack() throws Exception {
    kafka.create("brief-a", 1);
    kafka.create("brief-b", 1);
    kafka.send("brief-a", 0, at(0), at(20));
    kafka.send("brief-b", 0, at(0), at(10));
    try (LocalScript script = new LocalScript(matching(counts("brief-.*", LOOKS_OFTEN)))) {
      eventually(() -> assertThat(script.rows).containsExactly("0|2"));
      kafka.delete("brief-b");
      eventually(() -> assertThat(script.rows).containsExactly("0|2", "10|1"));

      kafka.create("brief-b", 1);
      kafka.send("brief-b", 0, at(21), at(22), at(30));
      kafka.delete("brief-a");
      eventually(() -> assertThat(script.rows).containsExactly("0|2", "10|1", "20|3"));
    }
  }

  @Test
  void aSourceWhoseLastTopicIsDeletedFollowsTheClockIfItIsToldTo() throws Exception {
    kafka.create("last-a", 1);
    kafka.send("last-a", 0, at(0), at(10));
    String counts = counts("last-.*", LOOKS_OFTEN + ", 'idle-timeout' = '3 s'");
    try (LocalScript script = new LocalScript(matching(counts))) {
      eventually(() -> assertThat(script.rows).contains("0|1"));
      kafka.delete("last-a");
      eventually(() -> assertThat(script.rows).containsExactly("0|1", "10|1"));
    }
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aDeletedTopicThatWasNamedOrHadAnEndToReachIsAnError(boolean hasEnd) throws Exception {
    String topic = "needed-" + hasEnd;
    kafka.create(topic, 1);
    kafka.send(topic, 0, at(0), at(10));
    String end =
        ", 'scan.bounded.mode' = 'specific-offsets', 'scan.bounded.specific-offsets' = 'partition:0,offset:9'";
    try (LocalScript script = new LocalScript(counts(topic, LOOKS_OFTEN + (hasEnd ? end : "")))) {
      eventually(() -> assertThat(script.rows).containsExactly("0|1"));
      kafka.delete(topic);
      assertThatThrownBy(script::join).hasMessageContainingAll("no longer has", topic);
    }
  }

  @Test
  void aTopicThatWasMadeAgainWhileTheRingWasDownIsNotReadAtTheOldOffsets(@TempDir Path folder)
      throws Exception {
    kafka.create("remade", 1);
    kafka.send("remade", 0, "1", "2");
    try (TestRing ring = new TestRing(folder)) {
      NodeProcess node = ring.add("a").launch().awaitReady();
      HttpDoor http = new HttpDoor(node);
      http.sql(table("n INT", "remade", ", 'format' = 'csv'") + "CREATE STREAM seen AS TABLE t");
      eventually(() -> assertThat(http.sql("SELECT n FROM seen")).hasSize(2));

      node.kill();
      kafka.delete("remade");
      kafka.create("remade", 1);
      kafka.send("remade", 0, "3", "4", "5");
      HttpDoor again = new HttpDoor(node.launch().awaitReady());

      eventually(
          () ->
              assertThat(again.sql("SHOW QUERIES").get(0))
                  .contains("'remade' has been deleted and made again"));
      assertThat(again.sql("SELECT n FROM seen")).hasSize(2);
    }
  }

  @Test
  void aMessageThatIsTooLargeWaitsAndSaysSoUntilItsTopicTakesIt(@TempDir Path folder)
      throws Exception {
    kafka.create("narrow", 1);
    kafka.limitMessages("narrow", 1000);
    try (TestRing ring = new TestRing(folder)) {
      HttpDoor http = new HttpDoor(ring.add("a").launch().awaitReady());
      String script =
          table("note STRING", "narrow", ", 'format' = 'raw'")
              + """
              CREATE STREAM sizes (n INT);
              INSERT INTO t SELECT REPEAT('x', n) FROM sizes;
              INSERT INTO sizes VALUES (200), (2000), (300)
              """;
      assertThat(
              http.send("/v1/sql", BodyPublishers.ofString(script), BodyHandlers.ofString())
                  .statusCode())
          .isEqualTo(200);
      eventually(
          () ->
              assertThat(http.sql("SHOW QUERIES").get(0))
                  .contains("its rows to be written to table t", "larger than"));

      kafka.limitMessages("narrow", 10_000);
      eventually(
          () ->
              assertThat(kafka.values("narrow"))
                  .map(String::length)
                  .containsExactly(200, 2000, 300));
    }
  }

  @Test
  void aTopicOfNothingButBadMessagesGivesNoWindow() {
    kafka.create("junk", 1);
    kafka.send("junk", 0, "x", "y");
    assertThat(LocalScript.run(counts("junk", ENDS + ", 'csv.ignore-parse-errors' = 'true'")))
        .isEmpty();
  }

  @Test
  void silentPartitionsFollowTheClockIfTheyAreToldTo() {
    kafka.create("quiet", 3);
    kafka.send("quiet", 0, at(1), at(2), at(12));
    try (LocalScript script = new LocalScript(counts("quiet", ", 'idle-timeout' = '300 ms'"))) {
      eventually(() -> assertThat(script.rows).containsExactly("0|2", "10|1"));
    }
  }

  @Test
  void anUpdatingResultGoesOutAsUpsertsAndTombstones() {
    kafka.create("votes", 2);
    kafka.create("few", 2);
    String script =
        table("name STRING", "votes", ", 'format' = 'raw'")
            + """
            CREATE TABLE few (name STRING PRIMARY KEY NOT ENFORCED, n BIGINT)
              WITH (%s, 'key.format' = 'raw', 'value.format' = 'csv');
            INSERT INTO few SELECT name, COUNT(*) FROM t GROUP BY name HAVING COUNT(*) < 3
            """
                .formatted(kafka.options("upsert-kafka", "few"));
    LocalScript running = new LocalScript(script);
    try (running) {
      kafka.send("votes", 0, "a", "b", "a");
      eventually(() -> assertThat(latest("few")).isEqualTo(Map.of("a", "a,2", "b", "b,1")));
      kafka.send("votes", 1, "a", "b");
      eventually(() -> assertThat(latest("few")).isEqualTo(Map.of("b", "b,2")));
    }
  }

  @Test
  void logsInWithAPasswordThatNoErrorShows() {
    kafka.create("guarded", 1);
    kafka.send("guarded", 0, "1");
    String script =
        table(
                    "n INT",
                    "guarded",
                    """
            , 'format' = 'csv', 'properties.security.protocol' = 'SASL_PLAINTEXT', 'properties.sasl.mechanism' = 'PLAIN',
            'properties.sasl.jaas.config' = 'org.apache.kafka.common.security.plain.PlainLoginModule required username="strum" $;'
            """
                        + ENDS)
                .replace(kafka.address, kafka.guardedAddress)
            + "TABLE t";

    assertThat(LocalScript.run(script.replace("$", "password=\"" + TestKafka.PASSWORD + "\"")))
        .containsExactly("1");
    for (String login : List.of("password=\"hunter2\"", "password=\"a\" hunter2", "hunter2")) {
      assertThatThrownBy(() -> LocalScript.run(script.replace("$", login)))
          .isInstanceOf(UserException.class)
          .hasNoCause()
          .hasMessageNotContaining("hunter2");
    }
  }

  private static Map<String, String> latest(String topic) {
    Map<String, String> latest = new HashMap<>();
    kafka.read(topic).forEach(record -> latest.compute(record.key(), (key, old) -> record.value()));
    return latest;
  }

  private static String counts(String topic, String options) {
    return table("ts TIMESTAMP(3), WATERMARK FOR ts AS ts", topic, ", 'format' = 'csv'" + options)
        + """
        SELECT EXTRACT(SECOND FROM window_start), COUNT(*)
        FROM TUMBLE(TABLE t, DESCRIPTOR(ts), INTERVAL '10' SECOND) GROUP BY window_start, window_end
        """;
  }

  private static String matching(String script) {
    return script.replace("'topic' =", "'topic-pattern' =");
  }

  private static String at(int second) {
    return "2020-01-01 00:00:%02d".formatted(second);
  }

  private static String table(String columns, String topic, String options) {
    return "CREATE TABLE t (%s) WITH (%s%s);\n"
        .formatted(columns, kafka.options("kafka", topic), options);
  }
}
