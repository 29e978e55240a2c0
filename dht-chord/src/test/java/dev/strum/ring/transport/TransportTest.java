package dev.strum.ring.transport;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.util.concurrent.Uninterruptibles;
import com.google.protobuf.ByteString;
import dev.strum.proto.ChordMessage;
import dev.strum.proto.Parcel;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.NodeId;
import dev.strum.ring.Peer;
import io.vertx.core.Handler;
import io.vertx.core.Vertx;
import io.vertx.core.VertxOptions;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServer;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.net.impl.ConnectionBase;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeoutException;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssertAlternative;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(60)
class TransportTest {
  private static final long RING = 7;
  private static final Duration LONG = Duration.ofSeconds(30);
  private static final Duration BRIEF = Duration.ofMillis(100);
  private static final ByteString HELLO = ByteString.copyFromUtf8("hello");
  private static final ByteString LARGEST = ByteString.copyFrom(new byte[Calls.MAX_BYTES]);
  private static final Parcel PARCEL =
      Parcel.newBuilder().setChord(ChordMessage.getDefaultInstance()).build();

  private final List<Station> stations = new ArrayList<>();

  /** A transport with a port and a network thread of its own. */
  private final class Station {
    final Vertx vertx = Vertx.vertx(new VertxOptions().setEventLoopPoolSize(1));
    final BlockingQueue<Peer> senders = new LinkedBlockingQueue<>();
    final CompletableFuture<Throwable> fault = new CompletableFuture<>();
    final Semaphore hangUps = new Semaphore(0);
    final CountDownLatch thaw = new CountDownLatch(1);
    final Peer peer;
    final Transport transport;
    final Host host;
    volatile Handler<HttpServerRequest> service;

    Station(long id) {
      this(RING, id, 1, 0, LONG, LONG);
    }

    Station(long ring, long id, long incarnation, int port, Duration patience, Duration idleLimit) {
      HttpServer server =
          vertx
              .createHttpServer()
              .connectionHandler(this::watch)
              .requestHandler(request -> service.handle(request))
              .listen(port, "127.0.0.1")
              .await();
      peer = new Peer(new NodeId(id), "n" + id, "127.0.0.1:" + server.actualPort(), incarnation);
      transport =
          new Transport(Dialer.plain(vertx), ring, peer, fault::complete, patience, idleLimit);
      service = transport.service();
      host = transport.host();
      host.execute(
          () -> host.listen(Parcel.ProtocolCase.CHORD, (sender, parcel) -> senders.add(sender)));
      transport.serve("echo", (caller, request) -> completedFuture(request));
      transport.serve("never", (caller, request) -> new CompletableFuture<>());
      stations.add(this);
    }

    /** An upgrade would put an end to the connection's own handlers. */
    @SuppressWarnings("FutureReturnValueIgnored")
    void watch(HttpConnection connection) {
      ((ConnectionBase) connection).channel().closeFuture().addListener(end -> hangUps.release());
    }

    CompletableFuture<ByteString> echo(Peer recipient, ByteString body) {
      return transport.call(recipient, "echo", body, LONG);
    }

    void send(Peer recipient) {
      host.execute(() -> host.send(recipient, PARCEL));
    }

    /** Stops reading, as a paused process does. */
    void freeze() throws InterruptedException {
      CountDownLatch frozen = new CountDownLatch(1);
      vertx.runOnContext(
          unused -> {
            frozen.countDown();
            Uninterruptibles.awaitUninterruptibly(thaw);
          });
      frozen.await();
    }

    int port() {
      return Integer.parseInt(peer.address().substring("127.0.0.1:".length()));
    }

    void stop() {
      thaw.countDown();
      transport.close();
      vertx.close().await();
      stations.remove(this);
    }
  }

  @AfterEach
  void stopAll() {
    List.copyOf(stations).forEach(Station::stop);
  }

