package dev.strum.node.cli;

import static java.util.stream.Collectors.joining;

import dev.strum.node.http.TokenRoutes;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code strum token}. */
@Command(name = "token", description = "Makes, lists and revokes the tokens of a secured ring.")
final class TokenCommand {
  private final StandardOutput output = new StandardOutput(() -> {});

  @Command(
      description = "Prints a new token, which cannot be shown again.",
      footerHeading = "Grants:%n",
      footer = {
        "  publish:topic:FILTER  subscribe:topic:FILTER  admin:topic:FILTER",
        "  ingest:stream:NAME    query:stream:NAME       admin:stream:NAME",
        "  publish:group:NAME    subscribe:group:NAME    admin:group:NAME",
        "  join:ring             query:ring              admin:ring",
        "A NAME may end in *."
      })
  void create(
      @Parameters(index = "0", paramLabel = "NAME", description = "Whom it is for.") String name,
      @Parameters(index = "1..*", arity = "1..*", paramLabel = "GRANT") List<String> grants,
      @Option(names = "--expires", paramLabel = "TIME", description = "As 90d. Default: never.")
          @Nullable String expires,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    JsonObject request =
        JsonObject.of("name", name, "grants", new JsonArray(grants), "expires", expires);
    nodes
        .client()
        .send(
            "POST",
            TokenRoutes.PATH,
            Map.of(),
            request.encode(),
            made -> output.printLine(made.getString("token")));
  }

  @Command(description = "Prints each one's id, name, expiry and grants, with tabs between.")
  void list(@Mixin NodeOption nodes) throws InterruptedException {
    for (Object each :
        nodes.client().ask("GET", TokenRoutes.PATH, Map.of()).getJsonArray("tokens")) {
      JsonObject token = (JsonObject) each;
      String line =
          String.join(
              "\t",
              token.getString("id"),
              token.getString("name"),
              Objects.requireNonNullElse(token.getString("expires"), "never"),
              token.getJsonArray("grants").stream().map(String::valueOf).collect(joining(" ")));
      output.printLine(Terminal.printable(line));
    }
  }

  @Command(description = "Ends one token, or all of a name, and cuts their connections.")
  void revoke(@Parameters(paramLabel = "ID|NAME") String which, @Mixin NodeOption nodes)
      throws InterruptedException {
    int count =
        nodes.client().ask("DELETE", TokenRoutes.PATH, Map.of("name", which)).getInteger("revoked");
    Terminal.ERRORS.println("revoked " + count);
  }
}
