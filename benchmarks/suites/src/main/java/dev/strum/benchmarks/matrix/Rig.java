package dev.strum.benchmarks.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.io.Closer;
import dev.strum.benchmarks.mqtt.Broker;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.client.StrumClient;
import dev.strum.columns.Schema;
import dev.strum.node.embed.EmbeddedStrum;
import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import org.jspecify.annotations.Nullable;

/** The servers that cells run against, each started when it is first wanted. One thread uses it. */
public final class Rig implements AutoCloseable {
  final HttpClient http = HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Where a route may leave a result as text. */
  final Path output;

  private final Path launcher;
  private final Path folder;
  private final Callable<String> kafkaStarter;
  private final Map<Operation, Answer> answers = new EnumMap<>(Operation.class);
  private final Closer started = Closer.create();
  private @Nullable Broker node;
  private @Nullable StrumClient client;
  private @Nullable EmbeddedStrum embedded;
  private @Nullable Broker mosquitto;
  private @Nullable String kafka;
  private @Nullable Sample sample;

  /** Whether the node's stream holds the whole sample. */
  private boolean isStored;

  /** What an operation must give, by whichever route. */
  record Answer(Schema schema, Checksum checksum) {}

  /** The starter starts a Kafka broker, and gives its address. */
  public Rig(Path launcher, Path folder, Callable<String> kafkaStarter) {
    this.launcher = launcher;
    this.folder = folder;
    this.kafkaStarter = kafkaStarter;
    output = folder.resolve("output");
  }

  /**
   * Runs a cell once to warm up, and then gives the medians of further runs. It is quickest to
   * measure cells of one shape and size together.
   *
   * @throws IllegalStateException if any run's answer is wrong
   */
  public Timing measure(Cell cell, int rows, int repeats) throws Exception {
    if (sample == null || sample.shape != cell.shape() || sample.rows != rows) {
      if (sample != null) {
        sample.deleteFiles();
      }
      sample = new Sample(cell.shape(), rows, folder);
      answers.clear();
      isStored = false;
    }
    List<Timing> runs = new ArrayList<>();
    for (int run = 0; run <= repeats; run++) {
      Pass pass = new Pass(this, cell, sample);
      answer(cell.operation()).checksum().require(cell.route().way.take(pass), cell.toString());
      runs.add(pass.timing());
    }
    return Timing.median(runs.subList(1, runs.size()));
  }

  /** A copy must give the rows as they were made, and the rest what the bare engine does. */
  Answer answer(Operation operation) throws IOException {
    Sample rows = Objects.requireNonNull(sample);
    if (!answers.containsKey(operation)) {
      answers.put(
          operation,
          operation == Operation.COPY
              ? new Answer(rows.shape.schema, rows.checksum())
              : Queries.tally(rows, rows.table(Format.COLUMNS) + operation.sql));
    }
    return Objects.requireNonNull(answers.get(operation));
  }

  Broker node() throws IOException {
    if (node == null) {
      node = Broker.strum(launcher, folder.resolve("node"));
      started.register(node.server().process()::destroy);
    }
    return node;
  }

  StrumClient client() throws IOException {
    if (client == null) {
      client = StrumClient.connect(node().server().address());
      started.register(client::close);
    }
    return client;
  }

  StrumClient embedded() throws InterruptedException {
    if (embedded == null) {
      embedded = EmbeddedStrum.start(folder.resolve("embedded"));
      started.register(embedded::close);
    }
    return embedded.client();
  }

  Broker mosquitto() throws IOException, InterruptedException {
    if (mosquitto == null) {
      mosquitto = Broker.mosquitto(folder);
      started.register(mosquitto::close);
    }
    return mosquitto;
  }

  String kafka() throws Exception {
    if (kafka == null) {
      kafka = kafkaStarter.call();
    }
    return kafka;
  }

  /** Replaces the stream with an empty one. */
  void createStream(StrumClient at, String options) {
    isStored = false;
    at.execute(
        "DROP STREAM IF EXISTS %1$s; CREATE STREAM %1$s (%2$s) %3$s"
            .formatted(Sample.NAME, Objects.requireNonNull(sample).shape.timedColumns(), options));
  }

  /** Sees that the node's stream holds the sample, with every window closed. */
  void store() throws IOException {
    if (!isStored) {
      createStream(client(), "");
      Loads.send(client(), Objects.requireNonNull(sample));
      client().execute("ALTER STREAM readings ADVANCE TO TIMESTAMP '2026-02-01 00:00:00'");
      isStored = true;
    }
  }

  HttpRequest.Builder request(String path) throws IOException {
    return HttpRequest.newBuilder(URI.create("http://" + node().server().address() + path));
  }

  /** A command that prints to {@link #output}. */
  ProcessBuilder command(String... arguments) throws IOException {
    List<String> command = new ArrayList<>(List.of(launcher.toString()));
    command.addAll(List.of(arguments));
    if (!arguments[0].equals("run")) {
      command.addAll(List.of("--node", node().server().address()));
    }
    return new ProcessBuilder(command).redirectOutput(output.toFile());
  }

  static void run(ProcessBuilder command) throws IOException, InterruptedException {
    Process process = command.start();
    String errors = new String(process.getErrorStream().readAllBytes(), UTF_8);
    if (process.waitFor() != 0) {
      throw new IOException(command.command() + " failed: " + errors);
    }
  }

  @Override
  public void close() throws IOException {
    started.close();
    if (node != null) {
      node.server().process().onExit().join();
    }
  }
}
