package dev.strum.ring.simulation;

import static com.google.common.base.Preconditions.checkState;

import com.google.protobuf.ByteString;
import dev.strum.ring.Calls;
import dev.strum.ring.Host;
import dev.strum.ring.Peer;
import java.io.IOException;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;

/** Calls whose requests and answers meet the faults that parcels do. A dead node refuses them. */
public final class SimulatedCalls implements Calls {
  private final SimulatedHost host;
  private final Map<String, Handler> handlers = new HashMap<>();

  SimulatedCalls(SimulatedHost host) {
    this.host = host;
  }

  @Override
  public CompletableFuture<ByteString> call(
      Peer recipient, String method, ByteString request, Duration timeout) {
    checkState(request.size() <= MAX_BYTES, "a request of %s bytes is too large", request.size());
    var call = new Call(method, request, timeout);
    if (!host.hasCrashed()) {
      host.simulation().network().carry(host.self(), recipient, call::arrive);
    }
    return call.result;
  }

  @Override
  public void serve(String method, Handler handler) {
    checkState(handlers.put(method, handler) == null, "%s has a handler already", method);
  }

  private final class Call {
    private final String method;
    private final ByteString request;
    private final CompletableFuture<ByteString> result = new CompletableFuture<>();
    private final Host.Alarm deadline;

    Call(String method, ByteString request, Duration timeout) {
      this.method = method;
      this.request = request;
      deadline =
          host.schedule(timeout, () -> result.completeExceptionally(new TimeoutException(method)));
    }

    void arrive(SimulatedHost callee) {
      Handler handler = callee.calls().handlers.get(method);
      if (callee.hasCrashed() || handler == null) {
        fail(callee, "nothing serves " + method);
      } else {
        callee.execute(() -> handle(callee, handler));
      }
    }

    @SuppressWarnings("FutureReturnValueIgnored") // Both outcomes are sent.
    private void handle(SimulatedHost callee, Handler handler) {
      handler
          .answer(host.self(), request)
          .whenComplete(
              (answer, failure) -> {
                if (failure == null) {
                  reply(callee, future -> future.complete(answer));
                } else {
                  fail(callee, failure.toString());
                }
              });
    }

    /** Only a failure's text crosses a real network. */
    private void fail(SimulatedHost callee, String cause) {
      reply(callee, future -> future.completeExceptionally(new IOException(cause)));
    }

    private void reply(SimulatedHost callee, Consumer<CompletableFuture<ByteString>> outcome) {
      Runnable finish =
          () -> {
            deadline.cancel();
            outcome.accept(result);
          };
      host.simulation().network().carry(callee.self(), host.self(), any -> host.execute(finish));
    }
  }
}
