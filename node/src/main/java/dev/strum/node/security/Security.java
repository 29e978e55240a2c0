package dev.strum.node.security;

import dev.strum.client.Token;
import dev.strum.columns.UserException;
import dev.strum.engine.rights.Grant;
import dev.strum.ring.site.Site;
import io.vertx.core.Vertx;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.List;
import java.util.Optional;

/** What a node of a secured ring holds, and the files in its data folder that keep it. */
public final class Security {
  public static final String SECRET_FILE = "secret.pem";
  public static final String AUTHORITY_FILE = "ca.pem";
  public static final String ADMINISTRATOR_FILE = "admin.token";
  public static final String INVITATION_FILE = "join.token";

  /** How the name of a file begins while it is written. */
  public static final String DRAFT = "draft";

  private static final Duration INVITATION_LIFETIME = Duration.ofDays(1);

  private final Path folder;
  private final Secret secret;
  private final Tls tls;

  private Security(Vertx vertx, Path folder, Secret secret, Exposure exposure)
      throws GeneralSecurityException, IOException {
    this.folder = folder;
    this.secret = secret;
    tls = new Tls(vertx, secret, exposure);
    // The secret comes last, and so is never there without the others.
    store(AUTHORITY_FILE, secret.authorityPem());
    store(ADMINISTRATOR_FILE, administrator().text() + "\n");
    store(SECRET_FILE, secret.pem());
  }

  public static boolean isIn(Path folder) {
    return Files.exists(folder.resolve(SECRET_FILE));
  }

  /** Makes the secret of a ring that has none. */
  public static Security found(Vertx vertx, Path folder, Exposure exposure)
      throws GeneralSecurityException, IOException {
    return new Security(vertx, folder, Secret.generate(), exposure);
  }

  /** Takes a secret as {@link Tokens#secret} gave it. */
  public static Security adopt(Vertx vertx, Path folder, String secret, Exposure exposure)
      throws GeneralSecurityException, IOException {
    return new Security(vertx, folder, Secret.parse(vertx, secret), exposure);
  }

  public static Security open(Vertx vertx, Path folder, Exposure exposure)
      throws GeneralSecurityException, IOException {
    Security held = adopt(vertx, folder, Files.readString(folder.resolve(SECRET_FILE)), exposure);
    if (exposure.token().filter(token -> !held.secret.hasIssued(token)).isPresent()) {
      throw new UserException(
          UserException.Category.BAD_OPTION,
          "the token is of another ring than the secret in %s; leave out --token, or use an empty data folder"
              .formatted(folder));
    }
    return held;
  }

  public Tls tls() {
    return tls;
  }

  /** It is worth what the secret is, and cannot be revoked. */
  public Token administrator() {
    return secret.token(Tokens.ADMINISTRATOR);
  }

  public Tokens startTokens(Site site) {
    return new Tokens(secret, site);
  }

  /** Makes the token with which a new ring's other nodes join. Blocks. */
  public Token invite(Tokens tokens) {
    Token token =
        tokens
            .create(
                "join", List.of(Grant.onRing(Grant.Action.JOIN)), Optional.of(INVITATION_LIFETIME))
            .join();
    try {
      store(INVITATION_FILE, token.text() + "\n");
    } catch (IOException failure) {
      throw new UncheckedIOException("cannot write to " + folder + ": " + failure, failure);
    }
    return token;
  }

  /** A temporary file is its owner's alone from the first moment. */
  private void store(String name, String text) throws IOException {
    Path file = folder.resolve(name);
    if (!Files.exists(file) || !Files.readString(file).equals(text)) {
      Path draft = Files.createTempFile(folder, DRAFT, null);
      Files.writeString(draft, text, StandardOpenOption.WRITE, StandardOpenOption.SYNC);
      Files.move(draft, file, StandardCopyOption.ATOMIC_MOVE);
    }
  }
}
