package dev.strum.log.replication;

/** Says why a log cannot answer here and now, in words fit for users. */
final class Refusal extends RuntimeException {
  Refusal(String reason) {
    super(reason, null, false, false);
  }
}
