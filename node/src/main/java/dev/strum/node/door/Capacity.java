package dev.strum.node.door;

import com.sun.management.UnixOperatingSystemMXBean;
import java.lang.management.ManagementFactory;

/**
 * The limits on a node's clients that follow from its heap, as docs/limits.md states them. Sockets
 * also leave some of the files that the process may open to its logs, which could not do without.
 */
public final class Capacity {
  private static final long HEAP_BYTES = Runtime.getRuntime().maxMemory();
  private static final long OPEN_FILES =
      ManagementFactory.getOperatingSystemMXBean() instanceof UnixOperatingSystemMXBean system
          ? system.getMaxFileDescriptorCount()
          : Integer.MAX_VALUE;

  /** On the main port. */
  public static final int CONNECTIONS = (int) Math.min(HEAP_BYTES / (128 << 10), OPEN_FILES / 4);

  /** HTTP requests, gRPC calls and WebSockets. Some connections have none, and can make way. */
  public static final int REQUESTS = CONNECTIONS / 2;

  public static final int MQTT_CONNECTIONS =
      (int) Math.min(HEAP_BYTES / (64 << 10), OPEN_FILES * 5 / 8);

  /** Each may hold threads and state, so work meant to last belongs in CREATE STREAM AS. */
  static final int SESSIONS = (int) Math.min(HEAP_BYTES / (4 << 20), 256);

  /** In the scripts and declarations of all sessions. Each takes some hundred bytes once parsed. */
  static final long SQL_WORDS = HEAP_BYTES / (1 << 10);

  /** For messages that are half received, or that wait their turn. */
  public static final long RECEIVING_BYTES = HEAP_BYTES / 8;

  /** For rows that are being stored. More in flight would store them no faster. */
  public static final long STORING_BYTES = Math.min(HEAP_BYTES / 8, 128 << 20);

  /** For the messages that wait for all MQTT clients. */
  public static final long MQTT_QUEUE_BYTES = HEAP_BYTES / 8;

  /** For those that wait for all other subscribers. */
  public static final long QUEUE_BYTES = HEAP_BYTES / 4;

  private Capacity() {}
}
