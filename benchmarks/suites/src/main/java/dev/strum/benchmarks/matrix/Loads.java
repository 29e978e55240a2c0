package dev.strum.benchmarks.matrix;

import com.google.protobuf.ByteString;
import dev.strum.benchmarks.strum.BatchTally;
import dev.strum.benchmarks.workload.Checksum;
import dev.strum.client.Producer;
import dev.strum.client.RowWriter;
import dev.strum.client.StrumClient;
import dev.strum.columns.Batch;
import dev.strum.columns.Column;
import dev.strum.columns.Type;
import dev.strum.columns.Values;
import dev.strum.columns.Watermarks;
import java.io.IOException;
import java.net.http.HttpRequest;
import java.net.http.HttpRequest.BodyPublishers;
import java.net.http.HttpResponse.BodyHandlers;
import java.util.Collections;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.Callable;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** The routes by which rows go into a stream. Each lasts until all are durable. */
final class Loads {
  private static final int CONNECTIONS = 4;
  private static final int TOPICS = 1000;

  /** Enough for writes to share their syncs, as those of many devices would. */
  private static final int CONNECTIONS_OF_SINGLE_ROWS = 32;

  private Loads() {}

  static Checksum files(Pass pass) throws Exception {
    ProcessBuilder command = ingest(pass, pass.sample.file(pass.cell.in()).toString());
    return load(pass, "", () -> Rig.run(command));
  }

  static Checksum pipe(Pass pass) throws Exception {
    var command = ingest(pass, "-").redirectInput(pass.sample.file(pass.cell.in()).toFile());
    return load(pass, "", () -> Rig.run(command));
  }

  static Checksum postBatches(Pass pass) throws Exception {
    return post(pass, pass.sample.texts(pass.cell.in()), CONNECTIONS);
  }

  static Checksum postRows(Pass pass) throws Exception {
    var rows = pass.sample.messages(pass.cell.in()).stream().map(ByteString::toByteArray).toList();
    return post(pass, rows, CONNECTIONS_OF_SINGLE_ROWS);
  }

  static Checksum batches(Pass pass) throws Exception {
    return load(pass, "", () -> send(pass.rig.client(), pass.sample));
  }

  /** Gives rows as Java objects, which it makes on the clock as a program would. */
  static Checksum rows(Pass pass) throws Exception {
    Type[] types = pass.sample.shape.schema.types().toArray(Type[]::new);
    return load(
        pass,
        "",
        () -> {
          try (RowWriter writer = pass.rig.client().writer(Sample.NAME)) {
            for (Batch batch : pass.sample.batches) {
              write(batch.columns().toArray(Column[]::new), types, batch.size(), writer);
            }
          }
        });
  }

  static Checksum embedded(Pass pass) throws Exception {
    StrumClient client = pass.rig.embedded();
    pass.rig.createStream(client, "");
    pass.timeHere(() -> send(client, pass.sample));
    return stored(client);
  }

  static Checksum mqtt(Pass pass) throws Exception {
    List<ByteString> messages = pass.sample.messages(pass.cell.in());
    String options = "WITH ('topic' = 'plant/+', 'format' = '%s')".formatted(pass.cell.in());
    List<String> topics = IntStream.range(0, TOPICS).mapToObj(i -> "plant/" + i).toList();
    return load(
        pass, options, () -> Mqtt.publish(pass.rig.node().port(), topics, messages, sent -> {}));
  }

  @SuppressWarnings("FutureReturnValueIgnored") // Closing the producer reports any failure.
  static void send(StrumClient client, Sample sample) {
    try (Producer producer = client.producer(Sample.NAME)) {
      sample.batches.forEach(batch -> producer.send(batch.withWatermark(Watermarks.NONE)));
    }
  }

  private static void write(Column[] columns, Type[] types, int rows, RowWriter writer) {
    for (int row = 0; row < rows; row++) {
      @Nullable Object[] values = new Object[types.length];
      for (int i = 0; i < values.length; i++) {
        values[i] = Values.get(columns[i], types[i], row);
      }
      writer.write(values);
    }
  }

  private static ProcessBuilder ingest(Pass pass, String path) throws IOException {
    return pass.rig.command("ingest", Sample.NAME, path, "--format", pass.cell.in().toString());
  }

  private static Checksum post(Pass pass, List<byte[]> bodies, int connections) throws Exception {
    Format format = pass.cell.in();
    String path = format == Format.LINE_PROTOCOL ? "/api/v2/write" : "/v1/streams/" + Sample.NAME;
    HttpRequest.Builder request = pass.rig.request(path).header("Content-Type", format.mediaType());
    Queue<byte[]> left = new ConcurrentLinkedQueue<>(bodies);
    Callable<Integer> sender =
        () -> {
          for (byte[] body = left.poll(); body != null; body = left.poll()) {
            var post = request.copy().POST(BodyPublishers.ofByteArray(body)).build();
            var answer = pass.rig.http.send(post, BodyHandlers.ofString());
            if (answer.statusCode() / 100 != 2) {
              throw new IOException(answer.body());
            }
          }
          return 0;
        };
    ExecutorService senders = Executors.newFixedThreadPool(connections);
    try {
      return load(
          pass,
          "",
          () -> {
            for (var sent : senders.invokeAll(Collections.nCopies(connections, sender))) {
              sent.get();
            }
          });
    } finally {
      senders.shutdownNow();
    }
  }

  private static Checksum load(Pass pass, String options, Pass.Work work) throws Exception {
    pass.rig.createStream(pass.rig.client(), options);
    pass.time(work);
    return stored(pass.rig.client());
  }

  private static Checksum stored(StrumClient client) {
    BatchTally tally = new BatchTally();
    Queries.snapshot(client, Operation.COPY.sql, tally);
    return tally.checksum();
  }
}
