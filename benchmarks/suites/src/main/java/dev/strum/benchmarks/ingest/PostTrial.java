package dev.strum.benchmarks.ingest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import dev.strum.benchmarks.workload.Input;
import dev.strum.benchmarks.workload.InputText;
import dev.strum.benchmarks.workload.Meter;
import dev.strum.benchmarks.workload.ServerRun;
import dev.strum.benchmarks.workload.Workload;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpClientAgent;
import io.vertx.core.http.HttpClientConnection;
import io.vertx.core.http.HttpClientOptions;
import io.vertx.core.http.HttpClientResponse;
import io.vertx.core.http.HttpConnectOptions;
import io.vertx.core.http.HttpMethod;
import io.vertx.core.http.HttpResponseExpectation;
import io.vertx.core.http.RequestOptions;
import io.vertx.core.net.HostAndPort;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * Posts one row of JSON a request, over HTTP/1.1 connections that are spread over the nodes. Each
 * waits for an answer before it sends again.
 */
public final class PostTrial implements AutoCloseable {
  public static final int CONNECTIONS = 100;

  private static final int ANSWER_LIMIT_MILLIS = 60_000;
  private final RequestOptions post =
      new RequestOptions()
          .setMethod(HttpMethod.POST)
          .setURI("/v1/streams/readings")
          .putHeader("Content-Type", "application/json");

  private final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
  private final HttpClientAgent client;
  private final List<HttpClientConnection> connections = new ArrayList<>();
  private final Ring ring;
  private final List<Buffer> bodies;

  public PostTrial(Ring ring, Input input) {
    this.ring = ring;
    HttpClientOptions options = new HttpClientOptions();
    ring.token()
        .ifPresent(
            token -> {
              token.trust().secure(options);
              post.putHeader("Authorization", token.authorization());
            });
    client = vertx.createHttpClient(options);
    InputText text = new InputText(input, Workload.JSON);
    bodies =
        input
            .blocks()
            .flatMap(block -> new String(text.lines(block, false), US_ASCII).lines())
            .map(Buffer::buffer)
            .toList();
    for (int i = 0; i < CONNECTIONS; i++) {
      HostAndPort node = HostAndPort.parseAuthority(ring.address(i % ring.nodes().size()), 0);
      connections.add(
          client
              .connect(new HttpConnectOptions().setHost(node.host()).setPort(node.port()))
              .await());
    }
  }

  /** Lasts until a new stream has acknowledged every row, and then reads them back. */
  public ServerRun run() {
    ring.createStream("readings", 1);
    AtomicInteger next = new AtomicInteger();
    Meter meter = ring.meter();
    List<Future<Void>> senders = new ArrayList<>();
    for (HttpClientConnection connection : connections) {
      Promise<Void> done = Promise.promise();
      post(connection, next, done);
      senders.add(done.future());
    }
    Future.all(senders).await();
    ServerRun run = new ServerRun(meter.read(), ring.checksum("readings"));
    ring.execute("DROP STREAM readings");
    return run;
  }

  private void post(HttpClientConnection connection, AtomicInteger next, Promise<Void> done) {
    int row = next.getAndIncrement();
    if (row >= bodies.size()) {
      done.complete();
      return;
    }
    connection
        .request(post)
        .compose(
            request ->
                request
                    .idleTimeout(ANSWER_LIMIT_MILLIS)
                    .send(bodies.get(row))
                    .expecting(HttpResponseExpectation.SC_OK)
                    .compose(HttpClientResponse::body))
        .onComplete(answer -> post(connection, next, done), done::fail);
  }

  @Override
  public void close() {
    vertx.close().await();
  }
}
