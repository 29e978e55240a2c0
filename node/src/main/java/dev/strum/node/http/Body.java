package dev.strum.node.http;

import com.google.common.base.Ascii;
import com.google.common.primitives.Longs;
import com.google.protobuf.ByteString;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.columns.UserException;
import dev.strum.node.door.Arrival;
import dev.strum.node.door.BusyException;
import dev.strum.node.door.ByteBudget;
import dev.strum.node.door.Gzip;
import dev.strum.node.door.Intake;
import io.vertx.core.Future;
import io.vertx.core.Promise;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.http.HttpVersion;
import io.vertx.ext.web.RoutingContext;
import io.vertx.ext.web.handler.HttpException;
import java.io.IOException;
import java.util.Arrays;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/**
 * A request's body, read whole within a limit and the node's budget. Vert.x's own handler knows no
 * budget, and would take curl's default type for a form.
 */
final class Body {
  /**
   * How large a body may be, before and after it is inflated.
   *
   * @param advice what to do with a larger one
   */
  record Limit(int bytes, String advice) {
    private void check(long actualBytes) {
      if (actualBytes > bytes) {
        String size = bytes < 1 << 20 ? (bytes >> 10) + " KiB" : (bytes >> 20) + " MiB";
        throw new HttpException(
            413, "the body is over the limit of %s; %s".formatted(size, advice));
      }
    }
  }

  /** About what Vert.x reads ahead of a paused request. Over HTTP/2 it is the whole window. */
  private static final int READ_AHEAD_BYTES = 256 << 10;

  private static final Set<String> GZIP = Set.of("gzip", "x-gzip");

  private final Limit limit;
  private final boolean gzipped;
  private final ByteBudget.Share share;
  private byte[] received;
  private int receivedBytes;

  private Body(Limit limit, boolean gzipped, ByteBudget.Share share, int declaredBytes) {
    this.limit = limit;
    this.gzipped = gzipped;
    this.share = share;
    received = new byte[declaredBytes];
  }

  /**
   * Reads a body once the node has room for it. The caller releases its {@link #share}.
   *
   * @throws HttpException if the headers alone show that it is unfit
   */
  static Future<Body> read(RoutingContext context, Limit limit, Intake intake) {
    HttpServerRequest request = context.request();
    boolean gzipped = isGzipped(request);
    String length = Objects.requireNonNullElse(request.getHeader(HttpHeaders.CONTENT_LENGTH), "0");
    long declared = Objects.requireNonNullElse(Longs.tryParse(length), 0L);
    limit.check(declared);
    long ahead = request.version() == HttpVersion.HTTP_2 ? Port.WINDOW_BYTES : READ_AHEAD_BYTES;
    var admission = intake.admit(declared, declared == 0 ? ahead : Math.min(declared, ahead));
    request.pause();
    return Answers.onThreadOf(context, admission)
        .compose(share -> new Body(limit, gzipped, share, (int) declared).receive(context));
  }

  /** The work is done on a parser's thread, and the body counts until it is complete. */
  static <T> Future<T> process(
      RoutingContext request,
      Limit limit,
      Intake intake,
      Function<ByteString, CompletableFuture<T>> work) {
    return read(request, limit, intake)
        .compose(
            body ->
                Answers.onThreadOf(
                    request,
                    CompletableFuture.completedFuture(body)
                        .thenComposeAsync(
                            whole -> work.apply(UnsafeByteOperations.unsafeWrap(whole.take())),
                            intake.parsers())
                        .whenComplete((answer, failure) -> body.share().release())));
  }

  /** For a caller that bounds what it keeps. */
  static Future<ByteString> whole(RoutingContext request, Limit limit, Intake intake) {
    return process(request, limit, intake, CompletableFuture::completedFuture);
  }

  static String textOf(ByteString body) {
    if (!body.isValidUtf8()) {
      throw new UserException(UserException.Category.BAD_VALUE, "the body is not JSON in UTF-8");
    }
    return body.toStringUtf8();
  }

  ByteBudget.Share share() {
    return share;
  }

  /** The content, inflated if need be, which is no work for a network thread. */
  byte[] take() {
    byte[] sent =
        receivedBytes == received.length ? received : Arrays.copyOf(received, receivedBytes);
    received = new byte[0];
    if (!gzipped) {
      return sent;
    }
    try {
      ByteString inflated = Gzip.inflate(sent, limit.bytes, share::grow);
      limit.check(inflated.size());
      return inflated.toByteArray();
    } catch (IOException damaged) {
      throw new HttpException(400, "Content-Encoding says gzip, but the body is not whole gzip");
    }
  }

  private static boolean isGzipped(HttpServerRequest request) {
    String coding = request.getHeader(HttpHeaders.CONTENT_ENCODING);
    if (coding == null || Ascii.equalsIgnoreCase(coding, "identity")) {
      return false;
    }
    if (!GZIP.contains(Ascii.toLowerCase(coding))) {
      throw new HttpException(415, "the only Content-Encoding that a node reads is gzip");
    }
    return true;
  }

  private Future<Body> receive(RoutingContext context) {
    HttpServerRequest request = context.request();
    if (context.response().closed()) {
      share.release();
      return Future.failedFuture(cutShort());
    }
    Promise<Body> whole = Promise.promise();
    String slow =
        "the body did not arrive within %d seconds".formatted(Arrival.PATIENCE.toSeconds());
    long timer =
        context
            .vertx()
            .setTimer(
                Arrival.PATIENCE.toMillis(), unused -> whole.tryFail(new HttpException(408, slow)));
    request
        .exceptionHandler(lost -> whole.tryFail(cutShort()))
        .endHandler(unused -> whole.tryComplete(this))
        .handler(part -> append(part, whole));
    if (request.version() != HttpVersion.HTTP_1_0
        && request.headers().contains(HttpHeaders.EXPECT, HttpHeaders.CONTINUE, true)) {
      context.response().writeContinue();
    }
    request.resume();
    return whole
        .future()
        .andThen(
            outcome -> {
              context.vertx().cancelTimer(timer);
              if (outcome.failed()) {
                received = new byte[0];
                share.release();
              }
            });
  }

  private void append(Buffer part, Promise<Body> whole) {
    if (whole.future().isComplete()) {
      return;
    }
    try {
      int total = receivedBytes + part.length();
      limit.check(total);
      if (total > received.length) {
        int room = Math.min(limit.bytes, Math.max(total, 2 * received.length));
        share.grow(room - received.length);
        received = Arrays.copyOf(received, room);
      }
      part.getBytes(received, receivedBytes);
      receivedBytes = total;
    } catch (HttpException | BusyException refusal) {
      whole.tryFail(refusal);
    }
  }

  private static HttpException cutShort() {
    return new HttpException(400, "the body was cut short");
  }
}
