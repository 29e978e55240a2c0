package dev.strum.benchmarks.faults;

import static java.util.stream.Collectors.joining;

import com.fasterxml.jackson.databind.JsonNode;
import com.google.common.collect.Streams;
import java.io.IOException;
import java.net.http.HttpRequest.BodyPublishers;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CopyOnWriteArrayList;

/** Five machines whose nodes form a ring, and a spare. Only one thread may change it. */
public final class Cluster {
  /**
   * How nodes are started.
   *
   * @param logs the folder for what they print
   */
  public record Setup(Path launcher, Path logs, List<String> javaOptions, boolean skewsClocks) {}

  private static final int SIZE = 5;
  private static final Duration STATUS_LIMIT = Duration.ofSeconds(10);

  private final List<Machine> members = new CopyOnWriteArrayList<>();
  private final Network network = new Network();
  private final Access access;
  private Machine spare;

  /** Returns once every node serves. */
  public Cluster(Setup setup) throws IOException, InterruptedException {
    Files.createDirectories(setup.logs());
    Machine founder = new Machine(1, network, setup);
    founder.restart();
    members.add(founder);
    access = new Access(founder.disk.folder());
    for (int number = 2; number <= SIZE; number++) {
      join(new Machine(number, network, setup));
    }
    spare = new Machine(SIZE + 1, network, setup);
  }

  Network network() {
    return network;
  }

  Access access() {
    return access;
  }

  List<Machine> members() {
    return List.copyOf(members);
  }

  List<Machine> others(Machine member) {
    return members.stream().filter(other -> !other.equals(member)).toList();
  }

  /** The members in turn, for clients that spread out or move on. */
  Machine member(int turn) {
    List<Machine> now = members();
    return now.get(turn % now.size());
  }

  /** Starts a new node, on the spare machine. */
  Machine grow() throws IOException {
    join(spare);
    return spare;
  }

  /** Takes a live node out for good, which leaves its machine spare. */
  void retire(Machine member) throws IOException, InterruptedException {
    operate("retire", member);
    member.awaitCleanExit();
    members.remove(member);
    member.disk.wipe();
    spare = member;
  }

  /** Starts a new node in the place of one that is dead, under its name and address. */
  void replace(Machine dead) throws IOException, InterruptedException {
    operate("forget", dead);
    members.remove(dead);
    join(dead);
  }

  /** Why the ring is not whole and ready for a loss, as each of its nodes sees it. */
  Optional<String> unreadiness() throws InterruptedException {
    for (Machine member : members) {
      try {
        Optional<String> flaw = flaw(status(member));
        if (flaw.isPresent()) {
          return Optional.of(member + " says " + flaw.get());
        }
      } catch (IOException silence) {
        return Optional.of(member + " gives no status: " + silence);
      }
    }
    return Optional.empty();
  }

  JsonNode status(Machine member) throws IOException, InterruptedException {
    return Access.json(access.send(access.request(member, "/v1/status", STATUS_LIMIT)));
  }

  /** What one node's status says of another, or of itself. */
  JsonNode report(Machine witness, Machine member) throws IOException, InterruptedException {
    return Streams.stream(status(witness).path("nodes"))
        .filter(node -> node.path("name").asText().equals(member.name()))
        .findAny()
        .orElseThrow(() -> new IOException(witness + " does not list " + member));
  }

  /** Waits for something during which no node may stop. */
  void await(String aim, Patience.Obstacle obstacle) throws InterruptedException {
    Patience.await(
        aim,
        () -> {
          checkNoneHasCrashed();
          return obstacle.find();
        });
  }

  private void checkNoneHasCrashed() {
    for (Machine member : members) {
      if (member.hasCrashed()) {
        throw new Violation(member + " has stopped by itself; see " + member.log());
      }
    }
  }

  private Optional<String> flaw(JsonNode status) {
    if (!status.path("tolerates_failure").asBoolean()) {
      return Optional.of(status.path("risks").toString());
    }
    for (JsonNode node : status.path("nodes")) {
      if (!node.path("clock").asText().equals("synchronised")
          || node.path("disk").path("full").asBoolean()) {
        return Optional.of(node.toString());
      }
    }
    int count = status.path("nodes").size();
    return count == members.size() ? Optional.empty() : Optional.of(count + " nodes");
  }

  private void join(Machine machine) throws IOException {
    String seeds = members.stream().map(Machine::address).collect(joining(","));
    machine.launch(List.of("--join", seeds, "--token", access.token().text()));
    machine.awaitReady();
    members.add(machine);
  }

  private void operate(String operation, Machine member) throws InterruptedException {
    var request =
        access
            .request(
                others(member).get(0),
                "/v1/nodes/" + operation + "?name=" + member.name(),
                Patience.LIMIT)
            .POST(BodyPublishers.noBody());
    Patience.retry(operation + " " + member, () -> access.send(request));
  }
}
