package dev.strum.node.daemon;

import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.joining;
import static java.util.stream.Collectors.mapping;
import static java.util.stream.Collectors.toList;

import dev.strum.proto.NodeRecord;
import dev.strum.proto.NodeReport;
import dev.strum.ring.NodeId;
import dev.strum.ring.catalog.Arcs;
import dev.strum.ring.catalog.raft.ArcReport;
import dev.strum.ring.election.Leadership;
import io.vertx.core.json.JsonArray;
import io.vertx.core.json.JsonObject;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** The ring as one node has just found it. */
record RingStatus(
    long ringId, List<Sighting> nodes, List<ArcReport> arcs, Optional<Leadership> timeServer) {

  /** A node, and its report if it answered. */
  record Sighting(NodeRecord record, Optional<NodeReport> report) {
    NodeId id() {
      return new NodeId(record.getPeer().getId());
    }

    String name() {
      return record.getPeer().getName();
    }

    boolean isUp() {
      return report.isPresent();
    }
  }

  JsonObject toJson() {
    List<String> risks = Stream.concat(arcRisks(), logRisks()).toList();
    return new JsonObject()
        .put("ring", HexFormat.of().toHexDigits(ringId))
        .put(
            "nodes",
            new JsonArray(
                nodes.stream()
                    .sorted(Comparator.comparing(Sighting::name))
                    .map(RingStatus::json)
                    .toList()))
        .put("arcs", new JsonArray(arcs.stream().map(this::json).toList()))
        .put(
            "time_server",
            timeServer
                .map(term -> JsonObject.of("name", term.leader().name(), "epoch", term.epoch()))
                .orElse(null))
        .put("tolerates_failure", risks.isEmpty())
        .put("risks", new JsonArray(risks));
  }

  private static JsonObject json(Sighting node) {
    NodeRecord record = node.report().map(NodeReport::getRecord).orElse(node.record());
    Optional<NodeReport> timed = node.report().filter(NodeReport::hasClockOffsetMicros);
    return new JsonObject()
        .put("name", node.name())
        .put("id", node.id().toString())
        .put("address", record.getPeer().getAddress())
        .put("state", node.isUp() ? "up" : "down")
        .put("successor", node.report().map(NodeReport::getSuccessorName).orElse(null))
        .put("tags", new JsonArray(List.copyOf(record.getTagsList())))
        .put("clock", node.report().map(NodeReport::getClockState).orElse(null))
        .put("clock_offset_micros", timed.map(NodeReport::getClockOffsetMicros).orElse(null))
        .put("clock_error_micros", timed.map(NodeReport::getClockErrorMicros).orElse(null))
        .put("disk", node.report().map(report -> json(report.getLogs())).orElse(null))
        .put("load", node.report().map(report -> json(report.getLoad())).orElse(null));
  }

  private static JsonObject json(NodeReport.Load load) {
    return new JsonObject()
        .put("cores", load.getCores())
        .put("cpu_seconds", load.getCpuMillis() / 1e3)
        .put("heap_bytes", load.getHeapBytes());
  }

  private static JsonObject json(NodeReport.Logs logs) {
    return new JsonObject()
        .put("used_bytes", logs.getUsedBytes())
        .put("free_bytes", logs.getFreeBytes())
        .put("full", logs.getFull())
        .put("days_until_full", logs.hasDaysUntilFull() ? logs.getDaysUntilFull() : null);
  }

  private JsonObject json(ArcReport arc) {
    return new JsonObject()
        .put("arc", arc.arc())
        .put("leader", arc.leader().map(this::name).orElse(null))
        .put(
            "members",
            new JsonArray(
                arc.members().stream().map(member -> name(member.id())).sorted().toList()))
        .put("copies", arc.members().stream().filter(this::holdsCopy).count());
  }

  /** Why losing one node could stop the catalog, with the arcs that share a cause in one line. */
  private Stream<String> arcRisks() {
    long up = nodes.stream().filter(Sighting::isUp).count();
    var arcsByCause =
        arcs.stream()
            .filter(arc -> !toleratesFailure(arc))
            .collect(
                groupingBy(
                    arc -> cause(arc, up),
                    LinkedHashMap::new,
                    mapping(arc -> Integer.toString(arc.arc()), toList())));
    return arcsByCause.entrySet().stream()
        .map(each -> describe(each.getValue()) + ": " + each.getKey());
  }

  private Stream<String> logRisks() {
    String holders =
        nodes.stream()
            .filter(
                node -> node.report().filter(up -> up.getLogs().getShortOfCopies() > 0).isPresent())
            .map(Sighting::name)
            .sorted()
            .collect(joining(" and "));
    return holders.isEmpty()
        ? Stream.empty()
        : Stream.of("streams and queries: some logs on " + holders + " are short of copies");
  }

  private String describe(List<String> arcs) {
    if (arcs.size() == this.arcs.size()) {
      return "every arc";
    }
    return (arcs.size() == 1 ? "arc " : "arcs ") + String.join(", ", arcs);
  }

  private String cause(ArcReport arc, long up) {
    if (arc.leader().isEmpty()) {
      return "unavailable, for no majority of its nodes answers";
    }
    if (up < Arcs.COPIES) {
      return "%d copies are needed, and only %s up"
          .formatted(Arcs.COPIES, up == 1 ? "1 node is" : up + " nodes are");
    }
    String lacking =
        arc.members().stream()
            .filter(member -> !holdsCopy(member))
            .map(member -> name(member.id()))
            .sorted()
            .collect(joining(" and "));
    return lacking.isEmpty() ? "copies are still being made" : "no current copy on " + lacking;
  }

  private boolean toleratesFailure(ArcReport arc) {
    List<ArcReport.Member> members =
        arc.members().stream()
            .map(member -> new ArcReport.Member(member.id(), holdsCopy(member)))
            .toList();
    return new ArcReport(arc.arc(), arc.leader(), members, arc.revision()).toleratesFailure();
  }

  /** A leader takes a moment to miss a member that has just died. */
  private boolean holdsCopy(ArcReport.Member member) {
    return member.caughtUp() && find(member.id()).filter(Sighting::isUp).isPresent();
  }

  private String name(NodeId id) {
    return find(id).map(Sighting::name).orElse(id.toString());
  }

  private Optional<Sighting> find(NodeId id) {
    return nodes.stream().filter(node -> node.id().equals(id)).findAny();
  }
}