  @Test
  void parcelsAndCallsReachOthersAndSelfWithTheirSender() throws Exception {
    Station a = new Station(1);
    Station b = new Station(2);
    for (Station recipient : List.of(a, b)) {
      recipient.transport.serve(
          "who", (caller, request) -> completedFuture(ByteString.copyFromUtf8(caller.name())));
      a.send(recipient.peer);
      assertThat(recipient.senders.take()).isEqualTo(a.peer);
      assertThat(a.transport.call(recipient.peer, "who", HELLO, LONG).get().toStringUtf8())
          .isEqualTo("n1");
    }
  }

  @Test
  void manyCallsAtOnceEachGetTheirOwnAnswer() {
    Station a = new Station(1);
    Station b = new Station(2);
    List<ByteString> bodies =
        IntStream.range(0, 2000)
            .mapToObj(i -> ByteString.copyFromUtf8((i + " ").repeat(i)))
            .toList();
    var answers = bodies.stream().map(body -> a.echo(b.peer, body)).toList();
    assertThat(answers.stream().map(CompletableFuture::join).toList().equals(bodies)).isTrue();
  }

  @Test
  void theLargestCallPassesAndALargerOneIsRefused() throws Exception {
    Station a = new Station(1);
    Station b = new Station(2);
    b.transport.serve("grow", (caller, request) -> completedFuture(LARGEST.concat(request)));
    assertThat(a.echo(b.peer, LARGEST).get().size()).isEqualTo(Calls.MAX_BYTES);
    failure(a.echo(b.peer, LARGEST.concat(HELLO))).withMessageContaining("the request has");
    failure(a.transport.call(b.peer, "grow", HELLO, LONG)).withMessageContaining("the answer has");
  }

  @Test
  void aCallFailsWithItsCause() {
    Station a = new Station(1);
    Station b = new Station(2);
    for (Station recipient : List.of(a, b)) {
      recipient.transport.serve(
          "throw",
          (caller, request) -> {
            throw new IllegalStateException("out of ink");
          });
      failure(a.transport.call(recipient.peer, "throw", HELLO, LONG))
          .withMessageContaining("out of ink");
      failure(a.transport.call(recipient.peer, "unknown", HELLO, LONG))
          .withMessageContaining("nothing serves unknown");
      failure(a.transport.call(recipient.peer, "never", HELLO, BRIEF))
          .withCauseInstanceOf(TimeoutException.class);
    }
    failure(a.echo(new Peer(new NodeId(3), "n3", "no port", 1), HELLO))
        .withMessageContaining("cannot reach n3");
  }

  @Test
  void anOpenCallFailsAsSoonAsItsRecipientGoes() throws Exception {
    Station a = new Station(1);
    Station b = new Station(2);
    var open = a.transport.call(b.peer, "never", HELLO, Duration.ofHours(1));
    a.echo(b.peer, HELLO).get();
    b.stop();
    failure(open).withMessageContaining("cannot reach n2");
  }

  @Test
  void anotherRingAndANewNodeAtAnOldAddressAreRefused() {
    Station a = new Station(1);
    Station foreign = new Station(RING + 1, 2, 1, 0, LONG, LONG);
    Station newcomer = new Station(4);
    Peer departed = new Peer(new NodeId(3), "n3", newcomer.peer.address(), 1);
    a.send(foreign.peer);
    a.send(departed);
    failure(a.echo(foreign.peer, HELLO)).withMessageContaining("belongs to another ring");
    failure(a.echo(departed, HELLO)).withMessageContaining("another node is there now");
    assertThat(foreign.senders).isEmpty();
    assertThat(newcomer.senders).isEmpty();
  }

  @Test
  void aPeerIsFollowedToTheAddressItCallsFrom() throws Exception {
    Station a = new Station(1);
    Station before = new Station(2);
    a.echo(before.peer, HELLO).get();
    Station after = new Station(RING, 2, 2, 0, LONG, LONG);
    before.stop();
    after.echo(a.peer, HELLO).get();
    assertThat(a.echo(before.peer, HELLO).get()).isEqualTo(HELLO);
  }

