package dev.strum.benchmarks.matrix;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.strum.ReplayConnector;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.benchmarks.workload.Engine;
import dev.strum.benchmarks.workload.Tally;
import dev.strum.client.Cursor;
import dev.strum.client.Results;
import dev.strum.client.Row;
import dev.strum.client.Script;
import dev.strum.client.SqlSession;
import dev.strum.client.StrumClient;
import dev.strum.columns.Batch;
import dev.strum.columns.RowKind;
import dev.strum.columns.Schema;
import dev.strum.columns.Values;
import dev.strum.engine.connector.Connector;
import dev.strum.engine.connector.builtin.Connectors;
import dev.strum.engine.session.Session;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.time.LocalDateTime;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;

/** The routes by which a query's results come out. */
final class Queries {
  private static final int LIMIT_MINUTES = 3;

  private Queries() {}

  static Checksum engine(Pass pass) throws Exception {
    String script = pass.sample.table(pass.cell.in()) + pass.cell.operation().sql;
    if (pass.cell.out() == Format.COLUMNS) {
      List<Rig.Answer> answer = new ArrayList<>();
      pass.timeHere(() -> answer.add(tally(pass.sample, script)));
      return answer.get(0).checksum();
    }
    String file =
        "CREATE TABLE result (%s) WITH ('connector' = 'filesystem', 'path' = '-', 'format' = '%s');"
            .formatted(
                Shape.columns(pass.rig.answer(pass.cell.operation()).schema()), pass.cell.out());
    String insert =
        pass.sample.table(pass.cell.in())
            + file
            + "INSERT INTO result "
            + pass.cell.operation().sql;
    try (OutputStream output = Files.newOutputStream(pass.rig.output)) {
      pass.timeHere(() -> session(pass.sample, output).run(insert, "matrix", BatchTally::new));
    }
    return printed(pass);
  }

  /** Runs a script in this process, and folds what it selects. */
  static Rig.Answer tally(Sample sample, String script) {
    Map<BatchTally, Schema> results = new HashMap<>();
    session(sample, OutputStream.nullOutputStream())
        .run(
            script,
            "matrix",
            schema -> {
              BatchTally tally = new BatchTally(schema);
              results.put(tally, schema);
              return tally;
            });
    var result = results.entrySet().iterator().next();
    List<Schema.Field> fields = result.getValue().fields();
    int width = fields.size() - (RowKind.endsWithKinds(result.getValue()) ? 1 : 0);
    return new Rig.Answer(new Schema(fields.subList(0, width)), result.getKey().checksum());
  }

  static Session session(Sample sample, OutputStream output) {
    Map<String, Connector> connectors =
        new HashMap<>(Connectors.standard(InputStream.nullInputStream(), output));
    connectors.put("replay", new ReplayConnector(Sample.NAME, sample.batches));
    return new Session(connectors, Engine.PARALLELISM);
  }

  static Checksum run(Pass pass) throws Exception {
    String script = pass.sample.table(pass.cell.in()) + pass.cell.operation().sql;
    var command = pass.rig.command("run", "--format", pass.cell.out().ofResults(), "-e", script);
    pass.timeHere(() -> Rig.run(command));
    return printed(pass);
  }

  static Checksum sql(Pass pass) throws Exception {
    pass.rig.store();
    String format = pass.cell.out().ofResults();
    var command =
        pass.rig.command("sql", "--snapshot", "--format", format, "-e", pass.cell.operation().sql);
    pass.time(() -> Rig.run(command));
    return printed(pass);
  }

  /** Java's own HTTP client would cost more than the node does. */
  static Checksum http(Pass pass) throws Exception {
    pass.rig.store();
    var curl =
        new ProcessBuilder(
                "curl",
                "-sS",
                "--noproxy",
                "*",
                "-H",
                "Accept: " + pass.cell.out().mediaType(),
                "-d",
                pass.cell.operation().sql,
                pass.rig.request("/v1/sql?snapshot=true").build().uri().toString())
            .redirectOutput(pass.rig.output.toFile());
    pass.time(() -> Rig.run(curl));
    return printed(pass);
  }

  static Checksum batches(Pass pass) throws Exception {
    pass.rig.store();
    BatchTally tally = new BatchTally();
    pass.time(() -> snapshot(pass.rig.client(), pass.cell.operation().sql, tally));
    return tally.checksum();
  }

  static void snapshot(StrumClient client, String sql, BatchTally tally) {
    try (SqlSession session = client.session()) {
      session.run(Script.of(sql).asSnapshot(), tally::write);
    }
  }

  /** Takes narrow rows as Java objects. */
  static Checksum rows(Pass pass) throws Exception {
    pass.rig.store();
    Tally tally = new Tally();
    Script script = Script.of(pass.cell.operation().sql).asSnapshot();
    pass.time(
        () -> {
          try (Cursor<Row> rows = pass.rig.client().query(script).open()) {
            rows.forEachRemaining(row -> add(row, tally));
          }
        });
    return tally.checksum();
  }

  /** Lasts from CREATE until a reader has the whole committed result. */
  static Checksum lasting(Pass pass) throws Exception {
    pass.rig.store();
    StrumClient client = pass.rig.client();
    Fold fold = new Fold(pass.rig.answer(pass.cell.operation()).checksum());
    try (SqlSession session = client.session()) {
      pass.time(
          () -> {
            session.execute("CREATE STREAM results AS " + pass.cell.operation().sql);
            var ended =
                CompletableFuture.runAsync(() -> session.run("SELECT * FROM results", fold));
            CompletableFuture.anyOf(fold.whole, ended).get(LIMIT_MINUTES, TimeUnit.MINUTES);
          });
    } finally {
      client.execute("DROP STREAM IF EXISTS results");
    }
    return fold.whole.getNow(Checksum.EMPTY);
  }

  private static void add(Row row, Tally tally) {
    byte[] device = ((String) Objects.requireNonNull(row.get(0))).getBytes(UTF_8);
    long micros = Values.toMicros((LocalDateTime) Objects.requireNonNull(row.get(1)));
    tally.add(
        Tally.foldExact(Tally.foldText(0, device, 0, device.length), micros),
        Tally.foldApproximate(
            (Double) Objects.requireNonNull(row.get(2)),
            (Double) Objects.requireNonNull(row.get(3))));
  }

  private static Checksum printed(Pass pass) throws IOException {
    Schema schema = pass.rig.answer(pass.cell.operation()).schema();
    Checksum checksum = pass.cell.out().checksum(Files.newInputStream(pass.rig.output), schema);
    Files.delete(pass.rig.output);
    return checksum;
  }

  /** Folds a result that has no end, until it is the expected one. */
  private static final class Fold implements Results {
    final CompletableFuture<Checksum> whole = new CompletableFuture<>();

    private final Checksum expected;
    private BatchTally tally = new BatchTally();

    Fold(Checksum expected) {
      this.expected = expected;
    }

    @Override
    public void begin(Schema columns) {
      tally = new BatchTally(columns);
    }

    @Override
    public void rows(Batch rows) {
      tally.write(rows);
      if (expected.agreesWith(tally.checksum())) {
        whole.complete(tally.checksum());
      }
    }
  }
}
