package dev.strum.node.security;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.google.common.hash.HashFunction;
import com.google.common.hash.Hashing;
import com.google.common.net.InetAddresses;
import dev.strum.client.RingTrust;
import dev.strum.client.Token;
import io.vertx.core.Vertx;
import io.vertx.core.buffer.Buffer;
import io.vertx.core.net.PemKeyCertOptions;
import java.io.IOException;
import java.io.StringWriter;
import java.io.UncheckedIOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.MessageDigest;
import java.security.PrivateKey;
import java.security.PublicKey;
import java.security.SecureRandom;
import java.security.cert.X509Certificate;
import java.security.interfaces.ECPrivateKey;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Arrays;
import java.util.Collection;
import java.util.Date;
import java.util.HexFormat;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.asn1.x509.BasicConstraints;
import org.bouncycastle.asn1.x509.ExtendedKeyUsage;
import org.bouncycastle.asn1.x509.Extension;
import org.bouncycastle.asn1.x509.GeneralName;
import org.bouncycastle.asn1.x509.GeneralNames;
import org.bouncycastle.asn1.x509.KeyPurposeId;
import org.bouncycastle.asn1.x509.KeyUsage;
import org.bouncycastle.cert.X509v3CertificateBuilder;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509ExtensionUtils;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;
import org.bouncycastle.util.io.pem.PemObject;
import org.bouncycastle.util.io.pem.PemWriter;

/**
 * What makes a node a member of a secured ring: the key of that ring's own certificate authority.
 * Every member holds it, so that none depends on another to start or to check a token.
 */
final class Secret {
  /** Certificates never expire: a ring should not stop on some morning, nor for a wrong clock. */
  private static final Date FIRST_DAY = Date.from(Instant.EPOCH);

  private static final Date LAST_DAY = Date.from(Instant.parse("9999-12-31T23:59:59Z"));

  /** A key that signs certificates is used for nothing else as it is. */
  private static final String TOKEN_KEY_LABEL = "strum tokens";

  private static final int SERIAL_BITS = 120;
  private static final SecureRandom RANDOM = new SecureRandom();

  private final ECPrivateKey key;
  private final X509Certificate authority;
  private final byte[] fingerprint;
  private final HashFunction proofs;

  private Secret(ECPrivateKey key, X509Certificate authority) {
    this.key = key;
    this.authority = authority;
    fingerprint = RingTrust.fingerprintOf(authority.getPublicKey());
    proofs =
        Hashing.hmacSha256(
            Hashing.hmacSha256(key.getS().toByteArray())
                .hashString(TOKEN_KEY_LABEL, UTF_8)
                .asBytes());
  }

  static Secret generate() throws GeneralSecurityException, IOException {
    KeyPair keys = newKeys();
    String ring = HexFormat.of().formatHex(RingTrust.fingerprintOf(keys.getPublic()), 0, 4);
    X500Principal name = new X500Principal("CN=Strum ring " + ring);
    X509v3CertificateBuilder certificate =
        draft(name, name, keys.getPublic())
            .addExtension(Extension.basicConstraints, true, new BasicConstraints(0))
            .addExtension(Extension.keyUsage, true, new KeyUsage(KeyUsage.keyCertSign));
    return new Secret((ECPrivateKey) keys.getPrivate(), sign(certificate, keys.getPrivate()));
  }

  /** Reads what {@link #pem} wrote. */
  static Secret parse(Vertx vertx, String pem) throws GeneralSecurityException {
    Buffer text = Buffer.buffer(pem);
    Keys keys = Keys.read(vertx, new PemKeyCertOptions().setKeyValue(text).setCertValue(text));
    if (!(keys.key() instanceof ECPrivateKey key)) {
      throw new GeneralSecurityException("its key is of another kind");
    }
    return new Secret(key, keys.chain().get(0));
  }

  static KeyPair newKeys() throws GeneralSecurityException {
    KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
    generator.initialize(new ECGenParameterSpec("secp256r1"), RANDOM);
    return generator.generateKeyPair();
  }

  /** The whole secret. */
  String pem() {
    return pemOf("PRIVATE KEY", key.getEncoded()) + authorityPem();
  }

  /** What other programs need in order to trust the ring. It is no secret. */
  String authorityPem() {
    try {
      return pemOf("CERTIFICATE", authority.getEncoded());
    } catch (GeneralSecurityException impossible) {
      throw new IllegalStateException(impossible);
    }
  }

  X509Certificate authority() {
    return authority;
  }

  /** Says that a key is a member's, which goes by these names and addresses. */
  X509Certificate certify(PublicKey member, Collection<String> hosts)
      throws GeneralSecurityException, IOException {
    GeneralName[] names = hosts.stream().map(Secret::nameOf).toArray(GeneralName[]::new);
    KeyPurposeId[] purposes = {KeyPurposeId.id_kp_serverAuth, KeyPurposeId.id_kp_clientAuth};
    return sign(
        draft(authority.getSubjectX500Principal(), new X500Principal("CN=Strum node"), member)
            .addExtension(Extension.subjectAlternativeName, false, new GeneralNames(names))
            .addExtension(Extension.extendedKeyUsage, false, new ExtendedKeyUsage(purposes))
            .addExtension(
                Extension.authorityKeyIdentifier,
                false,
                new JcaX509ExtensionUtils().createAuthorityKeyIdentifier(authority.getPublicKey())),
        key);
  }

  /** The one token that has this id. */
  Token token(long id) {
    return Token.of(
        fingerprint, id, Arrays.copyOf(proofs.hashLong(id).asBytes(), Token.PROOF_BYTES));
  }

  /** Takes equally long whatever part of it is wrong. */
  boolean hasIssued(Token token) {
    return MessageDigest.isEqual(
        token(token.id()).text().getBytes(UTF_8), token.text().getBytes(UTF_8));
  }

  private static GeneralName nameOf(String host) {
    return new GeneralName(
        InetAddresses.isInetAddress(host) ? GeneralName.iPAddress : GeneralName.dNSName, host);
  }

  private static X509v3CertificateBuilder draft(
      X500Principal issuer, X500Principal subject, PublicKey subjectKey)
      throws GeneralSecurityException, IOException {
    BigInteger serial = new BigInteger(SERIAL_BITS, RANDOM).add(BigInteger.ONE);
    return new JcaX509v3CertificateBuilder(issuer, serial, FIRST_DAY, LAST_DAY, subject, subjectKey)
        .addExtension(
            Extension.subjectKeyIdentifier,
            false,
            new JcaX509ExtensionUtils().createSubjectKeyIdentifier(subjectKey));
  }

  private static X509Certificate sign(X509v3CertificateBuilder draft, PrivateKey issuer)
      throws GeneralSecurityException {
    try {
      return new JcaX509CertificateConverter()
          .getCertificate(
              draft.build(new JcaContentSignerBuilder("SHA256withECDSA").build(issuer)));
    } catch (OperatorCreationException failure) {
      throw new GeneralSecurityException(failure);
    }
  }

  private static String pemOf(String type, byte[] content) {
    StringWriter text = new StringWriter();
    try (PemWriter writer = new PemWriter(text)) {
      writer.writeObject(new PemObject(type, content));
    } catch (IOException impossible) {
      throw new UncheckedIOException(impossible);
    }
    return text.toString();
  }
}
