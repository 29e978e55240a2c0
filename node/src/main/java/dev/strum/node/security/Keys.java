package dev.strum.node.security;

import com.google.common.base.Throwables;
import io.vertx.core.Vertx;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.PrivateKey;
import java.security.Signature;
import java.security.cert.X509Certificate;
import java.util.List;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.X509KeyManager;

/** A private key, and the chain of certificates that begins with its own. */
record Keys(PrivateKey key, List<X509Certificate> chain) {
  /** The store is only ever in memory. */
  private static final String PASSWORD = "none";

  static Keys read(Vertx vertx, PemKeyCertOptions pem) throws GeneralSecurityException {
    String alias;
    X509KeyManager parsed;
    try {
      alias = pem.loadKeyStore(vertx).aliases().nextElement();
      parsed = (X509KeyManager) pem.getKeyManagerFactory(vertx).getKeyManagers()[0];
    } catch (Exception malformed) {
      throw new GeneralSecurityException(
          Throwables.getRootCause(malformed).getMessage(), malformed);
    }
    Keys keys = new Keys(parsed.getPrivateKey(alias), List.of(parsed.getCertificateChain(alias)));
    keys.checkPair();
    return keys;
  }

  KeyManagerFactory managers() throws GeneralSecurityException, IOException {
    // PKCS12 would refuse a chain that has a second issuer's certificates at its end.
    KeyStore store = KeyStore.getInstance("JKS");
    store.load(null, null);
    store.setKeyEntry("node", key, PASSWORD.toCharArray(), chain.toArray(X509Certificate[]::new));
    KeyManagerFactory managers = KeyManagerFactory.getInstance("SunX509");
    managers.init(store, PASSWORD.toCharArray());
    return managers;
  }

  /** Otherwise the node would start, and fail every handshake. */
  private void checkPair() throws GeneralSecurityException {
    Signature signature =
        Signature.getInstance(
            key.getAlgorithm().equals("EC") ? "SHA256withECDSA" : "SHA256withRSA");
    signature.initSign(key);
    byte[] signed = signature.sign();
    signature.initVerify(chain.get(0).getPublicKey());
    if (!signature.verify(signed)) {
      throw new GeneralSecurityException("the key is not that of the first certificate");
    }
  }
}
