package dev.strum.client;

import io.vertx.grpc.common.ServiceMethod;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A call that is made again, on another node, when its own is lost. One thread uses it, and any may
 * close it.
 */
final class Redialer<Q, A> implements AutoCloseable {
  private final Nodes nodes;
  private final Outage outage;
  private final ServiceMethod<A, Q> method;
  private @Nullable Call<Q, A> call;
  private boolean closed;

  Redialer(Nodes nodes, Outage outage, ServiceMethod<A, Q> method) {
    this.nodes = nodes;
    this.outage = outage;
    this.method = method;
  }

  /** Sends a request that may be repeated, until it is answered. */
  A ask(Q request) {
    A answer =
        outage.retry(
            () -> {
              Call<Q, A> open = connected();
              open.send(request);
              return receive(open);
            });
    outage.end();
    return answer;
  }

  /** A further answer to the last request, or nothing if its node has been lost. */
  Optional<A> receive() {
    try {
      return Optional.of(receive(connected()));
    } catch (NodeLost lost) {
      outage.note(lost);
      return Optional.empty();
    }
  }

  @Override
  public synchronized void close() {
    closed = true;
    if (call != null) {
      call.end(closure());
    }
  }

  private A receive(Call<Q, A> open) throws NodeLost {
    try {
      return open.receive();
    } catch (NodeLost | RuntimeException ended) {
      open.close();
      replace(null);
      throw ended;
    }
  }

  private Call<Q, A> connected() throws NodeLost {
    Call<Q, A> open = current();
    if (open == null) {
      open = nodes.call(method);
      replace(open);
    }
    return open;
  }

  private synchronized @Nullable Call<Q, A> current() {
    if (closed) {
      throw closure();
    }
    return call;
  }

  private synchronized void replace(@Nullable Call<Q, A> fresh) {
    call = fresh;
    if (closed) {
      close();
    }
  }

  private static StrumException closure() {
    return new StrumException("the subscription is closed");
  }
}
