package dev.strum.node.cli;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import com.google.common.net.InternetDomainName;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.node.security.AddressRange;
import dev.strum.node.security.Exposure;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The flags of {@code strum node} that say who can reach it. */
final class ExposureOptions {
  @Option(
      names = "--bind",
      paramLabel = "ADDRESS",
      description = "Where to listen. Off loopback, the ring is secured. Default: 127.0.0.1.")
  private String bind = "127.0.0.1";

  @Option(
      names = "--advertise",
      paramLabel = "HOST[:PORT]",
      description = "Where others reach the node, if not at that address.")
  private @Nullable String advertise;

  @Option(names = "--secure", description = "Ask for TLS and tokens on loopback too.")
  private boolean secure;

  @Option(
      names = "--token",
      paramLabel = "TOKEN|FILE",
      description = "With --join, for a secured ring. A restart does not need it.")
  private @Nullable String token;

  @Option(
      names = "--certificate",
      paramLabel = "FILE",
      description = "A chain in PEM to show in place of the ring's own certificate.")
  private @Nullable Path certificate;

  @Option(
      names = "--key",
      paramLabel = "FILE",
      description = "That certificate's key. Default: in the same file.")
  private @Nullable Path key;

  @Option(
      names = "--plain-mqtt",
      paramLabel = "RANGE",
      split = ",",
      description = "Addresses, as 10.2.0.0/16, that may use MQTT with a token but without TLS.")
  private List<String> plainMqtt = List.of();

  Exposure exposure() {
    InetAddress address = resolve();
    if (address.isAnyLocalAddress() && advertise == null) {
      throw refusal(
          "--bind %s needs --advertise, with the name or address at which others reach this node"
              .formatted(bind));
    }
    if (key != null && certificate == null) {
      throw refusal("--key needs --certificate");
    }
    boolean isByName = !address.isLoopbackAddress() && !InetAddresses.isInetAddress(bind);
    return new Exposure(
        address,
        Optional.ofNullable(advertise)
            .or(() -> Optional.of(bind).filter(name -> isByName))
            .map(ExposureOptions::parseAdvertised),
        secure,
        Optional.ofNullable(token).map(Token::from),
        Optional.ofNullable(certificate)
            .map(chain -> new Exposure.OwnCertificate(chain, key == null ? chain : key)),
        plainMqtt.stream().map(AddressRange::parse).toList());
  }

  private InetAddress resolve() {
    try {
      return InetAddress.getByName(bind);
    } catch (UnknownHostException unknown) {
      throw refusal("--bind takes an address of this machine, and '%s' is none".formatted(bind));
    }
  }

  private static HostAndPort parseAdvertised(String text) {
    try {
      HostAndPort parsed = HostAndPort.fromString(text);
      if (InetAddresses.isInetAddress(parsed.getHost())
          || InternetDomainName.isValid(parsed.getHost())) {
        return parsed;
      }
    } catch (IllegalArgumentException malformed) {
      // Refused below, like any other text that names no host.
    }
    throw refusal("--advertise takes HOST or HOST:PORT, not '%s'".formatted(text));
  }

  private static UserException refusal(String cause) {
    return new UserException(UserException.Category.BAD_OPTION, cause);
  }
}
