package dev.strum.pubsub.relay;

import java.io.IOException;
import java.io.UncheckedIOException;

/** A batch is not worth another try now, though its publishers have done nothing wrong. */
public final class UndeliverableException extends UncheckedIOException {
  public UndeliverableException(String message) {
    super(message, new IOException(message));
  }
}
