package dev.strum.node.daemon;

import dev.strum.node.security.Exposure;
import dev.strum.ring.election.Algorithm;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.OptionalInt;

/**
 * How to start a node.
 *
 * @param port 0 for any free one
 * @param mqttPort likewise, and empty for no MQTT
 * @param seeds addresses of members of the ring to join
 * @param arcs how many the catalog has, if this node founds the ring
 * @param fileFolders the only ones in which SQL may read and write files
 */
public record NodeOptions(
    Path data,
    Optional<String> name,
    int port,
    OptionalInt mqttPort,
    List<String> seeds,
    List<String> tags,
    Algorithm election,
    OptionalInt arcs,
    List<Path> fileFolders,
    Exposure exposure) {

  /** On a free port of 127.0.0.1, alone, and with no MQTT. */
  public static NodeOptions of(Path data) {
    return new NodeOptions(
        data,
        Optional.empty(),
        0,
        OptionalInt.empty(),
        List.of(),
        List.of(),
        Algorithm.BULLY,
        OptionalInt.empty(),
        List.of(),
        Exposure.LOOPBACK);
  }

  public NodeOptions named(String given) {
    return new NodeOptions(
        data,
        Optional.of(given),
        port,
        mqttPort,
        seeds,
        tags,
        election,
        arcs,
        fileFolders,
        exposure);
  }

  public NodeOptions onPorts(int main, OptionalInt mqtt) {
    return new NodeOptions(
        data, name, main, mqtt, seeds, tags, election, arcs, fileFolders, exposure);
  }

  public NodeOptions joining(List<String> members) {
    return new NodeOptions(
        data, name, port, mqttPort, members, tags, election, arcs, fileFolders, exposure);
  }

  public NodeOptions exposed(Exposure given) {
    return new NodeOptions(
        data, name, port, mqttPort, seeds, tags, election, arcs, fileFolders, given);
  }
}
