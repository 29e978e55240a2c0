package dev.strum.node.security;

import com.google.common.collect.ImmutableList;
import com.google.common.collect.ImmutableSet;
import dev.strum.client.RingTrust;
import dev.strum.columns.UserException;
import io.netty.handler.ssl.SslContext;
import io.netty.handler.ssl.SslContextBuilder;
import io.vertx.core.Vertx;
import io.vertx.core.http.ClientAuth;
import io.vertx.core.http.HttpConnection;
import io.vertx.core.http.HttpServerOptions;
import io.vertx.core.net.ClientOptionsBase;
import io.vertx.core.net.KeyCertOptions;
import io.vertx.core.net.PemKeyCertOptions;
import io.vertx.core.net.TrustOptions;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.PublicKey;
import java.security.cert.X509Certificate;
import java.util.List;
import java.util.Optional;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLPeerUnverifiedException;

/**
 * One node's side of TLS, on all its ports and towards its peers. Its key is the operator's, or
 * else made at each start and never stored. Either way the ring's authority signs it.
 */
public final class Tls {
  private final KeyManagerFactory keys;
  private final RingTrust trust;
  private final SslContext mqtt;

  Tls(Vertx vertx, Secret secret, Exposure exposure) throws GeneralSecurityException, IOException {
    Optional<Keys> own = exposure.certificate().map(files -> read(vertx, files));
    KeyPair pair =
        own.isPresent()
            ? new KeyPair(own.get().chain().get(0).getPublicKey(), own.get().key())
            : Secret.newKeys();
    List<X509Certificate> chain =
        ImmutableList.<X509Certificate>builder()
            .addAll(own.map(Keys::chain).orElse(List.of()))
            .add(membership(secret, pair.getPublic(), exposure), secret.authority())
            .build();
    keys = new Keys(pair.getPrivate(), chain).managers();
    trust = RingTrust.of(secret.authority());
    mqtt = SslContextBuilder.forServer(keys).build();
  }

  /** Only members have a certificate that the handshake accepts, and clients show none. */
  public static boolean isFromMember(HttpConnection connection) {
    try {
      return connection.isSsl() && !connection.peerCertificates().isEmpty();
    } catch (SSLPeerUnverifiedException anonymous) {
      return false;
    }
  }

  public void secure(HttpServerOptions server) {
    server
        .setSsl(true)
        .setUseAlpn(true)
        .setClientAuth(ClientAuth.REQUEST)
        .setKeyCertOptions(KeyCertOptions.wrap(keys))
        .setTrustOptions(TrustOptions.wrap(trust));
  }

  /** For a connection to a peer. */
  public void secure(ClientOptionsBase client) {
    trust.secure(client.setKeyCertOptions(KeyCertOptions.wrap(keys)));
  }

  public SslContext forMqtt() {
    return mqtt;
  }

  private static X509Certificate membership(Secret secret, PublicKey key, Exposure exposure)
      throws GeneralSecurityException, IOException {
    return secret.certify(key, ImmutableSet.of(exposure.host(), "localhost", "127.0.0.1", "::1"));
  }

  private static Keys read(Vertx vertx, Exposure.OwnCertificate files) {
    try {
      return Keys.read(
          vertx,
          new PemKeyCertOptions()
              .setCertPath(files.chain().toString())
              .setKeyPath(files.key().toString()));
    } catch (GeneralSecurityException failure) {
      throw new UserException(
          UserException.Category.BAD_FILE,
          "cannot use the certificate %s with the key %s: %s; both are PEM, and the key is RSA or EC with no password"
              .formatted(files.chain(), files.key(), failure.getMessage()));
    }
  }
}
