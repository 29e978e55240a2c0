package dev.strum.node.daemon;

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
    List<Path> fileFolders) {}
