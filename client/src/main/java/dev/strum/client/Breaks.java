package dev.strum.client;

import java.net.ConnectException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.util.Objects;
import javax.net.ssl.SSLException;

/** Says why a connection to a node broke. */
public final class Breaks {
  private Breaks() {}

  /**
   * A secured node can only hang up on a client that speaks no TLS, so that has to be guessed.
   *
   * @param wasAnswered whether the node had said anything yet
   */
  public static String describe(Throwable failure, boolean hasToken, boolean wasAnswered) {
    boolean isOfTls = false;
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConnectException) {
        return "cannot connect";
      }
      if (cause instanceof UnknownHostException) {
        return "unknown host";
      }
      if (cause instanceof CertificateException) {
        return String.valueOf(cause.getMessage());
      }
      isOfTls |= cause instanceof SSLException;
    }
    if (wasAnswered || (hasToken && !isOfTls)) {
      return Objects.requireNonNullElse(failure.getMessage(), "the connection broke");
    }
    return hasToken
        ? "it speaks no TLS; a ring that is not secured takes no token"
        : "it is not ready, or not Strum, or of a secured ring, which needs a token";
  }
}
