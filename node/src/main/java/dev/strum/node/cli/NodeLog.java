package dev.strum.node.cli;

import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;

/** A node's log: one plain line an event on standard error, with none of its libraries' chatter. */
final class NodeLog extends Handler {
  /** Held here, or the logger would be collected along with its level. */
  private static final Logger STRUM = Logger.getLogger("dev.strum");

  private NodeLog() {}

  static void install() {
    LogManager.getLogManager().reset();
    Logger.getLogger("").setLevel(Level.OFF);
    STRUM.setLevel(Level.INFO);
    STRUM.addHandler(new NodeLog());
  }

  static void print(String message) {
    Terminal.ERRORS.println(
        Instant.now().truncatedTo(ChronoUnit.SECONDS) + " " + Terminal.printable(message));
  }

  @Override
  public void publish(LogRecord record) {
    String warning = record.getLevel().intValue() > Level.INFO.intValue() ? "warning: " : "";
    String cause = record.getThrown() == null ? "" : ": " + record.getThrown();
    print(warning + new SimpleFormatter().formatMessage(record) + cause);
  }

  @Override
  public void flush() {}

  @Override
  public void close() {}
}
