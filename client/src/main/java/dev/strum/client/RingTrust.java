package dev.strum.client;

import io.vertx.core.net.ClientOptionsBase;
import io.vertx.core.net.TrustOptions;
import java.net.Socket;
import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.Arrays;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509ExtendedTrustManager;

/**
 * Trusts the nodes of one ring: those whose key the ring's authority has signed.
 *
 * <p>A node's chain ends with that signature and the authority's own certificate, whatever
 * certificates of the operator's come first. Names and dates are not looked at. Any member is as
 * good as another, addresses change, and a device's clock may be anywhere.
 */
public final class RingTrust extends X509ExtendedTrustManager {
  static final int FINGERPRINT_BYTES = 16;

  private final byte[] fingerprint;
  private final X509Certificate[] issuers;

  RingTrust(byte[] fingerprint, X509Certificate... issuers) {
    this.fingerprint = fingerprint;
    this.issuers = issuers;
  }

  /** For a node. It names its authority to clients, or browsers would offer other certificates. */
  public static RingTrust of(X509Certificate authority) {
    return new RingTrust(fingerprintOf(authority.getPublicKey()), authority);
  }

  /** How a token names its ring's authority. */
  public static byte[] fingerprintOf(PublicKey authority) {
    try {
      byte[] digest = MessageDigest.getInstance("SHA-256").digest(authority.getEncoded());
      return Arrays.copyOf(digest, FINGERPRINT_BYTES);
    } catch (NoSuchAlgorithmException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  /** Has a client speak TLS, with this ring alone. */
  public void secure(ClientOptionsBase client) {
    client.setSsl(true).setTrustOptions(TrustOptions.wrap(this));
  }

  /** The same for any other client in Java. */
  public SSLContext context() {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {this}, null);
      return context;
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind) throws CertificateException {
    if (!isOfMember(chain)) {
      throw new CertificateException("it is not a node of the token's ring");
    }
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind, Socket socket)
      throws CertificateException {
    checkServerTrusted(chain, kind);
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
      throws CertificateException {
    checkServerTrusted(chain, kind);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind) throws CertificateException {
    checkServerTrusted(chain, kind);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind, Socket socket)
      throws CertificateException {
    checkServerTrusted(chain, kind);
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String kind, SSLEngine engine)
      throws CertificateException {
    checkServerTrusted(chain, kind);
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return issuers.clone();
  }

  /** The handshake proves that the other side holds the key of the first certificate. */
  private boolean isOfMember(X509Certificate[] chain) {
    if (chain.length < 2) {
      return false;
    }
    PublicKey authority = chain[chain.length - 1].getPublicKey();
    X509Certificate membership = chain[chain.length - 2];
    if (!Arrays.equals(fingerprintOf(authority), fingerprint)
        || !Arrays.equals(
            membership.getPublicKey().getEncoded(), chain[0].getPublicKey().getEncoded())) {
      return false;
    }
    try {
      membership.verify(authority);
      return true;
    } catch (GeneralSecurityException forged) {
      return false;
    }
  }
}
