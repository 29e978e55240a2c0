package dev.strum.node.websocket;

import dev.strum.node.door.Arrival;
import dev.strum.node.door.BusyException;
import dev.strum.node.door.Quota;
import dev.strum.node.door.Strangers;
import dev.strum.ring.Async;
import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ChannelPipeline;
import io.netty.handler.codec.http.websocketx.WebSocketFrameDecoder;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.ServerWebSocket;
import io.vertx.core.http.WebSocketFrame;
import io.vertx.core.http.impl.HttpServerConnection;

/**
 * Stands before a WebSocket's decoder, and counts what that and Vert.x hold of messages that are
 * not yet whole. Past a limit it closes the socket, with the cause as the reason.
 */
final class Meter extends ChannelInboundHandlerAdapter {
  private static final int MAX_FRAME_HEADER_BYTES = 14;
  private static final short TRY_AGAIN_LATER = 1013;

  /** Each has a pong that waits in memory. A client that is merely slow sends far fewer. */
  private static final int MAX_UNREAD_PINGS = 1000;

  private final ServerWebSocket wire;
  private final Arrival arrival;

  /** Of the frames so far of a message that has several. */
  private long fragmentBytes;

  private int unreadPings;
  private boolean isShut;

  private Meter(ServerWebSocket wire, ChannelHandlerContext context, Quota receiving) {
    this.wire = wire;
    arrival =
        new Arrival(
            receiving, context.executor(), () -> shut(Socket.POLICY_VIOLATION, Arrival.TOO_SLOW));
  }

  static void attach(HttpConnection upgraded, ServerWebSocket wire, Quota receiving) {
    ChannelHandlerContext context = ((HttpServerConnection) upgraded).channelHandlerContext();
    ChannelPipeline pipeline = context.pipeline();
    Meter meter = new Meter(wire, context, receiving);
    pipeline.addBefore(pipeline.context(WebSocketFrameDecoder.class).name(), null, meter);
    context.channel().closeFuture().addListener(closed -> meter.arrival.close());
    wire.frameHandler(meter::onFrame);
  }

  @Override
  public void channelRead(ChannelHandlerContext context, Object read) {
    ByteBuf bytes = (ByteBuf) read;
    try {
      arrival.grow(isShut ? 0 : bytes.readableBytes(), Strangers.include(context.channel()));
    } catch (BusyException refusal) {
      shut(TRY_AGAIN_LATER, Async.describe(refusal));
    }
    if (isShut) {
      bytes.release();
    } else {
      context.fireChannelRead(bytes);
    }
  }

  @Override
  public void channelWritabilityChanged(ChannelHandlerContext context) {
    unreadPings = 0;
    context.fireChannelWritabilityChanged();
  }

  private void onFrame(WebSocketFrame frame) {
    int bytes = frame.binaryData().length() + MAX_FRAME_HEADER_BYTES;
    if (frame.isPing() && wire.writeQueueFull() && ++unreadPings > MAX_UNREAD_PINGS) {
      shut(Socket.POLICY_VIOLATION, "the client goes on sending pings, and reads nothing");
    } else if (!frame.isText() && !frame.isBinary() && !frame.isContinuation()) {
      arrival.finish(bytes);
    } else if (frame.isFinal()) {
      arrival.finish(fragmentBytes + bytes);
      fragmentBytes = 0;
    } else {
      fragmentBytes += bytes;
    }
  }

  private void shut(short status, String cause) {
    if (!isShut) {
      isShut = true;
      wire.close(status, cause);
    }
  }
}
