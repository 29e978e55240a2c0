package dev.strum.node.daemon;

import static dev.strum.node.daemon.TestRing.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.strum.columns.UserException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Scripts and lasting queries between the topics of a real Mosquitto, and its own clients. */
@Tag("long")
@Timeout(120)
class MosquittoTest {
  @TempDir Path folder;
  private Server broker;

  @BeforeEach
  void start() throws IOException {
    broker = Server.mosquitto(folder.resolve("mosquitto"));
  }

  @AfterEach
  void stop() throws IOException {
    broker.close();
  }

  @Test
  void aScriptReadsAndWritesThroughARestart() throws Exception {
    publish("in/boiler", "0", "--retain");
    String copy =
        tables() + "INSERT INTO doubled SELECT 2 * n, REPLACE(topic, 'in/', 'out/') FROM numbers";
    listen();
    LocalScript script = new LocalScript(copy);
    try (script) {
      Set<String> heard = new HashSet<>();
      eventually(() -> assertThat(gather(heard)).containsExactly("out/boiler 0"));
      broker.stop();
      broker.start();
      publish("in/pump", "1\n2");
      eventually(
          () ->
              assertThat(gather(heard))
                  .containsExactlyInAnyOrder("out/boiler 0", "out/pump 2", "out/pump 4"));
    }
  }

  @Test
  void aLastingQueryLosesNothingThroughRestartsOfTheBrokerAndOfTheNode() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      NodeProcess node = ring.add("a").launch().awaitReady();
      HttpDoor http = new HttpDoor(node);
      listen();
      http.sql(tables() + "INSERT INTO doubled SELECT 2 * n, 'out/all' FROM numbers");
      Set<String> heard = new HashSet<>();
      publish("in/a", "bad\n" + numbers(0, 1000));
      eventually(() -> assertThat(gather(heard)).hasSize(1000));

      broker.stop();
      broker.start();
      publish("in/a", numbers(1000, 2000));
      eventually(() -> assertThat(gather(heard)).hasSize(2000));

      publish("in/a", numbers(2000, 3000));
      node.kill();
      publish("in/a", numbers(3000, 4000));
      node.launch().awaitReady();
      eventually(() -> assertThat(gather(heard)).hasSize(4000));
      assertThat(heard)
          .isEqualTo(
              IntStream.range(0, 4000)
                  .mapToObj(n -> "out/all " + 2 * n)
                  .collect(Collectors.toSet()));
      assertThat(http.sql("SELECT DISTINCT text FROM insert_doubled_1_rejects"))
          .containsExactly("{\"text\":\"bad\"}");
    }
  }

  @Test
  void aRowsTopicIsMadeFitToPublishOn() throws Exception {
    listen();
    LocalScript.run(
        tables() + "INSERT INTO doubled VALUES (1, 'out/pump #2+'), (2, 'out/a\tb\uFFFF')");
    assertThat(gather(new HashSet<>())).containsExactlyInAnyOrder("out/pump _2_ 1", "out/a_b_ 2");
  }

  @Test
  void aRowWithNoTopicHoldsUpItsQuerySaysSoAndHasNoOtherRepeated() throws Exception {
    try (TestRing ring = new TestRing(folder)) {
      HttpDoor http = new HttpDoor(ring.add("a").launch().awaitReady());
      listen();
      http.sql(
          tables()
              + "INSERT INTO doubled SELECT n, CASE WHEN n < 199 THEN 'out/all' END FROM numbers");
      publish("in/a", numbers(0, 200));
      eventually(() -> assertThat(http.sql("SHOW QUERIES").get(0)).contains("written to table"));

      // Long enough for two more tries.
      assertThat(subscriber("-W", "5").inputReader(UTF_8).lines()).doesNotHaveDuplicates();
      assertThat(http.sql("SHOW QUERIES").get(0)).contains("a row has no topic");
      assertThat(http.sql("SELECT n FROM insert_doubled_1")).contains("{\"n\":199}");
    }
  }

  @Test
  void aBrokerThatIsNotThereIsAnError() throws IOException {
    broker.stop();
    assertThatThrownBy(() -> LocalScript.run(tables() + "TABLE numbers"))
        .isInstanceOf(UserException.class)
        .hasMessageContainingAll("table numbers: the broker at 127.0.0.1", "refused");
  }

  private String tables() {
    return """
        CREATE TABLE numbers (n INT, topic STRING METADATA)
          WITH ('connector' = 'mqtt', 'url' = 'mqtt://127.0.0.1:%d', 'topic' = 'in/+', 'format' = 'csv');
        CREATE TABLE doubled (n INT, topic STRING METADATA)
          WITH ('connector' = 'mqtt', 'url' = 'mqtt://127.0.0.1:%1$d', 'format' = 'csv');
        """
        .formatted(broker.port);
  }

  private static String numbers(int from, int to) {
    return IntStream.range(from, to).mapToObj(Integer::toString).collect(Collectors.joining("\n"));
  }

  /** A message a line. */
  private void publish(String topic, String lines, String... options) throws Exception {
    Process client =
        client("mosquitto_pub", List.of("-t", topic, "-l"), options)
            .redirectInput(Files.writeString(folder.resolve("lines"), lines + "\n").toFile())
            .start();
    assertThat(client.waitFor()).isZero();
  }

  /** Has the broker keep the results for {@link #gather}. */
  private void listen() throws Exception {
    assertThat(subscriber("-E").waitFor()).isZero();
  }

  private Set<String> gather(Set<String> heard) throws IOException {
    subscriber("-W", "1").inputReader(UTF_8).lines().forEach(heard::add);
    return heard;
  }

  private Process subscriber(String... options) throws IOException {
    return client("mosquitto_sub", List.of("-t", "out/#", "-v", "-c", "-i", "listener"), options)
        .start();
  }

  private ProcessBuilder client(String program, List<String> arguments, String... options) {
    List<String> command =
        new ArrayList<>(List.of(program, "-h", "127.0.0.1", "-p", "" + broker.port, "-q", "1"));
    command.addAll(arguments);
    command.addAll(List.of(options));
    return new ProcessBuilder(command).redirectError(ProcessBuilder.Redirect.DISCARD);
  }
}
