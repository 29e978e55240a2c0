package dev.strum.node.embed;

import dev.strum.client.StrumClient;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import java.nio.file.Path;
import java.util.List;

/**
 * A node inside this program, and a client of it. Code that uses the client works unchanged with a
 * ring elsewhere.
 *
 * <pre>{@code
 * try (EmbeddedStrum strum = EmbeddedStrum.start(Path.of("data"))) {
 *   strum.client().execute("CREATE STREAM IF NOT EXISTS readings (sensor STRING, temp DOUBLE)");
 * }
 * }</pre>
 */
public final class EmbeddedStrum implements AutoCloseable {
  private final Node node;
  private final StrumClient client;

  private EmbeddedStrum(Node node, StrumClient client) {
    this.node = node;
    this.client = client;
  }

  /**
   * Starts a ring of one, on a free port of 127.0.0.1 and with no MQTT.
   *
   * @param data keeps its streams and queries from one start to the next
   */
  public static EmbeddedStrum start(Path data) throws InterruptedException {
    return start(NodeOptions.of(data));
  }

  /** Starts a node as {@code strum node} would. */
  public static EmbeddedStrum start(NodeOptions options) throws InterruptedException {
    Node node = Node.start(options);
    try {
      return new EmbeddedStrum(
          node,
          StrumClient.connect(
              List.of(node.self().address()), node.administrator(), StrumClient.DEFAULT_PATIENCE));
    } catch (RuntimeException failure) {
      node.close();
      throw failure;
    }
  }

  public StrumClient client() {
    return client;
  }

  /** Hands the node's work to any others in its ring, and stops it. */
  @Override
  public void close() {
    try (node) {
      client.close();
      var unused = node.drain();
    }
  }
}
