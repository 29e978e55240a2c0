package dev.strum.node.http;

import io.netty.channel.Channel;
import io.netty.channel.ChannelFactory;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.netty.channel.ServerChannel;
import io.vertx.core.impl.transports.NioTransport;
import io.vertx.core.transport.Transport;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * Vert.x's usual sockets, but each that is accepted is reported at once, on its own thread. Vert.x
 * itself says nothing of a connection until its client has sent the whole head of a request.
 */
final class WatchedTransport extends NioTransport implements Transport {
  private final Consumer<Channel> onAccepted;

  WatchedTransport(Consumer<Channel> onAccepted) {
    this.onAccepted = onAccepted;
  }

  @Override
  public ChannelFactory<? extends ServerChannel> serverChannelFactory(boolean isDomainSocket) {
    ChannelFactory<? extends ServerChannel> usual = super.serverChannelFactory(isDomainSocket);
    return () -> {
      ServerChannel server = usual.newChannel();
      server.pipeline().addFirst(new Listener());
      return server;
    };
  }

  @Override
  public String name() {
    return NIO.name();
  }

  @Override
  public boolean available() {
    return true;
  }

  @Override
  public @Nullable Throwable unavailabilityCause() {
    return null;
  }

  @Override
  public NioTransport implementation() {
    return this;
  }

  private final class Listener extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRead(ChannelHandlerContext server, Object accepted) {
      ((Channel) accepted).pipeline().addFirst(new Greeter());
      server.fireChannelRead(accepted);
    }
  }

  private final class Greeter extends ChannelInboundHandlerAdapter {
    @Override
    public void channelRegistered(ChannelHandlerContext context) {
      onAccepted.accept(context.channel());
      context.fireChannelRegistered();
      context.pipeline().remove(this);
    }
  }
}
