package dev.strum.node.cli;

import dev.strum.client.StrumClient;
import java.util.List;
import picocli.CommandLine.Option;

/** The {@code --node} option of every command that talks to a ring. */
final class NodeOption {
  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      split = ",",
      converter = Address.class,
      description = "Nodes to try, in order, separated by commas. Default: 127.0.0.1:7400.")
  private List<String> addresses = List.of("127.0.0.1:" + NodeCommand.DEFAULT_PORT);

  NodeClient client() {
    return new NodeClient(addresses);
  }

  StrumClient connect() {
    return StrumClient.connect(addresses, StrumClient.DEFAULT_PATIENCE);
  }
}
