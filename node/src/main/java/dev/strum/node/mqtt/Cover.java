package dev.strum.node.mqtt;

import dev.strum.node.security.AddressRange;
import io.netty.channel.Channel;
import io.netty.handler.ssl.OptionalSslHandler;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslHandler;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Optional;

/**
 * Whether MQTT must be encrypted. TLS and plain MQTT share the port, so that a client without TLS
 * can be told what is wrong.
 *
 * @param tls empty on a ring that is not secured
 * @param exempt may do without it
 */
public record Cover(Optional<SslContext> tls, List<AddressRange> exempt) {
  void offer(Channel channel) {
    tls.ifPresent(context -> channel.pipeline().addFirst(new OptionalSslHandler(context)));
  }

  /** Ask once a packet has come. */
  boolean suffices(Channel channel) {
    return tls.isEmpty()
        || channel.pipeline().get(SslHandler.class) != null
        || exempt.stream()
            .anyMatch(range -> range.contains((InetSocketAddress) channel.remoteAddress()));
  }
}
