package dev.strum.node.mqtt;

import static java.util.Objects.requireNonNull;

import com.google.common.collect.Iterables;
import dev.strum.columns.UserException;
import dev.strum.node.door.Capacity;
import dev.strum.node.door.Quota;
import dev.strum.node.door.Strangers;
import dev.strum.node.security.Guard;
import dev.strum.pubsub.Broker;
import dev.strum.pubsub.session.Greeting;
import dev.strum.pubsub.session.Sessions;
import dev.strum.ring.Async;
import dev.strum.ring.site.Site;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.EventLoopGroup;
import io.netty.channel.MultiThreadIoEventLoopGroup;
import io.netty.channel.nio.NioIoHandler;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.handler.codec.mqtt.MqttDecoder;
import io.netty.handler.codec.mqtt.MqttEncoder;
import io.netty.handler.stream.ChunkedWriteHandler;
import io.netty.util.concurrent.DefaultThreadFactory;
import java.io.Closeable;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.spi.SelectorProvider;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** A node's MQTT port. It has a thread of its own, so that no load of clients delays the ring. */
public final class MqttDoor implements Closeable {
  /** So many past the limit are told of it at a time. Any more are just closed. */
  private static final int MAX_REFUSALS = 64;

  /** Sessions that are not handed back by then are taken over later, as after a crash. */
  private static final Duration STOP_LIMIT = Duration.ofSeconds(1);

  private final Gathering gathering = new Gathering();
  private final EventLoopGroup loop =
      new MultiThreadIoEventLoopGroup(
          1,
          new DefaultThreadFactory("strum-mqtt", true),
          NioIoHandler.newFactory(SelectorProvider.provider(), () -> gathering));
  private final Complaints log = new Complaints(loop);
  private final Cover cover;
  private final Channel server;

  /** Oldest first. Those that have been accepted since are taken out only when they are met. */
  private final Set<Channel> newcomers = new LinkedHashSet<>();

  private volatile @Nullable Services services;
  private int connections;
  private int refusals;

  /** Takes a port, or any free one for 0. Clients wait there until it {@link #serve}s. */
  public MqttDoor(InetAddress host, int port, Cover cover) {
    this.cover = cover;
    ChannelFuture bound =
        new ServerBootstrap()
            .group(loop)
            .channel(NioServerSocketChannel.class)
            .option(ChannelOption.AUTO_READ, false)
            .childOption(ChannelOption.SO_KEEPALIVE, true)
            .childHandler(
                new ChannelInitializer<>() {
                  @Override
                  protected void initChannel(Channel channel) {
                    admit(channel);
                  }
                })
            .bind(host, port)
            .awaitUninterruptibly();
    if (!bound.isSuccess()) {
      stopThread();
      throw new UserException(
          UserException.Category.BAD_OPTION,
          ("cannot listen for MQTT on %s:%d: %s; each node on a machine needs a port of its own,"
                  + " so choose another with --mqtt-port, or 0 for no MQTT")
              .formatted(host.getHostAddress(), port, Async.describe(bound.cause())));
    }
    server = bound.channel();
  }

  public InetSocketAddress address() {
    return (InetSocketAddress) server.localAddress();
  }

  public void serve(Site site, Broker broker, Quota receiving, Executor parsers, Guard guard) {
    Sessions sessions = new Sessions(site, broker, Capacity.MQTT_QUEUE_BYTES);
    services = new Services(sessions, site.nowMicros(), receiving, parsers, guard, cover);
    server.config().setAutoRead(true);
  }

  /** Hands the sessions back, which needs the ring. */
  public void dismissClients() {
    server.close().awaitUninterruptibly();
    requireNonNull(services)
        .sessions()
        .stop()
        .completeOnTimeout(null, STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS)
        .join();
  }

  @Override
  public void close() {
    stopThread();
  }

  private void stopThread() {
    loop.shutdownGracefully(0, STOP_LIMIT.toMillis(), TimeUnit.MILLISECONDS).awaitUninterruptibly();
  }

  private void admit(Channel channel) {
    boolean isWelcome = connections < Capacity.MQTT_CONNECTIONS || dismissStranger();
    if (isWelcome) {
      connections++;
      newcomers.add(channel);
      channel.closeFuture().addListener(closed -> forget(channel));
    } else if (refusals < MAX_REFUSALS) {
      refusals++;
      channel.closeFuture().addListener(closed -> refusals--);
    } else {
      log.accept("disconnected a client: there are too many");
      var unused = channel.close();
      return;
    }
    Services shared = requireNonNull(services);
    Framer framer = new Framer(shared.receiving(), isWelcome, gathering::onPacket);
    channel
        .pipeline()
        .addLast(
            new ChunkedWriteHandler(),
            MqttEncoder.INSTANCE,
            framer,
            new MqttDecoder(Framer.MAX_PACKET_BYTES, Greeting.MAX_CLIENT_ID_BYTES, true),
            new Connection(shared, framer, log));
    cover.offer(channel);
  }

  private void forget(Channel channel) {
    connections--;
    newcomers.remove(channel);
  }

  /** Closes the connection that has waited longest without a good CONNECT, if there is one. */
  private boolean dismissStranger() {
    for (Channel oldest : Iterables.consumingIterable(newcomers)) {
      if (Strangers.include(oldest)) {
        var unused = oldest.close();
        return true;
      }
    }
    return false;
  }
}
