package dev.strum.node.security;

import dev.strum.client.StrumClient;
import dev.strum.client.Token;
import dev.strum.node.daemon.Node;
import dev.strum.node.daemon.NodeOptions;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/** A node of a secured ring in this process, with its administrator's means. */
final class SecuredNode implements AutoCloseable {
  final Node node;
  final Token administrator;
  final StrumClient client;
  final Caller caller;

  SecuredNode(NodeOptions options) throws InterruptedException {
    node = Node.start(options);
    administrator = node.administrator().orElseThrow();
    client = connect(administrator.text());
    caller = new Caller(node, options.data().resolve(Security.AUTHORITY_FILE));
  }

  static NodeOptions founding(Path data) {
    return NodeOptions.of(data)
        .onPorts(0, OptionalInt.of(0))
        .exposed(Exposure.onLoopback(true, Optional.empty()));
  }

  NodeOptions joining(Path data, Optional<Token> token) {
    return founding(data)
        .joining(List.of(node.self().address()))
        .exposed(Exposure.onLoopback(false, token));
  }

  StrumClient connect(String token) {
    return StrumClient.connect(Token.parse(token), node.self().address());
  }

  String issue(String name, String... grants) throws Exception {
    return issue(name, null, List.of(grants));
  }

  String issue(String name, String expires, List<String> grants) throws Exception {
    var request = JsonObject.of("name", name, "grants", new JsonArray(grants), "expires", expires);
    return ask("POST", "/v1/tokens", request.encode()).getString("token");
  }

  void revoke(String name) throws Exception {
    ask("DELETE", "/v1/tokens?name=" + name, "");
  }

  JsonObject ask(String method, String path, String body) throws Exception {
    return Caller.await(caller.follow(administrator.text(), method, path, body)).toJsonObject();
  }

  @Override
  public void close() {
    caller.close();
    client.close();
    node.close();
  }
}
