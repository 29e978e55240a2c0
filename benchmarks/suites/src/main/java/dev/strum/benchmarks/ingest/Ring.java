package dev.strum.benchmarks.ingest;

import dev.strum.benchmarks.ring.NodeProcess;
import dev.strum.benchmarks.ring.Servers;
import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Meter;
import dev.strum.benchmarks.workload.Trial;
import dev.strum.benchmarks.workload.Variant;
import dev.strum.benchmarks.workload.Workload;
import dev.strum.client.Producer;
import dev.strum.client.Results;
import dev.strum.client.Script;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import dev.strum.columns.Batch;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.IntStream;

/** Node processes that form a ring, and a client of theirs. One thread uses it. */
public final class Ring implements AutoCloseable {
  private static final int STOP_LIMIT_SECONDS = 10;
  private static final String JAVA_OPTIONS = "STRUM_JAVA_OPTIONS";

  private final List<ProcessBuilder> commands = new ArrayList<>();
  private final List<Process> processes = new ArrayList<>();
  private final List<String> addresses = new ArrayList<>();
  private final Optional<Token> token;
  private final StrumClient client;
  private final SqlSession session;

  public Ring(Path launcher, Path folder, int size, List<String> javaOptions)
      throws IOException, InterruptedException {
    this(launcher, folder, size, javaOptions, false);
  }

  /** Returns once every node serves, and a ring of three could lose one. */
  public Ring(Path launcher, Path folder, int size, List<String> javaOptions, boolean isSecured)
      throws IOException, InterruptedException {
    String tokenFile = folder.resolve(name(0)).resolve("admin.token").toString();
    for (int node = 0; node < size; node++) {
      List<String> options = new ArrayList<>(List.of("--name", name(node)));
      options.addAll(node == 0 ? List.of() : List.of("--join", address(0)));
      if (isSecured) {
        options.addAll(node == 0 ? List.of("--secure") : List.of("--token", tokenFile));
      }
      addresses.add(Servers.freeAddress());
      ProcessBuilder command =
          NodeProcess.command(launcher, folder.resolve(name(node)), address(node), options);
      command
          .environment()
          .merge(JAVA_OPTIONS, String.join(" ", javaOptions), (users, ours) -> ours + " " + users);
      commands.add(command);
      processes.add(Servers.launch(command));
      Servers.awaitReady(process(node), name(node));
    }
    token = isSecured ? Optional.of(Token.from(tokenFile)) : Optional.empty();
    if (size >= 3) {
      awaitTolerance();
    }
    client = StrumClient.connect(addresses, token, StrumClient.DEFAULT_PATIENCE);
    session = client.session();
  }

  static String name(int node) {
    return "node-" + node;
  }

  List<Integer> nodes() {
    return IntStream.range(0, processes.size()).boxed().toList();
  }

  String address(int node) {
    return addresses.get(node);
  }

  public Process process(int node) {
    return processes.get(node);
  }

  Optional<Token> token() {
    return token;
  }

  StrumClient client() {
    return client;
  }

  Meter meter() {
    return new Meter(processes.stream().map(Process::toHandle).toList());
  }

  /** As kill -9 does. */
  void kill(List<Integer> nodes) {
    nodes.forEach(node -> process(node).destroyForcibly());
    nodes.forEach(node -> process(node).onExit().join());
  }

  void restart(List<Integer> nodes) throws IOException {
    for (int node : nodes) {
      processes.set(node, Servers.launch(commands.get(node)));
    }
    for (int node : nodes) {
      Servers.awaitReady(process(node), name(node));
    }
  }

  void awaitTolerance() throws IOException, InterruptedException {
    NodeProcess.awaitTolerance(address(0), token);
  }

  public void execute(String sql) {
    session.execute(sql);
  }

  /** Makes a stream for the plain input. */
  void createStream(String name, int partitions) {
    execute(
        "CREATE STREAM %s (%s) WITH ('partitions' = '%d')"
            .formatted(
                name, new Trial(Workload.TUMBLE, Variant.PLAIN, 0).inputColumns(), partitions));
  }

  /** Returns once all of the rows are durable. */
  @SuppressWarnings("FutureReturnValueIgnored") // Closing the producer reports any failure.
  void send(String stream, Iterable<Batch> batches) {
    try (Producer producer = client.producer(stream)) {
      batches.forEach(producer::send);
    }
  }

  /** Moves a stream's watermark past every row of an input. */
  void closeWindows(String stream) {
    execute("ALTER STREAM " + stream + " ADVANCE TO TIMESTAMP '2026-01-02 00:00:00'");
  }

  /** Reads back the rows that a stream has committed. */
  Checksum checksum(String stream) {
    BatchTally tally = new BatchTally();
    session.run(Script.of("SELECT * FROM " + stream).asSnapshot(), tally::write);
    return tally.checksum();
  }

  /** The rows of a statement such as SHOW, as text by column name. */
  List<Map<String, String>> show(String sql) {
    List<Map<String, String>> shown = new ArrayList<>();
    session.run(
        sql,
        new Results() {
          private Schema columns = Schema.of();

          @Override
          public void begin(Schema columns) {
            this.columns = columns;
          }

          @Override
          public void rows(Batch rows) {
            for (var values : Values.toRows(columns.types(), rows)) {
              Map<String, String> row = new HashMap<>();
              for (int i = 0; i < values.size(); i++) {
                row.put(columns.field(i).name(), Objects.toString(values.get(i)));
              }
              shown.add(row);
            }
          }
        });
    return shown;
  }

  @Override
  public void close() {
    session.close();
    client.close();
    processes.forEach(Process::destroy);
    for (Process process : processes) {
      process.onExit().completeOnTimeout(process, STOP_LIMIT_SECONDS, TimeUnit.SECONDS).join();
    }
    kill(nodes());
  }
}