  @Test
  void aPeerThatComesBackIsDialledAgain() {
    Station a = new Station(1);
    Station b = new Station(2);
    b.stop();
    failure(a.echo(b.peer, HELLO)).withMessageContaining("cannot reach n2");
    Station back = new Station(RING, 2, 2, b.port(), LONG, LONG);
    assertThat(echoUntilAnswered(a, b.peer)).isEqualTo(HELLO);
    back.stop();
  }

  @Test
  void whatWaitsForAStalledPeerIsBoundedAndHoldsUpNoOtherLane() throws Exception {
    Station a = new Station(1);
    Station b = new Station(2);
    a.echo(b.peer, HELLO).get();
    b.freeze();
    var first = a.echo(b.peer, LARGEST);
    var second = a.echo(b.peer, LARGEST);
    failure(a.echo(b.peer, LARGEST)).withMessageContaining("too much is already waiting");
    a.send(b.peer);
    var small = a.echo(b.peer, HELLO);
    b.thaw.countDown();
    assertThat(b.senders.take()).isEqualTo(a.peer);
    assertThat(small.get()).isEqualTo(HELLO);
    assertThat(first.get().size() + second.get().size()).isEqualTo(2 * Calls.MAX_BYTES);
  }

  @Test
  void aSilentConnectionIsDropped() throws Exception {
    Station a = new Station(RING, 1, 1, 0, BRIEF, LONG);
    Station b = new Station(2);
    echoUntilAnswered(a, b.peer);
    b.freeze();
    failure(a.echo(b.peer, HELLO)).withMessageContaining("it does not answer");
    b.thaw.countDown();
    assertThat(echoUntilAnswered(a, b.peer)).isEqualTo(HELLO);
  }

  @Test
  void anIdleConnectionIsClosedAndMadeAgain() throws Exception {
    Station a = new Station(RING, 1, 1, 0, Duration.ofSeconds(1), BRIEF);
    Station b = new Station(2);
    echoUntilAnswered(a, b.peer);
    b.hangUps.acquire();
    assertThat(echoUntilAnswered(a, b.peer)).isEqualTo(HELLO);
  }

  @Test
  void aSeedSaysWhoItIs() throws Exception {
    Station a = new Station(1);
    Station b = new Station(2);
    assertThat(Seed.at(Dialer.plain(a.vertx), b.peer.address(), LONG).get())
        .isEqualTo(new Seed(b.peer, RING));
    b.freeze();
    failure(Seed.at(Dialer.plain(a.vertx), b.peer.address(), BRIEF))
        .withCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void alarmsRunInOrderUnlessCancelledAndAFaultStopsThem() throws Exception {
    Station a = new Station(1);
    List<String> ran = new CopyOnWriteArrayList<>();
    RuntimeException broken = new IllegalStateException("broken");
    a.host.execute(
        () -> {
          a.host.schedule(Duration.ZERO, () -> ran.add("cancelled")).cancel();
          a.host.schedule(Duration.ZERO, () -> ran.add("first"));
          a.host.schedule(
              BRIEF,
              () -> {
                a.host.execute(() -> ran.add("after the fault"));
                throw broken;
              });
        });
    assertThat(a.fault.get()).isSameAs(broken);
    assertThat(ran).containsExactly("first");
  }

  private static ByteString echoUntilAnswered(Station caller, Peer recipient) {
    ByteString answer;
    do {
      answer = caller.echo(recipient, HELLO).exceptionally(failure -> null).join();
    } while (answer == null && !Thread.currentThread().isInterrupted());
    return answer;
  }

  private static ThrowableAssertAlternative<?> failure(CompletableFuture<?> future) {
    return assertThat(future).failsWithin(LONG).withThrowableThat();
  }
}
