package dev.strum.node.security;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.strum.client.Token;
import java.net.InetAddress;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;

/**
 * Who can reach a node.
 *
 * @param advertised how others reach it, if not at the address that it binds
 * @param isSecureAsked whether to ask for TLS and tokens even on loopback
 * @param token gets the ring's secret from a seed
 * @param plainMqtt from where MQTT may come without TLS
 */
public record Exposure(
    InetAddress bind,
    Optional<HostAndPort> advertised,
    boolean isSecureAsked,
    Optional<Token> token,
    Optional<OwnCertificate> certificate,
    List<AddressRange> plainMqtt) {

  /** PEM files of the operator's: a chain that begins with the node's certificate, and its key. */
  public record OwnCertificate(Path chain, Path key) {}

  public static final Exposure LOOPBACK = onLoopback(false, Optional.empty());

  public static Exposure onLoopback(boolean isSecureAsked, Optional<Token> token) {
    return new Exposure(
        InetAddresses.forString("127.0.0.1"),
        Optional.empty(),
        isSecureAsked,
        token,
        Optional.empty(),
        List.of());
  }

  /** Whether other machines cannot reach it. */
  public boolean isLocal() {
    return bind.isLoopbackAddress() && advertised.isEmpty();
  }

  public boolean needsSecret() {
    return !isLocal() || isSecureAsked || certificate.isPresent();
  }

  /** The name or address by which others know it. */
  public String host() {
    return advertised.map(HostAndPort::getHost).orElse(InetAddresses.toAddrString(bind));
  }

  /** HOST:PORT, given the port that it listens on. */
  public String address(int port) {
    int told = advertised.map(given -> given.getPortOrDefault(port)).orElse(port);
    return HostAndPort.fromParts(host(), told).toString();
  }
}
