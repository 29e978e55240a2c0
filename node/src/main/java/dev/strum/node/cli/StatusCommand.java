package dev.strum.node.cli;

import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.Callable;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** {@code strum status}. */
@Command(name = "status", description = "Shows a ring's nodes, disks, catalog and clock.")
final class StatusCommand implements Callable<Integer> {
  @Option(names = "--json", description = "Prints one JSON object.")
  private boolean json;

  @Mixin NodeOption nodes = new NodeOption();

  @Override
  public Integer call() throws InterruptedException {
    JsonObject status = nodes.client().ask("GET", "/v1/status", Map.of());
    new StandardOutput(() -> {}).printLine(json ? status.encode() : describe(status));
    return ExitCode.OK;
  }

  static String describe(JsonObject status) {
    JsonObject server = status.getJsonObject("time_server");
    List<String> lines = new ArrayList<>();
    lines.add(
        table(
            List.of("NODE", "ADDRESS", "STATE", "SUCCESSOR", "CLOCK", "DISK", "TAGS"),
            status.getJsonArray("nodes"),
            node ->
                List.of(
                    node.getString("name"),
                    node.getString("address"),
                    node.getString("state"),
                    text(node, "successor"),
                    clock(node),
                    disk(node.getJsonObject("disk")),
                    join(node.getJsonArray("tags")))));
    lines.add(
        table(
            List.of("ARC", "COPIES", "LEADER", "MEMBERS"),
            status.getJsonArray("arcs"),
            arc ->
                List.of(
                    text(arc, "arc"),
                    text(arc, "copies"),
                    text(arc, "leader"),
                    join(arc.getJsonArray("members")))));
    lines.add(
        server == null
            ? "There is no time server yet."
            : "The time server is %s, in epoch %d."
                .formatted(server.getString("name"), server.getLong("epoch")));
    lines.add(
        status.getBoolean("tolerates_failure")
            ? "The ring can lose any one node."
            : "The ring cannot afford to lose a node:");
    status.getJsonArray("risks").forEach(risk -> lines.add("  " + risk));
    return String.join("\n", lines);
  }

  private static String clock(JsonObject node) {
    if (!"synchronised".equals(node.getString("clock"))) {
      return text(node, "clock");
    }
    return String.format(
        Locale.ROOT,
        "%+.1f ms ± %.1f",
        node.getLong("clock_offset_micros") / 1e3,
        node.getLong("clock_error_micros") / 1e3);
  }

  private static String disk(@Nullable JsonObject disk) {
    if (disk == null) {
      return "-";
    }
    String room =
        size(disk.getLong("used_bytes")) + " used, " + size(disk.getLong("free_bytes")) + " free";
    if (disk.getBoolean("full")) {
      return room + ", FULL: it refuses rows";
    }
    Double days = disk.getDouble("days_until_full");
    return days == null
        ? room
        : room
            + String.format(
                Locale.ROOT, days < 10 ? ", full in %.1f days" : ", full in %,.0f days", days);
  }

  private static String size(long bytes) {
    return bytes < 1e9
        ? String.format(Locale.ROOT, "%.0f MB", bytes / 1e6)
        : String.format(Locale.ROOT, "%.1f GB", bytes / 1e9);
  }

  private static String text(JsonObject object, String field) {
    return Objects.toString(object.getValue(field), "-");
  }

  private static String join(JsonArray words) {
    return words.stream().map(Object::toString).collect(Collectors.joining(" "));
  }

  private static String table(
      List<String> header, JsonArray objects, Function<JsonObject, List<String>> cells) {
    List<List<String>> rows = new ArrayList<>(List.of(header));
    objects.forEach(object -> rows.add(cells.apply((JsonObject) object)));
    String format =
        IntStream.range(0, header.size())
            .map(
                column ->
                    rows.stream().mapToInt(row -> row.get(column).length()).max().orElseThrow())
            .mapToObj(width -> "%-" + width + "s")
            .collect(Collectors.joining("  "));
    return rows.stream()
        .map(row -> format.formatted(row.toArray()).stripTrailing() + "\n")
        .collect(Collectors.joining());
  }
}
