package dev.strum.node.daemon;

import com.google.common.net.HostAndPort;
import com.google.common.net.InetAddresses;
import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.node.security.Exposure;
import dev.strum.node.security.Security;
import dev.strum.proto.NodeState;
import dev.strum.ring.Peer;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.util.Optional;

/**
 * Decides whether a starting node is secured, and where it gets the secret. Once it is, it stays.
 */
final class Securing {
  private Securing() {}

  static Optional<Security> of(Vertx vertx, DataFolder folder, NodeOptions options)
      throws InterruptedException {
    Exposure exposure = options.exposure();
    Optional<Token> token = exposure.token().filter(given -> !options.seeds().isEmpty());
    try {
      if (Security.isIn(options.data())) {
        return Optional.of(Security.open(vertx, options.data(), exposure));
      }
      if (token.isPresent()) {
        String secret = Seeds.fetchSecret(vertx, options.seeds(), token.get());
        return Optional.of(Security.adopt(vertx, options.data(), secret, exposure));
      }
      if (folder.state().getSecured()) {
        throw folder.refusal(
            "has lost its " + Security.SECRET_FILE + "; give --join and --token to fetch it again");
      }
      if (!exposure.needsSecret()) {
        return Optional.empty();
      }
      if (folder.state().getStage() == NodeState.Stage.JOINING) {
        throw new UserException(
            UserException.Category.BAD_OPTION,
            "to join a secured ring takes --token, with the founder's %s or one from 'strum token create NAME join:ring'"
                .formatted(Security.INVITATION_FILE));
      }
      return Optional.of(Security.found(vertx, options.data(), exposure));
    } catch (GeneralSecurityException | IOException failure) {
      throw folder.refusal(
          "cannot give or keep its %s: %s".formatted(Security.SECRET_FILE, failure));
    }
  }

  /** A member that the others cannot call would be a fault in their ring. */
  static void checkReachable(Exposure newcomer, Peer seed) {
    String host = HostAndPort.fromString(seed.address()).getHost();
    boolean isSeedLocal =
        InetAddresses.isInetAddress(host) && InetAddresses.forString(host).isLoopbackAddress();
    if (newcomer.isLocal() && !isSeedLocal) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "the ring at %s cannot reach this node on loopback; give --bind"
              .formatted(seed.address()));
    }
  }
}
