package dev.strum.ring.transport;

import static io.netty.handler.codec.http.HttpResponseStatus.SWITCHING_PROTOCOLS;

import com.google.protobuf.CodedOutputStream;
import com.google.protobuf.UnsafeByteOperations;
import dev.strum.proto.LinkFrame;
import dev.strum.proto.Messages;
import io.netty.buffer.ByteBuf;
import io.netty.buffer.ByteBufUtil;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.LengthFieldBasedFrameDecoder;
import io.netty.handler.codec.MessageToByteEncoder;
import io.netty.handler.codec.http.DefaultFullHttpRequest;
import io.netty.handler.codec.http.HttpClientCodec;
import io.netty.handler.codec.http.HttpMethod;
import io.netty.handler.codec.http.HttpResponse;
import io.netty.handler.codec.http.HttpVersion;
import io.netty.handler.codec.http.LastHttpContent;
import io.netty.handler.flush.FlushConsolidationHandler;
import io.netty.util.ReferenceCountUtil;
import io.vertx.core.Future;
import io.vertx.core.Handler;
import io.vertx.core.Promise;
import io.vertx.core.http.HttpHeaders;
import io.vertx.core.http.HttpServerRequest;
import io.vertx.core.internal.net.NetSocketInternal;
import io.vertx.core.net.NetClient;
import io.vertx.core.net.NetSocket;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * An HTTP connection upgraded to bare frames, each after its length in four bytes. Rows travel this
 * way, for it takes one copy at each end and a fraction of gRPC's work for each message.
 */
final class SocketLine extends Line {
  private static final String PROTOCOL = "strum-link";
  private static final int MAX_FRAMES_A_FLUSH = 256;
  private static final int MAX_UNWRITTEN_BYTES = 1 << 20;

  private final NetSocketInternal socket;

  private SocketLine(NetSocket upgraded) {
    super(upgraded, upgraded);
    socket = (NetSocketInternal) upgraded;
    socket.setWriteQueueMaxSize(MAX_UNWRITTEN_BYTES);
    ChannelHandlerContext vertx = socket.channelHandlerContext();
    vertx
        .pipeline()
        .addBefore(vertx.name(), null, new FlushConsolidationHandler(MAX_FRAMES_A_FLUSH, true))
        .addBefore(vertx.name(), null, new Decoder())
        .addBefore(vertx.name(), null, new Encoder());
  }

  static boolean isAskedFor(HttpServerRequest request) {
    return PROTOCOL.equals(request.getHeader(HttpHeaders.UPGRADE));
  }

  static Future<Line> accept(HttpServerRequest request) {
    request.response().putHeader(HttpHeaders.UPGRADE, PROTOCOL);
    request.response().putHeader(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE);
    return request.toNetSocket().map(SocketLine::new);
  }

  static Dial dial(Dialer dialer, String address, LinkFrame greeting) {
    NetClient client = dialer.sockets();
    Future<NetSocketInternal> socket =
        Wire.parse(address).compose(client::connect).map(NetSocketInternal.class::cast);
    Future<Line> line =
        socket
            .compose(connected -> upgrade(connected, address))
            .onSuccess(opened -> opened.write(greeting));
    return new Dial(
        line,
        () -> {
          // Vert.x's own closing would wait for a stalled peer to take what has been written.
          socket.map(connected -> connected.channelHandlerContext().close());
          client.close();
        });
  }

  @Override
  void write(LinkFrame frame) {
    socket.writeMessage(frame);
  }

  @Override
  void onFrame(Handler<LinkFrame> handler) {
    socket.messageHandler(frame -> handler.handle((LinkFrame) frame));
  }

  /** Vert.x's HTTP client would give only a stream of copies, and not the socket. */
  private static Future<Line> upgrade(NetSocketInternal socket, String address) {
    Promise<Line> line = Promise.promise();
    ChannelHandlerContext vertx = socket.channelHandlerContext();
    HttpClientCodec http = new HttpClientCodec();
    vertx.pipeline().addBefore(vertx.name(), null, http);
    socket.exceptionHandler(line::tryFail).endHandler(unused -> line.tryFail("it hung up"));
    socket.messageHandler(
        part -> {
          if (part instanceof HttpResponse head && !head.status().equals(SWITCHING_PROTOCOLS)) {
            line.tryFail("it answers " + head.status());
          } else if (part instanceof LastHttpContent && !line.future().isComplete()) {
            vertx.pipeline().remove(http);
            line.complete(new SocketLine(socket));
          }
          ReferenceCountUtil.release(part);
        });
    var request = new DefaultFullHttpRequest(HttpVersion.HTTP_1_1, HttpMethod.GET, Wire.PATH);
    request
        .headers()
        .add(HttpHeaders.HOST, address)
        .add(HttpHeaders.CONNECTION, HttpHeaders.UPGRADE)
        .add(HttpHeaders.UPGRADE, PROTOCOL);
    socket.writeMessage(request);
    return line.future();
  }

  private static final class Decoder extends LengthFieldBasedFrameDecoder {
    Decoder() {
      super(Wire.MAX_FRAME_BYTES, 0, Integer.BYTES, 0, Integer.BYTES);
      setCumulator(COMPOSITE_CUMULATOR);
    }

    @Override
    protected @Nullable Object decode(ChannelHandlerContext context, ByteBuf in) throws Exception {
      if (!(super.decode(context, in) instanceof ByteBuf frame)) {
        return null;
      }
      byte[] bytes = ByteBufUtil.getBytes(frame);
      frame.release();
      return Messages.parseSharing(LinkFrame.parser(), UnsafeByteOperations.unsafeWrap(bytes));
    }
  }

  private static final class Encoder extends MessageToByteEncoder<LinkFrame> {
    Encoder() {
      super(LinkFrame.class);
    }

    @Override
    protected ByteBuf allocateBuffer(
        ChannelHandlerContext context, LinkFrame frame, boolean prefersDirect) {
      return context.alloc().ioBuffer(Integer.BYTES + frame.getSerializedSize());
    }

    @Override
    protected void encode(ChannelHandlerContext context, LinkFrame frame, ByteBuf out)
        throws IOException {
      int size = frame.getSerializedSize();
      int start = out.writeInt(size).writerIndex();
      frame.writeTo(CodedOutputStream.newInstance(out.nioBuffer(start, size)));
      out.writerIndex(start + size);
    }
  }
}
