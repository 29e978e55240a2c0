package dev.strum.node.cli;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** {@code strum catalog}. */
@Command(
    name = "catalog",
    description =
        "Reads and writes the names that a ring agrees on. Prints JSON, an object a line.")
final class CatalogCommand {
  private static final String ENTRY = "/v1/catalog/entry";

  static final class KeyParameters {
    @Parameters(index = "0", paramLabel = "NAMESPACE")
    private String namespace = "";

    @Parameters(index = "1", paramLabel = "NAME")
    private String name = "";

    Map<String, String> query(@Nullable Long revision) {
      return revision == null
          ? Map.of("namespace", namespace, "name", name)
          : Map.of("namespace", namespace, "name", name, "revision", revision.toString());
    }
  }

  private final StandardOutput output = new StandardOutput(() -> {});

  @Command(description = "Prints a key's value and revision.")
  void get(@Mixin KeyParameters key, @Mixin NodeOption nodes) throws InterruptedException {
    print(nodes.client().ask("GET", ENTRY, key.query(null)));
  }

  @Command(description = "Writes a value, and prints its revision.")
  void put(
      @Mixin KeyParameters key,
      @Parameters(index = "2", paramLabel = "VALUE") String value,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    nodes.client().send("PUT", ENTRY, key.query(null), value, this::print);
  }

  @Command(description = "Writes a value only if the key is at a revision, or has none for 0.")
  void cas(
      @Mixin KeyParameters key,
      @Parameters(index = "2", paramLabel = "REVISION") long revision,
      @Parameters(index = "3", paramLabel = "VALUE") String value,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    nodes.client().send("PUT", ENTRY, key.query(revision), value, this::print);
  }

  @Command(description = "Deletes a key.")
  void delete(
      @Mixin KeyParameters key,
      @Option(names = "--revision", paramLabel = "N", description = "Only if it is at this one.")
          @Nullable Long revision,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    nodes.client().ask("DELETE", ENTRY, key.query(revision));
  }

  @Command(description = "Prints a namespace's entries.")
  void list(@Parameters(paramLabel = "NAMESPACE") String namespace, @Mixin NodeOption nodes)
      throws InterruptedException {
    var query = Map.of("namespace", namespace);
    nodes
        .client()
        .ask("GET", "/v1/catalog/entries", query)
        .getJsonArray("entries")
        .forEach(this::print);
  }

  @Command(description = "Prints a namespace's entries, and then each change and message.")
  void watch(@Parameters(paramLabel = "NAMESPACE") String namespace, @Mixin NodeOption nodes)
      throws InterruptedException {
    nodes
        .client()
        .send("GET", "/v1/catalog/changes", Map.of("namespace", namespace), "", this::print);
  }

  @Command(description = "Sends a message, which is not stored, to all who watch a namespace now.")
  void multicast(
      @Parameters(index = "0", paramLabel = "NAMESPACE") String namespace,
      @Parameters(index = "1", paramLabel = "MESSAGE") String message,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    var query = Map.of("namespace", namespace);
    nodes.client().send("POST", "/v1/catalog/messages", query, message, sent -> {});
  }

  @Command(
      description = {
        "Brings back the arcs whose majority is gone for good, from the best copies that are left.",
        "Start every node that can be started first. Writes that only the lost nodes had are lost."
      })
  void recover(
      @Option(
              names = "--empty-lost-arcs",
              description = "Starts an arc of which no copy is left again, with no entries.")
          boolean emptyLostArcs,
      @Mixin NodeOption nodes)
      throws InterruptedException {
    var query = Map.of("empty_lost_arcs", Boolean.toString(emptyLostArcs));
    JsonArray arcs = nodes.client().ask("POST", "/v1/catalog/recover", query).getJsonArray("arcs");
    arcs.forEach(this::print);
    if (arcs.stream().anyMatch(arc -> ((JsonObject) arc).getString("result").equals("lost"))) {
      throw NodeClient.failure(
          "no node that is up has a copy of the lost arcs; start one that has, or give up their entries with --empty-lost-arcs");
    }
  }

  private void print(Object json) {
    output.printLine(json.toString());
  }
}
