package dev.strum.node.cli;

import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that talks to a ring. */
final class NodeOption {
  @Option(
      names = "--node",
      paramLabel = "HOST:PORT",
      split = ",",
      converter = Address.class,
      description = "Nodes to try, in order, separated by commas. Default: 127.0.0.1:7400.")
  private List<String> addresses = List.of("127.0.0.1:" + NodeCommand.DEFAULT_PORT);

  @Option(
      names = "--token",
      paramLabel = "TOKEN|FILE",
      description = "For a secured ring. A file or STRUM_TOKEN keeps it out of process lists.")
  private @Nullable String token;

  NodeClient client() {
    return new NodeClient(addresses, token());
  }

  StrumClient connect() {
    return StrumClient.connect(addresses, token(), StrumClient.DEFAULT_PATIENCE);
  }

  private Optional<Token> token() {
    return Optional.ofNullable(token).map(Token::from);
  }
}
