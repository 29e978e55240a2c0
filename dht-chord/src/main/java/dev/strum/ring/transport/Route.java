package dev.strum.ring.transport;

import com.google.protobuf.ByteString;
import dev.strum.proto.LinkFrame;
import dev.strum.proto.Parcel;
import dev.strum.ring.Peer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledExecutorService;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import org.jspecify.annotations.Nullable;

/**
 * The way to one node: its latest address, the links to it, and a pause after each failure. Only
 * the transport's network thread uses it.
 */
final class Route implements Link.Owner {
  private static final long FIRST_PAUSE_NANOS = Duration.ofMillis(25).toNanos();
  private static final long LONGEST_PAUSE_NANOS = Duration.ofSeconds(1).toNanos();
  private static final int BULK_BYTES = 64 << 10;

  /** Each has a connection to itself, so that small and urgent things never wait for large ones. */
  private enum Lane {
    PARCELS,
    CALLS,
    BULK_CALLS
  }

  private final Dialer dialer;
  private final ScheduledExecutorService thread;
  private final LinkFrame greeting;
  private final Map<Lane, Link> links = new EnumMap<>(Lane.class);
  private Peer peer;
  private long usedNanos = System.nanoTime();
  private long failedNanos = System.nanoTime();
  private long pauseNanos;
  private String lastFailure = "";

  Route(Dialer dialer, ScheduledExecutorService thread, Peer peer, LinkFrame greeting) {
    this.dialer = dialer;
    this.thread = thread;
    this.peer = peer;
    this.greeting = greeting;
  }

  /** Moves to the node's address, unless a later start of it is already known. */
  void follow(Peer news) {
    if (news.incarnation() > peer.incarnation()) {
      close("it has restarted");
      peer = news;
      resume();
    }
  }

  /** Ends any pause, since the node is known to be alive. */
  void resume() {
    pauseNanos = 0;
  }

  void send(Parcel parcel) {
    Link link = link(Lane.PARCELS);
    if (link != null) {
      link.send(parcel);
    }
  }

  void call(
      String method, ByteString body, Duration timeout, CompletableFuture<ByteString> answer) {
    Link link = link(body.size() < BULK_BYTES ? Lane.CALLS : Lane.BULK_CALLS);
    if (link == null) {
      answer.completeExceptionally(Link.failure(peer, lastFailure));
      return;
    }
    long number = link.call(method, body, answer);
    Future<?> timer =
        thread.schedule(
            () -> {
              link.abandon(number);
              answer.completeExceptionally(
                  new TimeoutException(
                      peer.name() + " did not answer in " + timeout.toMillis() + " ms"));
            },
            timeout.toNanos(),
            TimeUnit.NANOSECONDS);
    var unused = answer.whenComplete((result, failure) -> timer.cancel(false));
  }

  boolean isIdleFor(Duration limit) {
    return System.nanoTime() - usedNanos > limit.toNanos()
        && links.values().stream().noneMatch(Link::hasOpenCalls);
  }

  void checkPulses() {
    List.copyOf(links.values()).forEach(Link::checkPulse);
  }

  void close(String cause) {
    List.copyOf(links.values()).forEach(link -> link.end(cause));
  }

  @Override
  public void welcomed() {
    resume();
  }

  @Override
  public void ended(Link link, String cause) {
    links.values().remove(link);
    lastFailure = cause;
    failedNanos = System.nanoTime();
    pauseNanos = Math.min(Math.max(2 * pauseNanos, FIRST_PAUSE_NANOS), LONGEST_PAUSE_NANOS);
  }

  /** The lane's link, dialled if need be. There is none during a pause. */
  private @Nullable Link link(Lane lane) {
    usedNanos = System.nanoTime();
    if (!links.containsKey(lane) && usedNanos - failedNanos >= pauseNanos) {
      Link link = new Link(peer, this);
      links.put(lane, link);
      link.begin(
          lane == Lane.PARCELS
              ? GrpcLine.dial(dialer, peer.address(), greeting)
              : SocketLine.dial(dialer, peer.address(), greeting));
    }
    return links.get(lane);
  }
}
